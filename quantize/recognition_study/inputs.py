"""What each method reads from a record."""

from collections.abc import Callable, Iterable
from time import perf_counter

import numpy as np
import scipy.fft

from jam_edge.dsp.spectrum import psd
from jam_edge.samples import ComplexArray, FloatArray

from .benchmark import SAMPLE_RATE, training_records
from .descriptors import describe

BINS = 800


def literal_fft(record: ComplexArray) -> FloatArray:
    """The paper's equation 10 as written: ``10 log10 |FFT|`` of the first 800 samples."""
    return np.asarray(10 * np.log10(np.abs(scipy.fft.fftshift(scipy.fft.fft(record, BINS))) + 1e-12))


def welch(record: ComplexArray) -> FloatArray:
    """The whole record's Welch spectrum in dB, with half-overlapping frames."""
    return np.asarray(10 * np.log10(psd(record, SAMPLE_RATE, BINS, 0.5)[1]))


INPUTS: dict[str, Callable[[ComplexArray], FloatArray]] = {
    "FFT": literal_fft,
    "Welch": welch,
    "descriptors": describe,
}


def prepare(kind: str, records: Iterable[ComplexArray]) -> FloatArray:
    """One float32 row for each record."""
    return np.array([INPUTS[kind](record) for record in records], np.float32)


def preprocessing_seconds(turns: int = 10) -> dict[str, float]:
    """The time that each input takes for a record: the best turn over a record of every class."""
    records = list(training_records(1, seed=0))
    best = dict.fromkeys(INPUTS, np.inf)
    for _ in range(turns):
        for kind in INPUTS:
            start = perf_counter()
            prepare(kind, records)
            best[kind] = min(best[kind], (perf_counter() - start) / len(records))
    return best
