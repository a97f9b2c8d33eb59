"""Random members of the seven families, as they leave a receiver's filter.

Ranges are as wide as a block allows: what defines a family (a sideband, a second pulse, the extent of a
sweep) is kept resolved and above the noise, since otherwise the block belongs to two families at once.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy.fft
from numpy.random import Generator

from jam_edge.samples import ComplexArray, FloatArray
from jam_edge.signals import formulas
from jam_edge.signals.receiver import Receiver

from .receivers import log_uniform, sometimes


@dataclass(frozen=True)
class Setting:
    """What an interferer is drawn for. ``jnr`` is the power ratio that survives the converter."""

    n: int
    jnr: float
    real: bool
    receiver: Receiver
    rng: Generator

    @property
    def band(self) -> float:
        """The width that the receiver passes."""
        return min(self.receiver.passband, 1.0)

    def centre(self, width: float = 0.0) -> float:
        """A carrier that keeps ``width`` inside the passband. Wide signals often sit at its middle."""
        room = max(0.96 * self.band - width, 0) / 2
        offset = self.rng.uniform(-room, room)
        return self.receiver.filter_centre + offset * (sometimes(self.rng, 0.25, 0.02, 1) if width else 1)

    def carrier(self, width: float = 0.0) -> float:
        """The same for a line, which must not be mistaken for DC. Some lie exactly on a bin."""
        frequency = self.centre(width)
        frequency = sometimes(self.rng, 0.15, round(frequency * 1024) / 1024, frequency)
        return frequency if abs(frequency) > 8 / self.n else 8 / self.n


def _cw(s: Setting) -> ComplexArray:
    n, rng = s.n, s.rng
    frequency = s.carrier()
    if s.jnr > 1:
        frequency = sometimes(rng, 0.05, rng.choice([-1, 1]) * log_uniform(rng, 3 / n, 0.01), frequency)
        frequency = sometimes(rng, 0.05, rng.choice([-1, 1]) * rng.uniform(0.4, 0.499), frequency)
    times = np.arange(n)
    cycles = frequency * times + rng.random() + sometimes(rng, 0.2, rng.uniform(-1, 1)) * (times / n) ** 2
    if rng.random() < 0.1:  # a synthesizer's reference spurs, which modulate only the phase
        cycles += log_uniform(rng, 0.0005, 0.02) * formulas.cw(n, rng, log_uniform(rng, 8 / n, 0.11)).real
    return formulas.phasor(cycles)


def _am(s: Setting) -> ComplexArray:
    rate = log_uniform(s.rng, 6 / s.n, 0.3 * s.band)
    rate = sometimes(s.rng, 0.4, log_uniform(s.rng, max(0.005, 6 / s.n), 0.3 * s.band), rate)
    shallowest = min(max(2 * np.sqrt(0.0016 * (32768 / s.n) ** 0.75 / s.jnr), 0.02), 0.7)
    if s.receiver.bits <= 4 or s.receiver.compression > 0.05:
        shallowest = max(shallowest, 0.3)
    depth = sometimes(s.rng, 0.4, log_uniform(s.rng, shallowest, 1), s.rng.uniform(max(shallowest, 0.2), 1))
    return formulas.am(s.n, s.rng, s.carrier(2 * rate), rate, depth)


def _noise_am(s: Setting) -> ComplexArray:
    widest = min(0.5 * s.band, s.n * (0.3 * s.jnr / 7) ** 2)
    width = log_uniform(s.rng, max(40 / s.n, 0.002), max(widest, 40 / s.n))
    shallowest = min(max(np.sqrt(7 * np.sqrt(width / s.n) / s.jnr), 0.03), 0.6)
    if s.receiver.bits <= 4:
        shallowest = max(shallowest, 0.3)
    shallowest = max(shallowest, min(2 * s.receiver.phase_noise, 0.2))
    depth = sometimes(s.rng, 0.5, log_uniform(s.rng, shallowest, 0.7), s.rng.uniform(max(shallowest, 0.2), 1))
    if s.rng.random() < 0.7:
        return formulas.noise_am(s.n, s.rng, s.carrier(width), width, depth)
    noise = formulas.unit_power(_soft_noise(s, 0.0, width).real)
    return formulas.cw(s.n, s.rng, s.carrier(width)) * (1 + np.float32(depth) * noise)


def _soft_noise(s: Setting, centre: float, width: float, lowest_order: float = 2) -> ComplexArray:
    """Noise through a Butterworth filter."""
    offset = ((np.fft.fftfreq(s.n) - centre + 0.5) % 1 - 0.5).astype(np.float32)
    ratio = np.minimum(np.abs(offset) * np.float32(2 / width), 30)
    gain = (1 + ratio ** np.float32(2 * log_uniform(s.rng, lowest_order, 12))) ** np.float32(-0.5)
    return np.asarray(scipy.fft.ifft(formulas.white_noise(s.n, s.rng) * gain))


def _band_noise(s: Setting) -> ComplexArray:
    soft = s.rng.random() < 0.45
    height = (1.1 if soft else 0.55) * (32768 / s.n) ** 0.3  # its least density, over the noise's
    widest = s.band * min(0.3 if s.real else 0.5 if soft else 0.65, s.jnr / height)
    width = log_uniform(s.rng, max(sometimes(s.rng, 0.3, 0.001, 0.03), 30 / s.n), widest)
    centre = s.centre(width)
    if width > (0.24 if soft else 0.42) and abs(centre) < 0.05 and (soft or s.jnr > 1.5):
        centre = np.copysign(0.05 + abs(centre), centre)  # at the centre, it is the receiver's own filter
    if soft:
        return _soft_noise(s, centre, width, 2 if s.jnr > 6 * width and width < 0.2 else 4)
    return formulas.band_noise(s.n, s.rng, centre, width)


def _multitone(s: Setting) -> ComplexArray:
    rng = s.rng
    most = int(np.clip(s.jnr / 0.014 * (s.n / 32768) ** 0.25, 2, sometimes(rng, 0.12, 16, 6)))
    count = int(rng.integers(2, most + 1))
    gap = 5 / s.n
    span = log_uniform(rng, max(sometimes(rng, 0.25, 0, 0.02), 2 * count * gap), 0.9 * s.band)
    if rng.random() < 0.3:
        offsets = np.linspace(0, span, count)
    else:
        offsets = np.sort(rng.uniform(0, max(span - count * gap, 0), count)) + gap * np.arange(count)
    frequencies = s.centre(span) - span / 2 + offsets
    frequencies[np.abs(frequencies) < 4 / s.n] = 8 / s.n
    spread_db = sometimes(rng, 0.45, rng.uniform(0, np.clip(10 * np.log10(s.jnr / count) + 13, 3.5, 13)))
    return formulas.multitone(
        s.n, rng, frequencies.tolist(), (10 ** (rng.uniform(0, spread_db, count) / 20)).tolist()
    )


def _pulsed_noise(s: Setting) -> ComplexArray:
    rng = s.rng
    period = log_uniform(rng, sometimes(rng, 0.3, 40, s.n / 40), sometimes(rng, 0.1, 1.0, 0.6) * s.n)
    duty = sometimes(rng, 0.6, rng.uniform(0.1, 0.6), log_uniform(rng, 0.02, 0.7))
    duty = min(max(duty, 12 / period), 0.7 if s.jnr > 0.9 else 0.4)
    narrowest = max(6 / (duty * period), 0.004)
    width = sometimes(rng, 0.2, 1.0, log_uniform(rng, narrowest, 1))
    return formulas.pulsed_noise(s.n, rng, s.centre(width), width, period, duty)


def _chirp(s: Setting) -> ComplexArray:
    n, rng = s.n, s.rng
    shape = str(rng.choice(formulas.SWEEP_SHAPES, p=[0.65, 0.25, 0.1]))
    direction = sometimes(rng, 0.3, -1, 1)
    if rng.random() < 0.3:
        period = log_uniform(rng, 16, n)
        width = log_uniform(rng, s.band, min(max(period / 6, 1), 25))
        centre = rng.uniform(-0.5, 0.5) * (width - 0.5 * s.band) * sometimes(rng, 0.4, 0.1, 1)
    else:
        period = log_uniform(rng, 8, sometimes(rng, 0.25, 8, 1) * n)
        narrowest = max((6 if shape == "sawtooth" else 10) / period, 24 / n * max(period / n, 1) ** 2)
        width = sometimes(rng, 0.2, rng.uniform(0.6, 1.1) * s.band, log_uniform(rng, narrowest, s.band))
        width = max(width, min(narrowest, 1))
        centre = s.centre(width)
    if abs(centre) + width / 2 < 0.5 and rng.random() < 0.4:
        return s.receiver.filter(formulas.chirp(n, rng, centre, direction * width, period, shape))
    # A fast sweep rings in the filter, so it is oversampled. A slow one follows the filter's curve.
    factor = int(2 * abs(centre) + width + 1)
    if not (1 < factor <= 6 and period < 60 * width and rng.random() < 0.6):
        factor = 1
    frequency, jumps = _analogue_sweep(n * factor, rng, period * factor, shape)
    frequency = centre + direction * width * frequency
    signal = formulas.phasor(np.cumsum(frequency / factor) + jumps)
    signal *= 1 + np.float32(sometimes(rng, 0.5, rng.uniform(-0.6, 0.6)) / width) * (
        frequency - centre
    ).astype(np.float32)
    if factor > 1:
        spectrum = scipy.fft.fft(signal)
        return s.receiver.filter(
            scipy.fft.ifft(np.concatenate([spectrum[: (n + 1) // 2], spectrum[-(n // 2) :]]))
        )
    grid = np.linspace(-1.5, 1.5, 601)
    alias_filter = (1 + np.abs(grid / 0.52) ** log_uniform(rng, 8, 80)) ** -0.5
    gain = np.interp(frequency, grid, s.receiver.response(grid) * alias_filter, left=0, right=0)
    return np.asarray(signal * gain.astype(np.float32))


def _analogue_sweep(n: int, rng: Generator, period: float, shape: str) -> tuple[FloatArray, FloatArray]:
    """A cheap oscillator's frequency, within about ±0.5, and the cycles that it jumps at each restart."""
    starts = np.arange(-1, n / period + 3)
    jitter = sometimes(rng, 0.5, log_uniform(rng, 1e-4, 0.02))
    knots = period * (starts - rng.random() + np.cumsum(rng.normal(0, jitter, len(starts))))
    turns = np.interp(np.arange(n), knots, starts) if jitter else np.arange(n) / period + rng.random()
    frequency = formulas.sweep(turns, 1.0, shape)[0]
    if shape == "sawtooth" and rng.random() < 0.4:  # the flyback takes time
        flyback = rng.uniform(0.01, 0.25)
        frequency = np.minimum((frequency + 0.5) / (1 - flyback), (0.5 - frequency) / flyback) - 0.5
    frequency = frequency + sometimes(rng, 0.5, rng.uniform(-0.6, 0.6)) * (frequency**2 - 0.25)
    if rng.random() < 0.1:  # a second, slower sweep
        frequency += rng.uniform(0.05, 0.3) * formulas.sweep(turns, rng.uniform(3, 30), "triangle")[0]
    return frequency, np.floor(turns) * sometimes(rng, 0.3, rng.random())


def filtered(draw: Callable[[Setting], ComplexArray]) -> Callable[[Setting], ComplexArray]:
    """Pass what ``draw`` makes through the receiver's filter."""
    return lambda s: s.receiver.filter(np.asarray(draw(s), np.complex64))


FAMILIES: dict[str, Callable[[Setting], ComplexArray]] = {
    "cw": _cw,
    "am": filtered(_am),
    "noise_am": filtered(_noise_am),
    "band_noise": filtered(_band_noise),
    "multitone": _multitone,
    "chirp": _chirp,
    "pulsed_noise": filtered(_pulsed_noise),
}
