"""The paper's eight classes, with the parameters of its Table II, in white noise."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.random import Generator

from jam_edge.samples import AnyArray, ComplexArray
from jam_edge.signals import formulas as f

SAMPLE_RATE, SAMPLES = 163.84e6, 32768
JNRS_DB = tuple(range(-20, 21, 5))
MHZ = 1e6 / SAMPLE_RATE

_CARRIER, _RBW = 25 * MHZ, 10 * MHZ
_TRAINING, _TEST = 0, 1  # separate random streams, so that no seed puts a test record in training


def _sweep(rng: Generator) -> ComplexArray:
    low, high = rng.uniform(-2, 0) * MHZ, rng.uniform(2.024, 3) * MHZ
    return f.chirp(SAMPLES, rng, _CARRIER + (low + high) / 2, high - low, rng.uniform(20, 100) / MHZ)


def _pulses(rng: Generator) -> ComplexArray:
    period = rng.uniform(8000, 18000)
    return f.pulsed_noise(SAMPLES, rng, _CARRIER, 0.2 * _RBW, period, rng.uniform(2000, 3000) / period)


_INTERFERERS: dict[str, Callable[[Generator], ComplexArray]] = {
    "CWJ_A": lambda rng: f.cw(SAMPLES, rng, 20 * MHZ),
    "CWJ_W": lambda rng: f.cw(SAMPLES, rng, rng.uniform(20, 30) * MHZ),
    "AMJ": lambda rng: f.am(SAMPLES, rng, _CARRIER, rng.uniform(22, 28) * MHZ, 1 / rng.uniform(10, 110)),
    "NAMJ": lambda rng: f.noise_am(SAMPLES, rng, _CARRIER, 0.3 * _RBW, 1 / rng.uniform(2, 50)),
    "NBNJ": lambda rng: f.band_noise(SAMPLES, rng, _CARRIER, rng.uniform(0.02, 1) * _RBW),
    "MTJ": lambda rng: f.multitone(SAMPLES, rng, list(rng.uniform(22, 28, rng.integers(2, 7)) * MHZ)),
    "LFMJ": _sweep,
    "PPNJ": _pulses,
}
CLASSES = tuple(_INTERFERERS)


def record(name: str, jnr_db: float, rng: Generator) -> ComplexArray:
    """A unit-power interferer plus noise, scaled by 20 (``CWJ_A``: by 0.1 to 50)."""
    interferer = f.unit_power(_INTERFERERS[name](rng))
    noise = f.white_noise(SAMPLES, rng) * np.float32(10 ** (-jnr_db / 20))
    return np.asarray((interferer + noise) * np.float32(rng.uniform(0.1, 50) if name == "CWJ_A" else 20))


def labels(per_class: int) -> AnyArray:
    """The class of each record in a training or test set."""
    return np.repeat(np.arange(len(CLASSES)), per_class)


def training_records(shots: int, seed: int) -> Iterator[ComplexArray]:
    """``shots`` records of each class, at random JNRs. More shots extend the same records."""
    for label, name in enumerate(CLASSES):
        rng = np.random.default_rng([_TRAINING, label, seed])
        yield from (record(name, rng.choice(JNRS_DB), rng) for _ in range(shots))


def held_out_jnrs(per_class: int) -> AnyArray:
    """For each test record, its index into ``JNRS_DB``. Every class goes through them in turn."""
    return np.arange(len(CLASSES) * per_class) % len(JNRS_DB)


def held_out_records(label: int, per_class: int, seed: int) -> Iterator[ComplexArray]:
    """One class's test records."""
    rng = np.random.default_rng([_TEST, label, seed])
    for index in held_out_jnrs(per_class)[labels(per_class) == label]:
        yield record(CLASSES[label], JNRS_DB[index], rng)
