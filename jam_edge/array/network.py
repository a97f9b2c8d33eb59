"""The shipped int8 beamforming network, which sets the gain on each of four eigenvectors.

It sees only eigenvalues and the look direction's shares, so it suits any geometry and any gain. The
eigenvectors are never quantized, so int8 does not limit a null's depth. The ONNX file's integers are run
here, because one call into onnxruntime takes longer than all the rest of ``null_weights``.
"""

import math
from functools import cache

import numpy as np

from ..dsp.jit import kernel
from ..samples import AnyArray, ComplexArray
from .beamformers import loading
from .eigen import decompose, recombine

ELEMENTS = 4
FEATURES = 17
WIDTH = 64  # of the hidden layers
OUTPUT_RANGE = 16.0  # in nepers; features range over 0 to 1
MOST_SNAPSHOTS = 2**20  # in training; more are no different

_TOP = 255


@kernel
def features(ratios: AnyArray, shares: AnyArray, snapshots: int) -> AnyArray:
    """The network's input. Small steps between eigenvalues are measured against their expected scatter."""
    result = np.empty(FEATURES, np.float32)
    root, weaker, previous = math.sqrt(min(snapshots, MOST_SNAPSHOTS)), 0.0, 0.0
    for index in range(ELEMENTS):
        result[index] = math.sqrt(shares[index])
        if index:
            level = math.log(ratios[index])
            result[3 + index] = level / 14
            result[6 + index] = level / (level + 2)
            result[9 + index] = 1 - 16 / (16 + (level - previous) * root)
            result[12 + index] = 1 + math.log(weaker + 1e-5) / 11.6
            previous = level
        weaker += shares[index]
    result[16] = math.log(root) / 7
    return result


@kernel
def plain_gains(ratios: AnyArray, snapshots: int) -> AnyArray:
    """Loaded MVDR's gains, which the network's output multiplies by its exponential."""
    return 1 / (ratios + loading(ELEMENTS, min(snapshots, MOST_SNAPSHOTS)))


@kernel
def infer(layers: AnyArray, inputs: AnyArray) -> AnyArray:
    """Run layers from ``load_layers``. Their sums are integers below 2²⁴, which float32 holds exactly."""
    x, sums = np.zeros(WIDTH, np.float32), np.empty(WIDTH, np.float32)
    for index in range(len(inputs)):
        x[index] = _to_byte(inputs[index] * np.float32(_TOP))
    for layer in range(len(layers)):
        for output in range(WIDTH):
            sums[output] = layers[layer, WIDTH, output]
        for index in range(WIDTH if layer else len(inputs)):
            value = x[index]
            for output in range(WIDTH):
                sums[output] += value * layers[layer, index, output]
        for output in range(WIDTH):
            x[output] = _to_byte(sums[output] * layers[layer, WIDTH + 1, output])
    return x[:ELEMENTS] * (OUTPUT_RANGE / _TOP)


@kernel
def _to_byte(value: np.float32) -> np.float32:
    return np.float32(min(max(np.rint(value), np.float32(0)), np.float32(_TOP)))


@kernel
def network_weights(
    layers: AnyArray, covariance: ComplexArray, snapshots: int, steering: ComplexArray
) -> ComplexArray:
    """Return weights with unit gain on ``steering``."""
    ratios, shares, parts = decompose(covariance, steering)
    gains = plain_gains(ratios, snapshots) * np.exp(infer(layers, features(ratios, shares, snapshots)))
    return recombine(gains, parts, steering)


def load_layers(model: bytes) -> AnyArray:
    """Return each dense layer as ``WIDTH`` rows of integer weights, an integer bias and an output scale."""
    import onnx  # slow to import, and the other methods do without

    graph = onnx.load_from_string(model).graph
    constants = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}
    operands = {node.output[0]: node.input for node in graph.node}
    products = [node for node in graph.node if node.op_type == "Gemm"]
    steps = [constants[node.input[1]] for node in graph.node if node.op_type == "QuantizeLinear"]
    layers = np.zeros((len(products), WIDTH + 2, WIDTH), np.float32)
    for layer, node, step in zip(layers, products, steps[1:], strict=True):
        weight = constants[operands[node.input[1]][0]]
        bias, scale = (constants[name] for name in operands[node.input[2]][:2])
        layer[: weight.shape[1], : len(weight)] = weight.T
        layer[WIDTH:, : len(weight)] = np.broadcast_arrays(bias, scale / step)
    return layers


@cache
def shipped_layers() -> AnyArray:
    """The shipped model's layers, read once."""
    from ..model_file import SHIPPED, open_session, read_model

    model = read_model(SHIPPED / "beamformer.onnx")
    open_session(model, "beamformer", "The shipped beamformer")  # checks its kind and version
    return load_layers(model)
