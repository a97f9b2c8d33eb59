"""The quality and the speed of null steering, on simulated scenes.

Run ``python benchmarks/nulling.py [narrowband] [wideband]`` for the quality.
"""

import sys
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from pyargus.beamform import optimal_Wiener_beamform
from pyargus.directionEstimation import corr_matrix_estimate
from timing import Row, versus

import jam_edge as je
from jam_edge.array.weights import weights_from_covariance
from jam_edge.quantize.beamformer.scenes import Scenes, depth_db, draw_scenes, sinr_loss_db
from jam_edge.quantize.beamformer.wideband import draw_wideband

SCENES = 2000
LOADINGS = (0, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000)  # over the true noise power
METHODS = ("power_inversion", "mvdr", "dnn")
CASES = {
    "1 jammer": {"jammers": 1},
    "2 jammers": {"jammers": 2},
    "3 jammers": {"jammers": 3},
    "3, at any distance from the signal": {"jammers": 3, "separation": 0},
    "2, coherent": {"jammers": 2, "coherent": True},
    "2, INR 5 to 25 dB": {"jammers": 2, "inr_db": (5, 25)},
    "2, INR 70 dB": {"jammers": 2, "inr_db": 70},
    "2, 64 snapshots": {"jammers": 2, "snapshots": 64},
    "2, on a line": {"jammers": 2, "array": je.Array.linear(4)},
    "1, SNR 0 dB": {"jammers": 1, "snr_db": 0},
    "1, SNR 10 dB": {"jammers": 1, "snr_db": 10},
    "1, SNR 20 dB": {"jammers": 1, "snr_db": 20},
}


def solved(scenes: Scenes, method: str) -> list[np.ndarray]:
    return [
        weights_from_covariance(covariance, scenes.snapshots, scenes.array, look, method)
        for covariance, look in zip(scenes.covariance, scenes.look, strict=True)
    ]


def best_fixed_loading(scenes: Scenes) -> np.ndarray:
    """The losses of textbook MVDR, with the loading whose mean loss is least on these very scenes."""
    steering = scenes.array.steering(*scenes.look.T)[..., None]
    loaded = (scenes.covariance + load * np.eye(len(scenes.array)) for load in LOADINGS)
    return min((sinr_loss_db(scenes, np.linalg.solve(r, steering)[..., 0]) for r in loaded), key=np.mean)


def narrowband() -> None:
    rng = np.random.default_rng(2024)
    print("SINR loss with mismatch in dB: median, 95th percentile")
    print("", *METHODS, "best fixed loading", sep=" | ")
    for name, case in CASES.items():
        scenes = draw_scenes(rng, SCENES, mismatch=1, **case)
        losses = [*(sinr_loss_db(scenes, solved(scenes, m)) for m in METHODS), best_fixed_loading(scenes)]
        print(name, *("{:.3f}, {:.2f}".format(*np.percentile(x, [50, 95])) for x in losses), sep=" | ")
    print("Median depth on the ideal array in dB")
    for jammers in (1, 2, 3):
        scenes = draw_scenes(rng, SCENES, jammers)
        print(jammers, *(f"{np.median(depth_db(scenes, solved(scenes, m))):.1f}" for m in METHODS), sep=" | ")


def wideband() -> None:
    rng = np.random.default_rng(2024)
    print("Median SINR loss in dB against the best five taps; in brackets, of GPS against narrowband nulls")
    print("MS/s | jammers | 1 tap | 5 taps")
    for rate in (20e6, 25e6, 40e6):
        for jammers in (1, 2, 3):
            losses = []
            for scene in (draw_wideband(rng, jammers, rate) for _ in range(150)):
                iq = scene.samples(rng)
                weights = [je.null_weights(iq, scene.array, scene.look, taps=taps) for taps in (1, 5)]
                losses.append([(scene.sinr_loss_db(w), scene.gps_loss_db(w)) for w in weights])
            cells = ("{:.2f} ({:.1f})".format(*pair) for pair in np.median(losses, axis=0))
            print(f"{rate / 1e6:g}", jammers, *cells, sep=" | ")


def paper_network(rng: np.random.Generator) -> onnxruntime.InferenceSession:
    """The paper's layers in float, with random weights, on one thread like ours."""
    nodes, tensors, sizes = [], [], (8, 1768, 984, 392, 96, 8)
    for n, shape in enumerate(pairwise(sizes)):
        for name, size in ((f"w{n}", shape), (f"b{n}", shape[1])):
            tensors.append(onnx.numpy_helper.from_array(rng.normal(0, 0.03, size).astype(np.float32), name))
        nodes.append(onnx.helper.make_node("Gemm", [f"x{n}", f"w{n}", f"b{n}"], [f"y{n}"]))
        nodes.append(onnx.helper.make_node("LeakyRelu" if n < 4 else "Tanh", [f"y{n}"], [f"x{n + 1}"]))
    ends = ([onnx.helper.make_tensor_value_info(x, onnx.TensorProto.FLOAT, (1, 8))] for x in ("x0", "x5"))
    graph = onnx.helper.make_graph(nodes, "paper", *ends, tensors)
    model = onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", 13)], ir_version=8)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])


def widened(iq: np.ndarray) -> np.ndarray:
    return iq.astype(np.float64).view(np.complex128)[..., 0]


def numpy_power_inversion(iq: np.ndarray) -> np.ndarray:
    x = widened(iq) if iq.dtype == np.int16 else iq
    w = np.linalg.solve(x @ x.conj().T, np.eye(len(x))[0])
    return w / w[0]


def numpy_combine(iq: np.ndarray, conjugates: np.ndarray) -> np.ndarray:
    return conjugates @ iq.astype(np.float32).view(np.complex64)[..., 0]


def pyargus_mvdr(iq: np.ndarray, steering: np.ndarray) -> np.ndarray:
    return optimal_Wiener_beamform(corr_matrix_estimate(widened(iq).T, "fast"), steering)


def compare(rng: np.random.Generator, channels: int, samples: int) -> Iterator[Row]:
    scenes = draw_scenes(rng, 1, 2, je.Array.circular(channels), mismatch=1, snapshots=samples)
    iq = (20 * scenes.samples(0, rng)).view(np.float64).round().astype(np.int16).reshape(channels, -1, 2)
    array, look, size = scenes.array, tuple(scenes.look[0].tolist()), f"{channels} × {samples:,} int16"
    blind, aimed = partial(je.null_weights, iq, array), partial(je.null_weights, iq, array, look)
    small = (channels, samples) == (4, 1024)
    peers = {"NumPy": (partial(numpy_power_inversion, iq), 2 if small else None)}
    yield from versus("`null_weights`, power inversion", size, blind, peers)
    if small:
        x = widened(iq)
        peers = {"NumPy": (partial(numpy_power_inversion, x), None)}
        yield from versus(
            "`null_weights`, power inversion", "4 × 1,024 complex128", partial(je.null_weights, x), peers
        )
        paper = partial(paper_network(rng).run, None, {"x0": rng.random((1, 8), np.float32)})
        yield from versus("`null_weights`, DNN", size, aimed, {"The paper's DNN in float": (paper, 10)})
        peers = {"pyargus": (partial(pyargus_mvdr, iq, array.steering(*look).reshape(-1, 1)), None)}
        yield from versus("`null_weights`, MVDR", size, partial(aimed, "mvdr"), peers)
        yield from versus("`null_weights`, 5 taps", size, partial(aimed, taps=5), {})
    w = blind()
    peers = {"NumPy": (partial(numpy_combine, iq, (w.conj() / 32768).astype(np.complex64)), 3)}
    yield from versus("`combine`", size, partial(je.combine, iq, w), peers)


def speed(folder: Path) -> Iterator[Row]:
    rng = np.random.default_rng(2024)
    for size in (4, 1024), (4, 32768), (4, 2**20), (7, 10_000):
        yield from compare(rng, *size)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (narrowband, wideband)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
