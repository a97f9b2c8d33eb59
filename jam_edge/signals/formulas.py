"""The seven interference families, written once for the DAC, the simulator and training.

Frequencies are in cycles per sample and times in samples. Phases are random, and power is arbitrary.
A result loops without a seam when each frequency and repetition rate is a multiple of ``1 / n``.
"""

from collections.abc import Sequence

import numpy as np
import scipy.fft
from numpy.random import Generator

from ..samples import AnyArray, ComplexArray, FloatArray

SWEEP_SHAPES = ("sawtooth", "triangle", "sine")


def phasor(cycles: FloatArray) -> ComplexArray:
    """Return ``exp(2jπ · cycles)`` as complex64, without losing precision to whole cycles."""
    angle = (2 * np.pi * (cycles - np.rint(cycles))).astype(np.float32)
    result = np.empty(angle.shape, np.complex64)
    result.real, result.imag = np.cos(angle), np.sin(angle)
    return result


def white_noise(n: int, rng: Generator) -> ComplexArray:
    """Complex Gaussian noise of unit power."""
    return (rng.standard_normal(2 * n, np.float32) * np.float32(0.5**0.5)).view(np.complex64)


def mean_power(signal: AnyArray) -> float:
    """Return the mean of ``|signal|²``."""
    return float(np.vdot(signal, signal).real) / signal.size


def unit_power(signal: AnyArray) -> AnyArray:
    """Scale to a mean power of 1."""
    return signal * np.float32(max(mean_power(signal), 1e-30) ** -0.5)


def cw(n: int, rng: Generator, frequency: float) -> ComplexArray:
    """A continuous wave."""
    return phasor(frequency * np.arange(n) + rng.random())


def am(n: int, rng: Generator, frequency: float, modulation_frequency: float, depth: float) -> ComplexArray:
    """A carrier times ``1 + depth · cos``. Each sideband is ``depth / 2`` of the carrier's amplitude."""
    return cw(n, rng, frequency) * (1 + np.float32(depth) * cw(n, rng, modulation_frequency).real)


def band_noise(n: int, rng: Generator, frequency: float, bandwidth: float) -> ComplexArray:
    """Gaussian noise of unit power, flat over ``bandwidth``."""
    width = min(max(round(bandwidth * n), 1), n)
    spectrum = np.zeros(n, np.complex64)
    spectrum[(np.arange(width) + round(frequency * n - (width - 1) / 2)) % n] = white_noise(width, rng)
    return unit_power(scipy.fft.ifft(spectrum))


def noise_am(n: int, rng: Generator, frequency: float, bandwidth: float, depth: float) -> ComplexArray:
    """A carrier times ``1 + u``, where ``u`` is real noise with an RMS of ``depth``."""
    noise = unit_power(band_noise(n, rng, 0.0, bandwidth).real)
    return cw(n, rng, frequency) * (1 + np.float32(depth) * noise)


def multitone(
    n: int, rng: Generator, frequencies: Sequence[float], amplitudes: Sequence[float] | None = None
) -> ComplexArray:
    """A sum of tones, equal unless ``amplitudes`` are given."""
    total = np.zeros(n, np.complex64)
    for index, frequency in enumerate(frequencies):
        total += np.float32(1 if amplitudes is None else amplitudes[index]) * cw(n, rng, frequency)
    return total


def sweep(times: FloatArray, period: float, shape: str) -> tuple[FloatArray, FloatArray]:
    """Return a sweep's frequency, within ±0.5, and its integral over time, which has the same period."""
    u = times / period
    u -= np.floor(u)
    if shape == "sawtooth":
        return u - 0.5, period * (u * u - u) / 2
    if shape == "triangle":
        v = u - 0.5
        return 0.5 - 2 * np.abs(v), period * v * (0.5 - np.abs(v))
    turn = phasor(u)
    return turn.real / 2, turn.imag.astype(float) * (period / (4 * np.pi))


def chirp(
    n: int, rng: Generator, frequency: float, bandwidth: float, period: float, shape: str = "sawtooth"
) -> ComplexArray:
    """A tone that sweeps up over ``bandwidth`` (down, if that is negative) once in each period."""
    times = np.arange(n) + rng.random() * period
    return phasor(frequency * times + bandwidth * sweep(times, period, shape)[1] + rng.random())


def pulses(n: int, rng: Generator, period: float, duty_cycle: float) -> AnyArray:
    """True during each pulse of a periodic train."""
    u = np.arange(n) / period + rng.random()
    return np.asarray(u - np.floor(u) < duty_cycle)


def pulsed_noise(
    n: int, rng: Generator, frequency: float, bandwidth: float, period: float, duty_cycle: float
) -> ComplexArray:
    """Band noise, switched on for ``duty_cycle`` of each period."""
    return np.asarray(band_noise(n, rng, frequency, bandwidth) * pulses(n, rng, period, duty_cycle))
