"""Notches for what stays in place: tones, bands of noise, and the lines of a sweep that repeats exactly."""

import math
from dataclasses import dataclass

import numpy as np

from ..dsp.jit import kernel
from ..samples import AnyArray
from .band import Band, near_carrier, signal_shares
from .stft import BATCH, ROW, resynthesize, spectra_at, tiled

_FRAMES = 32  # in the average spectrum
_TENTH = 0.78  # the tenth percentile of that average in noise, over its mean
_TOLERANCE = 1.5  # a bin is left alone up to this multiple of the floor
_HUMP = 4.0  # the satellites themselves may raise the middle of the band by this much
_WIDE = 1.5e6  # Hz: anything wider may be the receiver's own passband


@dataclass(frozen=True)
class Notches:
    """A fixed weight for each bin: the inverse of its mean power, where that is above the floor."""

    weights: AnyArray
    snr: float
    gain_db: float
    floor: float

    def apply(self, values: AnyArray) -> AnyArray:
        """Return the cleaned samples."""
        pairs = np.outer(tiled(self.weights), np.array([1, -1], np.float32)).reshape(-1)
        return resynthesize(values, len(self.weights), 2, lambda spectra: _scale(spectra, pairs))


def design_notches(values: AnyArray, energies: AnyArray, band: Band, size: int, least: float) -> Notches:
    """Design notches from frames spread over the segment, for noise of at least that power."""
    total = np.zeros(max(size, ROW), np.float32)
    live = np.flatnonzero(energies)  # gaps filled with zeros say nothing about the noise
    places = np.interp(np.linspace(0, len(live) - 1, _FRAMES), np.arange(len(live)), live)
    starts = (places / max(len(energies) - 1, 1) * (len(values) // 2 - size)).astype(np.int64)
    for batch in starts.reshape(-1, min(max(BATCH // size, 1), _FRAMES)):
        _add_power(spectra_at(values, batch, size), total)
    power = total.reshape(-1, size).sum(0, dtype=np.float64) / _FRAMES + 1e-35
    floors = _floors(power, band, least)
    weights = np.minimum(_TOLERANCE * floors / power, 1)
    shares = signal_shares(band, size)
    snr = float((shares * weights).sum() ** 2 / (shares * weights**2 * power).sum())
    sparse = np.mean(weights[near_carrier(band, size)] < 0.3) < 0.04  # too few holes to mislead
    return Notches(weights, snr, 10 * math.log10(snr * (shares * power).sum()), 0 if sparse else floors.min())


def _floors(power: AnyArray, band: Band, least: float) -> AnyArray:
    """The noise near the carrier. Under wide features it is raised so that they are only levelled."""
    size = len(power)
    floor = _tenth(power[near_carrier(band, size)])
    middle = _tenth(power[near_carrier(band, size, 400e3)])
    floor = np.maximum(min(max(middle, floor), _HUMP * floor), least)
    parts = 1 << min(max(round(math.log2(3 * band.sample_rate / _WIDE)), 2), size.bit_length() - 1)
    level = _tenth(power.reshape(parts, -1))
    for extreme in (np.minimum, np.maximum):  # an opening, three parts wide
        around = np.concatenate([level[-1:], level, level[:1]])
        level = extreme(extreme(around[:-2], around[2:]), level)
    level = np.maximum(level, floor)
    return np.repeat(np.maximum(np.sqrt(floor * level), np.minimum(level, _HUMP * floor)), size // parts)


def _tenth(power: AnyArray) -> AnyArray:
    """The level of the noise, from the tenth percentile along the last axis."""
    rank = power.shape[-1] // 10
    return np.asarray(np.partition(power, rank)[..., rank] / _TENTH)


@kernel
def _add_power(spectra: AnyArray, total: AnyArray) -> None:
    for r in range(len(spectra)):
        row = spectra[r]
        for i in range(len(total)):
            total[i] += row[2 * i] * row[2 * i] + row[2 * i + 1] * row[2 * i + 1]


@kernel
def _scale(spectra: AnyArray, factors: AnyArray) -> None:
    for r in range(len(spectra)):
        row = spectra[r]
        for i in range(len(factors)):
            row[i] *= factors[i]
