"""The figures of the model card. Those on real recordings need JAM_EDGE_RECORDINGS."""

import argparse
import os
from collections import Counter
from pathlib import Path

import numpy as np

import jam_edge as je
from jam_edge.model_file import SHIPPED
from jam_edge.quantize.evaluation import Trial, calibration_error, share_right, trials
from jam_edge.quantize.interferers import FAMILIES
from jam_edge.quantize.outliers import HELD_OUT, TAUGHT
from jam_edge.quantize.scenes import interferer
from jam_edge.recognition.blocks import BLOCK
from jam_edge.signals.receiver import Receiver

STRONG = (0, 5, 10, 15, 20, 30, 40, 50)
RECORDINGS = {  # file: format, rate, label, first sample
    "jammers/JammerData.bin": ("ci8", 10e6, "chirp", 0),
    "jammers/JamData400.bin": ("ci8", 10e6, "chirp", 0),
    "tones/sdr_test_10M_100m_0001.bin": ("ci16", 10e6, "cw", 19456),
    "gnss/GSoC_CTTC_capture_2012_07_26_4Msps_4ms.dat": ("cf32", 4e6, "cw", 0),
    "gnss/20170911_1118Z.dat": ("ci16", 5e6, "clean", 0),
    "gnss/L1_20211125_004000_12MHz_I.bin": ("ri8", 12e6, "clean", 0),
}
ARRAYS = {"SSB150-149.5MHZ": "cw", "sin500": "cw", "noise2048block16": "clean"}


def show(title: str, results: list[Trial]) -> None:
    wrong = Counter(f"{t.family} as {t.label}" for t in results if not t.right)
    worst = ", ".join(f"{kind} {count}" for kind, count in wrong.most_common(5))
    print(f"{title:50} {100 * share_right(results):7.3f}% of {len(results):,}  {worst}", flush=True)


def simulated(model: bytes, count: int, clean: int, jobs: int) -> None:
    everything = []
    for n, jnrs in (
        (BLOCK, [-10]),
        (BLOCK, [-5]),
        (BLOCK, [0]),
        (BLOCK, STRONG),
        (8192, STRONG),
        (2048, STRONG),
    ):
        everything += (results := trials(model, list(FAMILIES), jnrs, count, n, jobs))
        show(f"{n} samples, JNR {jnrs[0]} to {jnrs[-1]} dB", results)
    for title, families in ("taught", TAUGHT), ("kept out", HELD_OUT):
        everything += (results := trials(model, list(families), STRONG, count // 2, jobs=jobs))
        show(f"unknown: families {title}", results)
    print(f"Calibration error: {100 * calibration_error(everything):.2f} points")
    for n, scenes in (2048, count), (8192, count), (BLOCK, clean):
        show(f"{n} clean samples", trials(model, ["clean"], [0], scenes, n, jobs))


def recorded(classifier: je.Classifier, folder: Path, count: int) -> None:
    def judge(label: str, blocks: list[np.ndarray], rate: float) -> list[Trial]:
        return [Trial(label, classifier.classify(block, rate).label, 0) for block in blocks]

    for name, (kind, rate, label, first) in RECORDINGS.items():
        iq = je.read(folder / name, rate, kind).iq[first:]
        for n in min(BLOCK, len(iq)), 2048:
            show(f"{name[:40]}, {n}", judge(label, np.split(iq[: len(iq) // n * n], len(iq) // n), rate))
    for name, label in ARRAYS.items():
        show(name, judge(label, list(np.load(folder / f"tones/{name}.npy").reshape(-1, 2048)), 2.2e6))
    show(
        "lora", judge("chirp", [np.fromfile(path, "c8") for path in sorted(folder.glob("lora/*/*.bin"))], 5e5)
    )

    sky, rng, results = (
        je.read(folder / "gnss/20170911_1118Z.dat", 5e6, "ci16").iq,
        np.random.default_rng(7),
        [],
    )
    for index in range(count):
        family, start = list(FAMILIES)[index % 7], rng.integers(len(sky) - BLOCK)
        added = interferer(family, STRONG[index % 8], BLOCK, rng, Receiver()) * sky.std()
        results += judge(family, [sky[start : start + BLOCK] + added], 5e6)
    show("added to the quiet sky, JNR 0 to 50 dB", results)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, default=SHIPPED / "classifier.onnx")
    parser.add_argument("--scenes", type=int, default=2800, help="for each figure")
    parser.add_argument("--clean", type=int, default=100_000, help="whole clean blocks")
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    if "JAM_EDGE_RECORDINGS" in os.environ:
        recorded(
            je.Classifier.load(options.model), Path(os.environ["JAM_EDGE_RECORDINGS"]), options.scenes // 2
        )
    simulated(options.model.read_bytes(), options.scenes, options.clean, options.jobs)
