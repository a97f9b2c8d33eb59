"""The search over Doppler and code phase: coherent within groups of up to 4 ms, and in power across them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np
import scipy.fft
from scipy.special import gammainccinv

from ..dsp.fft import plan
from ..dsp.jit import kernel
from ..samples import AnyArray
from ..signals.gps import CODE_PERIOD
from .baseband import LINES, PERIOD, Baseband, code_lines, phasors

_COHERENT = 4  # periods: few enough that a data bit's edge costs little
_TOGETHER = 4  # PRNs in one transform: SciPy's FFT vectorizes over four rows at a time
_PROMISING = 0.6  # of the score to beat, over the mean


@dataclass(frozen=True)
class Peak:
    """A cell of the search. In noise, ``score`` is gamma-distributed, with the number of groups as shape."""

    prn: int
    step: int
    delay: int
    score: float


class Search:
    """The correlations of samples that are already weighted by the inverse of their spectrum."""

    def __init__(self, baseband: Baseband, weighted: AnyArray) -> None:
        periods = len(weighted) // PERIOD
        self.groups = math.ceil(periods / _COHERENT)
        self._span = math.ceil(periods / self.groups)
        self._baseband = baseband
        self.spacing = 1 / (2 * self._span * CODE_PERIOD)  # Hz in a Doppler step
        grouped = np.zeros((self.groups, self._span * PERIOD), np.complex64)
        grouped.reshape(-1)[: len(weighted)] = weighted
        self._spectra = scipy.fft.fft(grouped, 2 * grouped.shape[1])

    def steps(self, max_doppler: float) -> range:
        """The Doppler steps that cover ``±max_doppler``."""
        last = math.ceil(max_doppler / self.spacing)
        return range(-last, last + 1)

    def threshold(self, false_alarm: float, searches: int, max_doppler: float) -> float:
        """The score that noise reaches, in any cell of any search, with at most that probability."""
        cells = searches * len(self.steps(max_doppler)) * PERIOD
        return float(gammainccinv(self.groups, false_alarm / cells))

    def peaks(self, prns: Sequence[int], max_doppler: float, threshold: float) -> list[Peak]:
        """The best cell of each PRN that has one above ``threshold``, best first.

        Every second step is correlated. The difference of two such neighbours is the step between them,
        less 1 dB, so that step is correlated only where the difference is promising.
        """
        codes = [code_lines(prn).view(np.float32) for prn in prns]
        best = [Peak(prn, 0, 0, threshold) for prn in prns]
        previous = np.zeros((len(prns), self.groups, 2 * PERIOD), np.float32)
        spare, scales = np.zeros_like(previous[0]), np.empty((_TOGETHER, self.groups), np.float32)
        power, between = np.empty((2, PERIOD), np.float32)
        lines = lru_cache(2)(lambda step: self._lines(step).view(np.float32))

        def correlate(batch: Sequence[int], step: int, neighbours: Sequence[AnyArray]) -> list[float]:
            transform, shape = plan(len(batch) * self.groups, PERIOD), (len(batch), self.groups, -1)
            products, hints = transform.rows.view(np.float32).reshape(shape), []
            for n, i in enumerate(batch):
                _multiply(lines(step), codes[i], products[n], scales[n])
            correlations = transform.run().view(np.float32).reshape(shape)
            for n, i in enumerate(batch):
                score, hint = _add_powers(correlations[n], scales[n], neighbours[i], power, between)
                if score > best[i].score:
                    best[i] = Peak(prns[i], step, int(power.argmax()), score)
                hints.append(hint)
            return hints

        steps, indices = self.steps(max_doppler), range(len(prns))
        kept, dropped = list(previous), [spare] * len(prns)
        for step, first in product(steps[::2], indices[::_TOGETHER]):
            batch = indices[first : first + _TOGETHER]
            for i, hint in zip(batch, correlate(batch, step, kept), strict=True):
                if step > steps[0] and hint - self.groups > _PROMISING * (best[i].score - self.groups):
                    correlate([i], step - 1, dropped)
        return sorted((peak for peak in best if peak.score > threshold), key=lambda peak: -peak.score)

    def confirm(self, peak: Peak) -> float:
        """Score a cell again, allowing for interference that repeats from group to group."""
        products = self._products(peak).astype(np.complex128)
        covariance = products @ products.conj().T
        covariance += np.eye(self.groups) * (1e-6 * covariance.trace().real + 1e-30)
        cell = products.sum(1)
        return float(np.vdot(cell, np.linalg.solve(covariance, cell)).real)

    def delay(self, peak: Peak) -> float:
        """The code's delay in baseband samples, between the cells."""
        offsets = np.linspace(-1, 1, 17)
        cells = self._products(peak) @ phasors(np.outer(LINES, offsets / PERIOD))
        return peak.delay + vertex(offsets, (np.abs(cells) ** 2).sum(0))

    def _products(self, peak: Peak) -> AnyArray:
        replica = code_lines(peak.prn) * phasors(LINES * (-peak.delay / PERIOD))
        return np.asarray(self._lines(peak.step) * replica.conj())

    def _lines(self, step: int) -> AnyArray:
        """Each group's spectrum at the code's lines, with the code's drift since the start undone."""
        middles = (np.arange(self.groups) + 0.5) * self._span
        drift = middles * (self._baseband.code_rate(step * self.spacing) - 1)
        lines = self._spectra.take(LINES * (2 * self._span) + step, axis=1, mode="wrap")
        return np.asarray(lines * phasors(np.outer(-drift, LINES)))


def vertex(x: AnyArray, y: AnyArray) -> float:
    """Where ``y`` peaks, by a parabola through its highest point. ``x`` is evenly spaced."""
    i = int(y.argmax())
    if not 0 < i < len(y) - 1:
        return float(x[i])
    left, top, right = map(float, y[i - 1 : i + 2])
    return float(x[i] + (x[1] - x[0]) * (right - left) / (2 * (2 * top - left - right)))


@kernel
def _multiply(lines: AnyArray, code: AnyArray, products: AnyArray, scales: AnyArray) -> None:
    """``conj(lines) · code``, whose forward FFT is the conjugate correlation, and 1 / its rms."""
    for group in range(len(lines)):
        line, product, total = lines[group], products[group], np.float32(1e-30)
        for i in range(len(code) // 2):
            re = line[2 * i] * code[2 * i] + line[2 * i + 1] * code[2 * i + 1]
            im = line[2 * i] * code[2 * i + 1] - line[2 * i + 1] * code[2 * i]
            product[2 * i], product[2 * i + 1] = re, im
            total += re * re + im * im
        scales[group] = 1 / np.sqrt(total)


@kernel
def _add_powers(
    correlations: AnyArray, scales: AnyArray, previous: AnyArray, power: AnyArray, between: AnyArray
) -> tuple[float, float]:
    """The highest power, summed over groups, and that of the difference from ``previous``, which moves on."""
    power[:] = between[:] = 0
    for group in range(len(correlations)):
        row, old, scale = correlations[group], previous[group], scales[group]
        for i in range(len(power)):
            re, im = scale * row[2 * i], scale * row[2 * i + 1]
            power[i] += re * re + im * im
            between[i] += (re - old[2 * i]) * (re - old[2 * i]) + (im - old[2 * i + 1]) * (
                im - old[2 * i + 1]
            )
            old[2 * i], old[2 * i + 1] = re, im
    return _highest(power), _highest(between) / 2


@kernel
def _highest(power: AnyArray) -> float:
    bits, top = power.view(np.int32), np.int32(0)  # positive floats sort as integers, which vectorize
    for i in range(len(bits)):
        top = np.int32(max(top, bits[i]))
    return float(np.int32(top).view(np.float32))
