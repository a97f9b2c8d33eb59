"""Export a brevitas network to ONNX, and that to QONNX."""

import json
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import onnx
import torch
from brevitas.export import export_onnx_qcdq
from numpy.typing import ArrayLike
from torch import Tensor, nn

from jam_edge.model_file import open_session

_QONNX = "qonnx.custom_op.general"


def to_onnx(network: nn.Module, example: Tensor) -> bytes:
    """Return the QCDQ graph from ``features`` to ``output``. onnxruntime fuses it to integer kernels."""
    with TemporaryDirectory() as folder, warnings.catch_warnings():
        path = str(Path(folder, "model.onnx"))
        warnings.simplefilter("ignore")  # the tracer's remarks on brevitas, and its own deprecation
        export_onnx_qcdq(
            network.cpu().eval(),
            args=example.cpu(),
            export_path=path,
            opset_version=13,
            input_names=["features"],
            output_names=["output"],
            dynamic_axes={"features": {0: "batch"}, "output": {0: "batch"}},
            dynamo=False,
        )
        model = onnx.load(path)
    _plain_constants(model.graph)
    onnx.helper.strip_doc_string(model)  # they hold this machine's paths
    return bytes(model.SerializeToString())


def _plain_constants(graph: onnx.GraphProto) -> None:
    """Give each weight its own zero point, and no ``Clip``: its integers are within their bits already.

    onnxruntime rewrites weights for some processors, and fails on a zero point that is shared.
    """
    constants = {tensor.name: tensor for tensor in graph.initializer}
    clipped = {}
    for index, node in enumerate(list(graph.node)):
        if node.op_type == "Clip" and node.input[0] in constants:
            clipped[node.output[0]] = node.input[0]
            graph.node.remove(node)
        elif node.op_type == "DequantizeLinear" and clipped.get(node.input[0], node.input[0]) in constants:
            copy = graph.initializer.add()
            copy.CopyFrom(constants[node.input[2]])
            node.input[0] = clipped.get(node.input[0], node.input[0])
            node.input[2] = copy.name = f"zero_point_{index}"
    for name in constants.keys() - {name for node in graph.node for name in node.input}:
        graph.initializer.remove(constants[name])


def weights_of(model: bytes) -> list[tuple[Tensor, Tensor]]:
    """Return each convolution's weight and bias, in float, from an exported model."""
    graph = onnx.load_from_string(model).graph
    constants = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}
    makers = {node.output[0]: node for node in graph.node}

    def dequantized(name: str) -> Tensor:
        integers, scale = (constants[key] for key in makers[name].input[:2])
        return torch.tensor((integers.T * scale).T, dtype=torch.float32).contiguous()

    return [(dequantized(n.input[1]), dequantized(n.input[2])) for n in graph.node if n.op_type == "Conv"]


def to_qonnx(model: bytes) -> bytes:
    """Return an exported model as QONNX for one example at a time, with the same integers and scales.

    Each chain of ``QuantizeLinear``, ``Clip`` and ``DequantizeLinear`` becomes one ``Quant``.
    """
    proto = onnx.load_from_string(model)
    graph = proto.graph
    constants = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}
    makers = {node.output[0]: node for node in graph.node}
    nodes: list[onnx.NodeProto] = []
    tensors: list[onnx.TensorProto] = []

    def constant(value: ArrayLike) -> str:
        tensors.append(
            onnx.numpy_helper.from_array(np.asarray(value, np.float32), f"constant_{len(tensors)}")
        )
        return str(tensors[-1].name)

    for node in graph.node:
        if node.op_type == "DequantizeLinear":
            source, scale = node.input[0], constants[node.input[1]]
            if signed := source in constants:
                integers = constants[source]
                scale = scale.reshape(-1, *[1] * (integers.ndim - 1))
                source, bits = (
                    constant(integers * scale),
                    max(int(np.abs(integers).max()).bit_length(), 1) + 1,
                )
            else:
                maker, bits = makers[source], 8
                if maker.op_type == "Clip":
                    maker, bits = makers[maker.input[0]], int(constants[maker.input[2]]).bit_length()
                source = maker.input[0]
            operands = [source, constant(scale), constant(0), constant(bits)]
            kind: dict[str, Any] = {"signed": int(signed), "narrow": int(signed), "rounding_mode": "ROUND"}
            nodes.append(onnx.helper.make_node("Quant", operands, node.output, domain=_QONNX, **kind))
        elif node.op_type not in ("QuantizeLinear", "Clip"):
            nodes.append(node)
    for end in (*graph.input, *graph.output):
        end.type.tensor_type.shape.dim[0].dim_value = 1
    converted = onnx.helper.make_graph(nodes, "jam_edge", graph.input, graph.output, tensors)
    opsets = [*proto.opset_import, onnx.helper.make_opsetid(_QONNX, 1)]
    result = onnx.helper.make_model(converted, opset_imports=opsets, ir_version=proto.ir_version)
    labels = open_session(model, "classifier", "The model")[1]["labels"]
    onnx.helper.set_model_props(result, {"labels": json.dumps(labels)})
    return bytes(result.SerializeToString())
