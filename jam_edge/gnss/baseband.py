"""The main lobe of GPS L1 C/A, taken from samples at any rate, and the filter that whitens it."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
import scipy.fft

from ..dsp.fft import plan
from ..errors import JamEdgeError
from ..samples import NOT_FINITE, AnyArray
from ..signals.gps import CODE_CHIPS, CODE_PERIOD, L1_FREQUENCY, ca_code

PERIOD = 2048  # baseband samples in a code period, and so the code's spectral lines that are kept
RATE = PERIOD / CODE_PERIOD
LINES = np.fft.fftfreq(PERIOD, 1 / PERIOD).astype(np.int64)
EDGE = 200e3  # the least distance of the carrier from the edge of the band, in Hz


@dataclass(frozen=True)
class Baseband:
    """Whole code periods of ``PERIOD`` samples, with the carrier at 0 Hz."""

    samples: AnyArray
    length: int  # the samples after these are padding
    passband: AnyArray  # the FFT bins that the record covers
    stretch: float  # a period of samples lasts this many milliseconds: nearly 1

    def code_rate(self, doppler: float) -> float:
        """The code periods that pass in a period of samples."""
        return self.stretch * (1 + doppler / L1_FREQUENCY)

    def weights(self, samples: AnyArray) -> AnyArray:
        """The inverse of the smoothed spectrum of ``samples``: the best weights in coloured noise."""
        width = 64 if len(samples) <= 16 * PERIOD else 4 * len(samples) // PERIOD
        power = np.abs(scipy.fft.fft(samples)) ** 2 * self.passband
        power, covered = (np.reshape(v, (-1, width)).sum(1) for v in (power, self.passband))
        power = power / np.maximum(covered, 1)
        floor = np.percentile(power[covered > 0], 25) + 1e-20  # a stop band holds no signal to raise
        return np.asarray(np.repeat(floor / np.maximum(power, floor), width) * self.passband, np.float32)


def to_baseband(samples: AnyArray, sample_rate: float, carrier: float) -> Baseband:
    """Cut the band around ``carrier`` out of the spectrum of complex64 or float32 samples."""
    peak = float(np.abs(samples).max())
    if not math.isfinite(peak):
        raise JamEdgeError(NOT_FINITE)
    per_period = sample_rate * CODE_PERIOD
    periods = math.ceil((len(samples) - 1) / per_period)
    size, kept = round(periods * per_period), periods * PERIOD
    low, high = _band(sample_rate, carrier, np.iscomplexobj(samples))
    spacing = sample_rate / size
    centre = round(carrier / spacing)
    bins = centre + np.rint(np.fft.fftfreq(kept, 1 / kept)).astype(np.int64)
    passband = (bins * spacing >= low) & (bins * spacing < high)
    spectrum = scipy.fft.fft(samples / np.float32(max(peak, 1e-30)), size)[bins % size] * passband
    base = scipy.fft.ifft(spectrum) * phasors((centre - carrier / spacing) / kept * np.arange(kept))
    length = min(round(len(samples) * kept / size), kept)
    base[length:] = 0
    return Baseband(base, length, passband, size / (periods * per_period))


def _band(sample_rate: float, carrier: float, is_complex: bool) -> tuple[float, float]:
    """The frequencies that hold the signal: for real samples, the carrier's Nyquist zone."""
    half = sample_rate / 2
    low = -half if is_complex else math.floor(carrier / half) * half
    high = half if is_complex else low + half
    if not low + EDGE <= carrier <= high - EDGE:
        raise JamEdgeError(
            f"An intermediate frequency of {carrier / 1e6:g} MHz puts GPS L1 at or beyond the edge of the"
            f" band, {low / 1e6:g} to {high / 1e6:g} MHz: check it and the sample rate."
        )
    return low, high


def phasors(turns: AnyArray) -> AnyArray:
    """Return ``exp(2jπ turns)`` as complex64."""
    angle = (2 * np.pi * (turns - np.rint(turns))).astype(np.float32)
    result = np.empty(angle.shape, np.complex64)
    result.real, result.imag = np.cos(angle), np.sin(angle)
    return result


def filtered(samples: AnyArray, weights: AnyArray) -> AnyArray:
    """Apply a weight to each FFT bin."""
    transform = plan(1, len(samples))
    transform.rows[0] = samples
    np.multiply(transform.run().conj(), weights / len(samples), out=transform.rows)
    return np.asarray(transform.run()[0].conj())  # the inverse FFT is the forward one, between conjugates


@cache
def code_lines(prn: int) -> AnyArray:
    """The Fourier series of a code of unit power, at ``LINES``."""
    chip = np.sinc(LINES / CODE_CHIPS) * np.exp(-1j * np.pi * LINES / CODE_CHIPS)
    return np.asarray(np.fft.fft(ca_code(prn))[LINES % CODE_CHIPS] * chip / CODE_CHIPS, np.complex64)
