"""What tells two jammers of one family apart. Traits are in Hz and seconds, or have no unit.

So they carry across rates, gains and block lengths, and are made to change little with the JNR.
"""

import math
from typing import NamedTuple

import numpy as np

from ..dsp.fft import plan
from ..samples import AnyArray, FloatArray
from .analysis import BINS, ZOOM, Analysis
from .verdict import Verdict


class Trait(NamedTuple):
    """How far one jammer's readings scatter at least, and how far those of all jammers do."""

    floor: float
    span: float


# Rates, periods, widths and counts are logarithms. The centre's figures are shares of the band.
TRAITS = {
    "centre": Trait(0.001, 1),
    "bandwidth": Trait(0.09, 6),
    "sweep_rate": Trait(0.05, 14),
    "period": Trait(0.04, 8),
    "duty_cycle": Trait(0.15, 3),
    "direction": Trait(0.2, 2),
    "tones": Trait(0.12, 2),
    "tone_balance": Trait(0.025, 0.6),
    "depth": Trait(0.2, 4),
    "shape": Trait(0.07, 1),
    "kurtosis": Trait(0.13, 3),
    "square_line": Trait(0.1, 1),
    "fourth_line": Trait(0.1, 1),
    "symbol_rate": Trait(0.03, 7),
}
_MODULATED = ("band_noise", "pulsed_noise", "unknown")
_SMOOTHING = 5  # bins


def describe(a: Analysis, family: str, verdict: Verdict, sample_rate: float) -> FloatArray:
    """Return the ``TRAITS`` of a block that was measured as ``family``, with NaN where one does not apply."""
    traits = {
        "centre": verdict.frequency,
        "bandwidth": _log(verdict.bandwidth),
        "sweep_rate": _log(verdict.sweep_rate),
        "period": _log(verdict.sweep_period or verdict.pulse_period),
        "duty_cycle": _log(verdict.duty_cycle),
    }
    tones = verdict.tones
    if family == "chirp":
        traits["direction"] = _direction(a)
    elif family == "cw":
        traits["bandwidth"] = None
    elif family == "am" and len(tones) == 3:
        traits["depth"] = (tones[1].jnr_db + tones[2].jnr_db - 2 * tones[0].jnr_db) * math.log(10) / 40
    elif family == "multitone" and verdict.bandwidth and verdict.frequency is not None:
        traits["tones"] = _log(len(tones))
        mean = sum(tone.frequency for tone in tones) / len(tones)
        traits["tone_balance"] = (mean - verdict.frequency) / verdict.bandwidth
    elif family in _MODULATED:
        traits |= _modulation(a, sample_rate / 2 if a.real else sample_rate)
    return np.array([traits.get(name) for name in TRAITS], float)


def _log(value: float | None) -> float | None:
    return math.log(abs(value)) if value else None


def _direction(a: Analysis) -> float | None:
    """1 for a rising sweep, -1 for a falling one, 0 for both: the side of its lag products' lines."""
    sides = np.zeros(2)
    for spectra in (a.wide[1:], a.narrow[1:ZOOM]):
        lines = np.where(spectra > 12, spectra, 0)
        quarter = spectra.shape[1] // 4  # lines further out may be aliases
        sides += lines[:, 1:quarter].sum(), lines[:, -quarter + 1 :].sum()
    return float((sides[0] - sides[1]) / sides.sum()) if sides.sum() > 100 else None


def _modulation(a: Analysis, rate: float) -> dict[str, float | None]:
    """The shape of the spectrum's top, and the moments of the signal under it, corrected for the noise."""
    first = 0 if a.real else -BINS // 2
    power = np.convolve(np.roll(a.power, -first), np.ones(_SMOOTHING) / _SMOOTHING, "same")
    ranked = np.sort(power)
    noise = ranked[BINS // 2] if ranked[-16] > 3 * ranked[BINS // 2] else ranked[BINS // 4]
    excess = np.maximum(power - noise, 0)
    # The level that most of the power lies at. Unlike the peak, it does not depend on a lucky bin.
    plateau = (excess**2).sum() / (excess.sum() + 1e-30)
    mass = np.cumsum(np.maximum(excess - max(0.2 * plateau, min(noise, 0.6 * plateau)), 0))
    if not mass[-1] > 0:
        return {}
    low, lower, upper, high = np.interp([0.05, 0.3, 0.7, 0.95], mass / mass[-1], np.arange(BINS) + 0.5)
    middle, width = (low + high) / 2, high - low
    traits: dict[str, float | None] = {"centre": (middle + first) * rate / BINS}
    if width > 2 * _SMOOTHING:
        traits |= {"bandwidth": _log(width * rate / BINS), "shape": (upper - lower) / width}
    start, stop = max(int(middle - width), 0), min(int(middle + width) + 1, BINS)
    share = max(1 - noise / power[start:stop].mean(), 0.1)
    z = _isolated(a, start + first, stop + first)
    envelope = z.real**2 + z.imag**2
    kurtosis = (np.mean(envelope**2) - 2) / share**2
    square = z * z
    traits["kurtosis"] = math.log(max(kurtosis, -1.2) + 2)
    traits["square_line"] = min(_peak(square)[1] / share, 1)
    traits["fourth_line"] = min(_peak(square * square)[1] / (share**2 * max(kurtosis + 2, 1)), 1)
    cycles, _, height = _peak(envelope - 1)
    traits["symbol_rate"] = _log(cycles * rate / len(a.i)) if height > 25 and cycles > 8 else None
    return traits


def _isolated(a: Analysis, start: int, stop: int) -> AnyArray:
    """The signal between two Welch bins, decimated but still oversampled, at unit power."""
    n = len(a.i)
    forward = plan(1, n)
    forward.rows[0].real, forward.rows[0].imag = a.i, a.q
    band = np.take(forward.run()[0], np.arange(start * n // BINS, stop * n // BINS), mode="wrap")
    back = plan(1, 1 << (2 * len(band) - 1).bit_length())
    back.rows[0, : len(band)], back.rows[0, len(band) :] = band, 0
    z = back.run()[0]  # reversed in time, which changes none of the moments
    return np.asarray(z / np.sqrt(np.mean(z.real**2 + z.imag**2) + np.float32(1e-20)))


def _peak(series: AnyArray) -> tuple[int, float, float]:
    """The strongest line's cycles per block, its amplitude, and its power over that of its neighbours."""
    fft = plan(1, len(series))
    fft.rows[0] = series
    power = np.abs(fft.run()[0]) ** 2
    peak = int(np.argmax(power))
    around = np.take(power, np.arange(peak - 32, peak + 33), mode="wrap")
    level = float(np.median(around)) / math.log(2) + 1e-20
    amplitude = math.sqrt(max(around[30:35].sum() - 12 * level, 0)) / len(series)
    return min(peak, len(series) - peak), amplitude, float(power[peak]) / level
