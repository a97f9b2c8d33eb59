"""One channel of a real receiver, with its flaws."""

from dataclasses import dataclass

import numpy as np
import scipy.fft
from numpy.random import Generator

from ..samples import AnyArray, ComplexArray, FloatArray
from .formulas import cw, mean_power, phasor, unit_power, white_noise

_CURVE_POINTS = 1024


@dataclass(frozen=True)
class Receiver:
    """A receiver, flawless by default.

    Frequencies are in cycles per sample. Levels in dB are relative to all the noise in the band.
    """

    noise_dbfs: float = -40.0
    bits: int = 14
    passband: float = np.inf  # between the filter's 3 dB points
    filter_order: float = 6.0
    filter_centre: float = 0.0
    ripple_db: float = 0.0
    ripple_delay: float = 5.0  # samples
    tilt_db: float = 0.0  # from one band edge to the other
    dispersion: float = 0.0  # radians of phase curvature at the band edges
    late_noise_db: float = -60.0  # white noise that enters after the filter
    edge_noise_db: float = 0.0  # rise of the noise at the band edges, as in a sigma-delta converter
    edge_noise_power: float = 2.0  # it rises as this power of frequency
    hump_db: float = 0.0  # the satellites' sinc² spectrum, at its peak
    hump_frequency: float = 0.0
    hump_width: float = 0.2  # from its peak to its first null
    spurs: tuple[tuple[float, float], ...] = ()  # (frequency, dB)
    dc_db: float = -np.inf
    flicker_db: float = -np.inf  # 1/f noise around DC
    image_dbc: float = -np.inf
    phase_noise: float = 0.0  # radians RMS
    phase_noise_corner: float = 1e-3
    compression: float = 0.0  # loss of gain at full scale, as a fraction

    def response(self, frequency: FloatArray) -> FloatArray:
        """The filter's amplitude gain."""
        edge = np.abs(2 * (frequency - self.filter_centre) / self.passband)
        roll_off = 1 + np.minimum(edge, 50) ** (2 * self.filter_order)
        ripple = self.ripple_db * np.cos(2 * np.pi * self.ripple_delay * (frequency - 0.13))
        return np.asarray(10 ** ((ripple + self.tilt_db * np.clip(frequency, -1, 1)) / 20) / roll_off**0.5)

    def noise_density(self, frequency: FloatArray) -> FloatArray:
        """The noise's power density, up to a constant."""
        hump = (10 ** (self.hump_db / 10) - 1) * np.sinc(
            (frequency - self.hump_frequency) / self.hump_width
        ) ** 2
        edges = (10 ** (self.edge_noise_db / 10) - 1) * np.abs(2 * frequency) ** self.edge_noise_power
        return np.asarray(
            self.response(frequency) ** 2 * (1 + hump) + edges + 10 ** (self.late_noise_db / 10)
        )

    def filter(self, signal: ComplexArray) -> ComplexArray:
        """Apply the filter, as if the signal looped."""
        if self.passband == np.inf and not (self.ripple_db or self.tilt_db or self.dispersion):
            return signal
        gain = _on_fft_bins(self.response(_curve_frequencies()), len(signal))
        turn = phasor(_on_fft_bins(_curve_frequencies() ** 2 * (2 * self.dispersion / np.pi), len(signal)))
        return np.asarray(scipy.fft.ifft(scipy.fft.fft(signal) * gain * turn, overwrite_x=True))

    def noise(self, n: int, rng: Generator) -> ComplexArray:
        """Shaped noise of unit power."""
        density = self.noise_density(_curve_frequencies())
        spectrum = white_noise(n, rng) * _on_fft_bins(np.sqrt(density / density.mean()), n)
        return np.asarray(scipy.fft.ifft(spectrum, norm="ortho", overwrite_x=True))

    def front_end(self, filtered: ComplexArray, rng: Generator) -> ComplexArray:
        """Add the noise and the mixer's flaws to a signal that has passed the filter."""
        n = len(filtered)
        if self.phase_noise and mean_power(filtered):
            wander = unit_power(_low_pass_noise(n, rng, self.phase_noise_corner, 1.0).real)
            filtered = filtered * phasor(wander * np.float32(self.phase_noise / (2 * np.pi)))
        x = filtered + self.noise(n, rng)
        if self.image_dbc > -np.inf:
            x += np.complex64(_amplitude(self.image_dbc) * np.exp(1j * self.ripple_delay)) * x.conj()
        for frequency, level_db in self.spurs:
            x += _amplitude(level_db) * cw(n, rng, frequency)
        return np.asarray(x + self.offset(n, rng))

    def offset(self, n: int, rng: Generator) -> ComplexArray:
        """DC, and its drift."""
        offset = np.full(n, _amplitude(self.dc_db) * (0.8 - 0.6j), np.complex64)
        if self.flicker_db > -np.inf:
            offset += _amplitude(self.flicker_db) * _low_pass_noise(n, rng, 2e-5, 0.7)
        return offset

    def digitize(self, x: AnyArray) -> AnyArray:
        """Compress, clip and quantize to ±1. Up to 4 bits the levels straddle zero, as in GNSS front ends."""
        x = x * _amplitude(self.noise_dbfs)
        if self.compression:
            x /= np.sqrt(1 + np.float32((1 - self.compression) ** -2 - 1) * (x * x.conj()).real)
        steps = 2 ** (self.bits - 1)
        levels = np.ascontiguousarray(x).view(x.real.dtype) * steps
        if self.bits <= 4:
            levels = np.clip(np.floor(levels), -steps, steps - 1) + 0.5
        else:
            levels = np.clip(np.rint(levels), -steps, steps - 1)
        return np.asarray((levels / steps).view(x.dtype))

    def receive(self, signal: ComplexArray, rng: Generator) -> ComplexArray:
        """Return what the converter gives for ``signal``, scaled so that the noise has unit power."""
        return self.digitize(self.front_end(self.filter(np.asarray(signal, np.complex64)), rng))


def _amplitude(db: float) -> np.float32:
    return np.float32(10 ** (db / 20))


def _curve_frequencies() -> FloatArray:
    return np.linspace(-0.5, 0.5, _CURVE_POINTS + 1)


def _on_fft_bins(curve: FloatArray, n: int) -> FloatArray:
    return np.asarray(np.interp(np.fft.fftfreq(n), _curve_frequencies(), curve), np.float32)


def _low_pass_noise(n: int, rng: Generator, corner: float, slope: float) -> ComplexArray:
    """Noise of unit power whose amplitude falls as ``f ** -slope`` above the corner."""
    ratio = np.fft.fftfreq(n).astype(np.float32) / np.float32(corner)
    spectrum = white_noise(n, rng) * (1 + ratio * ratio) ** np.float32(-slope / 2)
    return unit_power(scipy.fft.ifft(spectrum, overwrite_x=True))
