"""Few-shot learning from 5 captures a class, on simulated jammers and on recorded LoRa; and baselines.

    python benchmarks/learning.py [RECORDINGS]

RECORDINGS, or JAM_EDGE_RECORDINGS, is the folder that holds lora/SF08 to lora/SF11.
"""

import os
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

import jam_edge as je
from jam_edge.signals.formulas import cw, unit_power, white_noise
from jam_edge.signals.receiver import Receiver
from jam_edge.signals.waveforms import FAMILIES

RATE, SHOTS, TESTS, SAMPLES = 10e6, 5, 20, 32768
RECEIVER = Receiver(passband=0.9, tilt_db=1.0, dc_db=-10, image_dbc=-35, phase_noise=0.02)


def played(family, **settings):
    """A waveform whose settings vary by 1% between captures."""

    def draw(rng):
        varied = {k: np.multiply(v, rng.normal(1, 0.01)) for k, v in settings.items() if k != "shape"}
        loop = je.waveform(family, RATE, int(rng.integers(2**31)), 4 * SAMPLES, **settings | varied)
        return loop[rng.integers(3 * SAMPLES) :][:SAMPLES]

    return draw


def keyed(kind, length):
    """Symbols of ``length`` samples on any carrier."""

    def draw(rng):
        symbols = np.repeat(rng.integers(0, 4, SAMPLES // length + 1), length)[:SAMPLES]
        fsk = np.cumsum(symbols % 2 - 0.5) / length
        cycles = {"bpsk": symbols / 2, "qpsk": symbols / 4, "fsk": fsk}[kind]
        return np.exp(2j * np.pi * (cycles + rng.uniform(-0.2, 0.2) * np.arange(SAMPLES)))

    return draw


def chirp(bandwidth, period, **more):
    return played("chirp", bandwidth=bandwidth, period=period, **more)


TASKS = {
    "sweep rate": [chirp(2e6, period) for period in (20e-6, 30e-6, 100e-6, 400e-6)],
    "same rate, other width": [chirp(1e6, 50e-6), chirp(2e6, 100e-6), chirp(4e6, 200e-6)],
    "sweep shape": [chirp(2e6, 100e-6), chirp(2e6, 200e-6, shape="triangle")],
    "centre alone": [chirp(1e6, 100e-6, frequency=f) for f in (-2e6, 1e6)],
    "tones": [played("cw", frequency=f) for f in (1e6, 1.3e6)]
    + [played("multitone", frequencies=f) for f in ([-1e6, 0.5e6, 2e6], [-1e6, 1.5e6, 2e6])],
    "noise": [played("band_noise", bandwidth=b, frequency=2e6) for b in (0.4e6, 1e6)]
    + [played("pulsed_noise", period=p, duty_cycle=0.2, bandwidth=1e6) for p in (300e-6, 500e-6)],
    "modulation": [keyed("bpsk", 16), keyed("qpsk", 16), keyed("fsk", 16), keyed("bpsk", 40)],
}


def received(signal, rng):
    """Through the receiver, at a JNR from 0 to 20 dB."""
    scaled = (signal * 10 ** (rng.uniform(0, 20) / 20)).astype(np.complex64)
    return RECEIVER.front_end(RECEIVER.filter(scaled), rng)


def built_in(classifier, scenes, rate=RATE):
    right = Counter(label for label, iq in scenes if classifier.classify(iq, rate).label == label)
    worst = min((label for label, _ in scenes), key=right.__getitem__)
    return f"built-in {right.total() / len(scenes):.1%} (worst: {worst} {right[worst] / 50:.0%})"


def main():
    rng = np.random.default_rng(0)
    shipped = je.Classifier.load()
    scenes = [(f, received(je.waveform(f, RATE, k, SAMPLES), rng)) for f in FAMILIES for k in range(50)]
    scenes += [("clean", received(np.zeros(SAMPLES), rng)) for _ in range(50)]
    print(f"{'shipped':24} {built_in(shipped, scenes)}")
    for task, jammers in TASKS.items():
        captures = {
            f"jammer {k}": [received(draw(rng), rng) for _ in range(SHOTS + TESTS)]
            for k, draw in enumerate(jammers)
        }
        taught, result = measured(shipped, captures, RATE)
        print(f"{task:24} {result}; {built_in(taught, scenes)}")

    baselines(shipped, rng)
    if folder := (sys.argv[1:] or [os.environ.get("JAM_EDGE_RECORDINGS")])[0]:
        captures = {
            name.name: [je.read(file, 500e3, "cf32").iq[-4096:] for file in sorted(name.iterdir())]
            for name in sorted(Path(folder, "lora").iterdir())
        }
        for draw in range(5):
            taught, result = measured(shipped, captures, 500e3)
            print(f"{f'LoRa, draw {draw}':24} {result}")
            captures = {name: [c[k] for k in rng.permutation(len(c))] for name, c in captures.items()}
        print(f"{'after LoRa':24} {built_in(taught, scenes, 500e3)}")


def baselines(shipped, rng):
    """Sites with one to four spurs from -15 to 25 dB, whose phase wanders."""
    results = defaultdict(Counter)
    for _ in range(20):
        spurs = [(rng.uniform(-0.4, 0.4), rng.uniform(-15, 25)) for _ in range(rng.integers(1, 5))]

        def capture(n, added=0, spurs=spurs):
            lines = sum(cw(n, rng, f + rng.normal(0, 2e-5)) * 10 ** (db / 20) for f, db in spurs)
            return RECEIVER.front_end((lines + added).astype(np.complex64), rng)

        sited = shipped.with_baseline(capture(4 * SAMPLES), RATE)
        for n in (2048, SAMPLES):
            results[f"quiet, {n} samples"].update(sited.classify(capture(n), RATE).label for _ in range(50))
        line = cw(SAMPLES, rng, rng.uniform(-0.4, 0.4)) * 10 ** (-19 / 20)
        noise = unit_power(RECEIVER.filter(white_noise(SAMPLES, rng))) * 10 ** (-5 / 20)
        for case, added in {"line at -19 dB": line, "full band at -5 dB": noise}.items():
            results[case][sited.classify(capture(SAMPLES, added), RATE).label] += 1
    for case, labels in results.items():
        print(f"baseline: {case:22} {dict(labels)}")


def measured(shipped, captures, rate):
    """Learn from the first captures of each class, and test on the rest."""
    start = time.perf_counter()
    taught = shipped.learn({name: c[:SHOTS] for name, c in captures.items()}, rate)
    seconds = time.perf_counter() - start
    tests = [(name, taught.classify(iq, rate).label) for name, c in captures.items() for iq in c[SHOTS:]]
    wrong = Counter(f"{name} as {label}" for name, label in tests if name != label)
    own = np.mean([score.accuracy or 0 for score in taught.scores.values()])
    right = f"{len(tests) - wrong.total()} of {len(tests)} right"
    return taught, f"{right} {dict(wrong) or ''}; own estimate {own:.0%}; learnt in {seconds:.2f} s"


if __name__ == "__main__":
    main()
