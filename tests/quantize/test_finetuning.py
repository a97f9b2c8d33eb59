from functools import partial

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx.reference import ReferenceEvaluator
from onnx.reference.op_run import OpRun

import jam_edge as je
from jam_edge.cli.main import run
from jam_edge.model_file import open_session, with_settings
from jam_edge.quantize import cgan, dataset, finetuning
from jam_edge.quantize.network import HIDDEN
from jam_edge.signals.formulas import white_noise

RATE = 10e6


def van(seed):
    return je.waveform("chirp", RATE, seed, 8192, 10, bandwidth=2e6, period=20e-6)


class Quant(OpRun):
    """As the QONNX specification defines it."""

    op_domain = "qonnx.custom_op.general"

    def _run(self, x, scale, zero, bits, signed, narrow, rounding_mode):
        low, high = (narrow - 2 ** (bits - 1), 2 ** (bits - 1) - 1) if signed else (0, 2**bits - 1 - narrow)
        return (((np.clip(np.rint(x / scale + zero), low, high) - zero) * scale).astype(np.float32),)


@pytest.fixture(scope="module", params=["--bits 8", "--bits 4 --augment cgan"])
def tuned(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tuning")
    (folder / "data" / "van").mkdir(parents=True)
    for seed in range(5):
        van(seed).tofile(folder / "data" / "van" / f"{seed}.cf32")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setattr(cgan, "augment", partial(cgan.augment, steps=5))
        patch.setattr(finetuning, "simulate", partial(dataset.simulate, jobs=1))
        line = "train --data data --rate 10M -o my.onnx --qonnx q.onnx --scenes 1000 --epochs 12"
        assert run(f"{line} {request.param}".split()) == 0
    return folder, int(request.param.split()[1])


def test_the_new_class_is_named_and_measured_and_the_others_remain(tuned):
    mine = je.Classifier.load(tuned[0] / "my.onnx")
    verdict = mine.classify(van(9), RATE)
    assert verdict.label == "van"
    assert verdict.sweep_rate == pytest.approx(2e6 / 20e-6, rel=0.15)
    for family in ("cw", "chirp", "band_noise", "pulsed_noise"):
        assert mine.classify(je.waveform(family, RATE, jnr_db=10), RATE).label == family


def test_even_a_network_that_always_alarms_raises_no_false_event(tuned):
    model = onnx.load(tuned[0] / "my.onnx")
    settings = open_session(model.SerializeToString(), "classifier", "")[1]
    last = [node for node in model.graph.node if node.op_type == "Conv"][-1]
    name = next(node.input[0] for node in model.graph.node if node.output[0] == last.input[2])
    bias = next(tensor for tensor in model.graph.initializer if tensor.name == name)
    values = np.where(np.arange(10) == 9, 2**24, -(2**24)).astype(np.int32)
    bias.CopyFrom(onnx.numpy_helper.from_array(values, name))
    quiet = white_noise(32768, np.random.default_rng(0))
    for guards, label in (([], "van"), (settings["guards"], "clean")):
        stored = with_settings(model.SerializeToString(), "classifier", settings | {"guards": guards})
        assert je.Classifier(stored).classify(quiet, RATE).label == label


def test_qonnx_computes_the_same_logits(tuned):
    folder, bits = tuned
    qonnx = onnx.load(folder / "q.onnx")
    constants = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in qonnx.graph.initializer}
    widths = [int(constants[node.input[3]]) for node in qonnx.graph.node if node.op_type == "Quant"]
    assert widths.count(bits) >= 2 * len(HIDDEN) - 1  # all but the first and the last layer
    reference = ReferenceEvaluator(qonnx, new_ops=[Quant])
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(folder / "my.onnx", options)
    for views in dataset.simulate(5, (1,), jobs=1).features:
        given = {"features": (views[None] / dataset.INPUT_STEPS).astype(np.float32)}
        assert reference.run(None, given)[0] == pytest.approx(session.run(None, given)[0], abs=0.3)


@pytest.mark.parametrize("options", ["--augment cgan", "--data d --checkpoints c", "--qonnx my.onnx"])
def test_options_that_do_not_go_together_are_refused(options):
    assert run(f"train -o my.onnx {options}".split()) == 2
