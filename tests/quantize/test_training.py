import numpy as np
import onnx
import onnxruntime
import pytest
import torch

import jam_edge as je
from jam_edge.model_file import SHIPPED
from jam_edge.quantize import dataset, export, fitting, network, training

LEVELS = onnxruntime.GraphOptimizationLevel


@pytest.fixture(scope="module")
def data():
    return dataset.simulate(2000, (99,), jobs=1)


def session(model, level, optimized=""):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level, options.optimized_model_filepath = level, str(optimized)
    options.add_session_config_entry("session.x64quantprecision", "1")
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model, options)


@pytest.mark.parametrize("level", [LEVELS.ORT_DISABLE_ALL, LEVELS.ORT_ENABLE_ALL])
def test_onnxruntime_agrees_with_brevitas(data, level):
    x = fitting.inputs(torch.from_numpy(data.features))
    quantized = network.QuantizedNetwork(export.weights_of((SHIPPED / "classifier.onnx").read_bytes()), x)
    expected = fitting.predict(quantized, data).argmax(1).numpy()
    logits = session(export.to_onnx(quantized, x[:1]), level).run(None, {"features": x.numpy()})[0]
    assert np.mean(expected == data.labels) > 0.9
    assert np.mean(logits.argmax(1) == expected) >= 0.999


def test_every_layer_of_the_shipped_model_is_an_integer_kernel(tmp_path):
    model = (SHIPPED / "classifier.onnx").read_bytes()
    session(model, LEVELS.ORT_ENABLE_ALL, tmp_path / "fused.onnx")
    operators = [node.op_type for node in onnx.load(tmp_path / "fused.onnx").graph.node]
    assert operators.count("QLinearConv") == len(network.HIDDEN) + 1
    assert not {"Conv", "FusedConv", "Gemm", "MatMul"} & set(operators)
    assert sum(w.numel() + b.numel() for w, b in export.weights_of(model)) <= 100_000


def test_a_seed_gives_one_model_even_after_an_interruption(tmp_path, monkeypatch):
    recipe = training.Recipe(seed=3, scenes=200, epochs=2)
    whole = training.train(recipe)
    assert (
        je.Classifier(whole).classify(je.waveform("cw", 1e6, jnr_db=10), 1e6).label
        in je.Classifier.load().labels
    )

    store = fitting.store

    def interrupt(*arguments):
        store(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(fitting, "store", interrupt)
        training.train(recipe, checkpoints=tmp_path)
    assert training.train(recipe, checkpoints=tmp_path) == whole
