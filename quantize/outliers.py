"""Signals of none of the seven families. Some teach the network ``unknown``; the others only test it."""

from collections.abc import Callable

import numpy as np
import scipy.fft

from jam_edge.samples import AnyArray, ComplexArray
from jam_edge.signals import formulas

from .interferers import Setting, filtered
from .receivers import log_uniform, sometimes


def _hold(s: Setting, symbols: AnyArray, length: float) -> AnyArray:
    """Hold each symbol for ``length`` samples."""
    return np.asarray(symbols[(np.arange(s.n) / length + s.rng.random()).astype(int) % len(symbols)])


def _symbols(s: Setting, alphabet: AnyArray, length: float) -> AnyArray:
    return _hold(s, s.rng.choice(alphabet, int(s.n / length) + 2), length)


def _symbol_length(s: Setting, shortest: float = 2.0) -> float:
    length = log_uniform(s.rng, shortest / s.band, min(s.n / 60, 300))
    return sometimes(s.rng, 0.5, np.ceil(length), length)


def _on_carrier(s: Setting, baseband: AnyArray, width: float) -> ComplexArray:
    return np.asarray(baseband * formulas.cw(s.n, s.rng, s.carrier(width)))


def _linear(s: Setting, alphabet: AnyArray) -> ComplexArray:
    """Rectangular or root-raised-cosine symbols."""
    length = _symbol_length(s)
    if s.rng.random() < 0.55:
        return _on_carrier(s, _symbols(s, alphabet, length), 2 / length)
    count, roll_off = round(s.n / length), s.rng.uniform(0.2, 0.8)
    bins = np.rint(np.fft.fftfreq(s.n) * s.n).astype(int)
    shape = np.cos(np.pi / 2 * np.clip((np.abs(bins) / count - (1 - roll_off) / 2) / roll_off, 0, 1))
    spectrum = scipy.fft.fft(s.rng.choice(alphabet, count))[bins % count] * shape
    return _on_carrier(s, scipy.fft.ifft(spectrum.astype(np.complex64)), 2 / length)


def _grid(side: int) -> AnyArray:
    levels = np.arange(side) - (side - 1) / 2
    return np.ravel(levels[:, None] + 1j * levels)


def _psk(s: Setting) -> ComplexArray:
    order = s.rng.choice([2, 2, 4, 4, 8])
    return _linear(s, np.exp(2j * np.pi * np.arange(order) / order))


def _frequency_modulate(s: Setting, frequency: AnyArray, width: float) -> ComplexArray:
    return formulas.phasor(np.cumsum(frequency + s.carrier(width)))


def _fsk(s: Setting) -> ComplexArray:
    length, order = _symbol_length(s, 5), s.rng.choice([2, 2, 4, 8])
    spacing = min(log_uniform(s.rng, 0.6, 12) / length, 0.7 * s.band / order)
    frequency = _symbols(s, spacing * (np.arange(order) - (order - 1) / 2), length)
    return _frequency_modulate(s, frequency, spacing * order + 1 / length)


def _hopping(s: Setting) -> ComplexArray:
    dwell = log_uniform(s.rng, 24, s.n / 5)
    width = log_uniform(s.rng, max(8 / dwell, 0.02), 0.9 * s.band)
    channels = np.linspace(-width / 2, width / 2, s.rng.integers(6, 80))
    signal = _frequency_modulate(s, _symbols(s, channels, dwell), width)
    return np.asarray(
        signal * _symbols(s, np.exp(2j * np.pi * s.rng.random(s.rng.choice([1, 16]))), dwell * 8)
    )


def _pulsed_tone(s: Setting) -> ComplexArray:
    period = log_uniform(s.rng, 30, s.n / 3)
    if s.rng.random() < 0.4:
        return _on_carrier(s, _symbols(s, np.array([0, 1]), max(period / 10, 6)), 0.1)
    duty = max(log_uniform(s.rng, 0.02, 0.6), 8 / period)
    phases = _symbols(s, np.exp(2j * np.pi * s.rng.random(s.rng.choice([1, 16]))), period)
    return _on_carrier(s, formulas.pulses(s.n, s.rng, period, duty) * phases, 0.1)


def _noise_fm(s: Setting) -> ComplexArray:
    rate = log_uniform(s.rng, 40 / s.n, 0.05)
    deviation = min(rate * log_uniform(s.rng, 0.8, 15), 0.12 * s.band)
    noise = formulas.unit_power(formulas.band_noise(s.n, s.rng, 0, rate).real)
    return _frequency_modulate(s, deviation * noise.astype(float), 5 * deviation)


def _ofdm(s: Setting) -> ComplexArray:
    size = int(sometimes(s.rng, 0.6, 2 ** s.rng.integers(6, 9), log_uniform(s.rng, 48, 400)))
    size = min(size, s.n // 32)
    prefix = size // s.rng.choice([4, 4, 8])
    used = max(int(size * s.band * log_uniform(s.rng, 0.08, 0.8)), 6)
    carriers = np.zeros((s.n // size + 1, size), np.complex64)
    carriers[:, np.arange(used) - used // 2] = s.rng.choice(
        _grid(s.rng.choice([2, 4])), (len(carriers), used)
    )
    symbols = scipy.fft.ifft(carriers)
    return _on_carrier(s, np.hstack([symbols[:, -prefix:], symbols]).ravel()[: s.n], used / size)


def _impulses(s: Setting) -> ComplexArray:
    """Sparks at random times, each ringing briefly."""
    count = int(log_uniform(s.rng, 4, s.n / 100))
    sparks = np.zeros(s.n, np.complex64)
    sparks[s.rng.integers(0, s.n, count)] = formulas.white_noise(count, s.rng)
    decay = log_uniform(s.rng, 0.2, 8)
    return _on_carrier(s, np.convolve(sparks, np.exp(-np.arange(int(5 * decay) + 1) / decay), "same"), 0.1)


def _packets(s: Setting) -> ComplexArray:
    """Bursts of a data signal, of random lengths and at random times."""
    signal = (_psk, _fsk)[s.rng.integers(2)](s)
    gate = _symbols(s, np.array([0, 0, 1]), log_uniform(s.rng, s.n / 60, s.n / 5))
    return np.asarray(signal * gate) if gate.any() else signal


def _gmsk(s: Setting) -> ComplexArray:
    length = _symbol_length(s, 4)
    pulse = np.exp(-0.5 * (np.arange(-2 * length, 2 * length) / (0.44 * length)) ** 2)
    frequency = np.convolve(
        _symbols(s, np.array([-0.25, 0.25]) / length, length), pulse / pulse.sum(), "same"
    )
    return _frequency_modulate(s, frequency, 1.5 / length)


def _boc(s: Setting) -> ComplexArray:
    length = _symbol_length(s, 8)
    chips = np.outer(s.rng.choice([-1, 1], int(s.n / length) + 2), [1, -1]).ravel()
    return _on_carrier(s, _hold(s, chips, length / 2), 4 / length)


def _barker_radar(s: Setting) -> ComplexArray:
    code = np.array([1, 1, 1, 1, 1, -1, -1, 1, 1, -1, 1, -1, 1])
    frame = np.pad(code, (0, s.rng.integers(13, 130)))
    chip = log_uniform(s.rng, 3, s.n / 3 / len(frame))
    return _on_carrier(s, _hold(s, frame, chip), 2 / chip)


def _dme(s: Setting) -> ComplexArray:
    width = log_uniform(s.rng, 8, s.n / 150)
    starts = np.zeros(s.n)
    starts[s.rng.integers(0, s.n, max(int(s.n / width / s.rng.uniform(15, 60)), 3))] = 1
    pulse = np.exp(-2.77 * (np.arange(-2 * width, 2 * width) / width) ** 2)
    return _on_carrier(s, np.convolve(starts + np.roll(starts, round(3.4 * width)), pulse, "same"), 0.1)


def _pulse_position(s: Setting) -> ComplexArray:
    length = _symbol_length(s, 12)
    slots = np.eye(4)[s.rng.integers(0, 4, int(s.n / length) + 2)].ravel()
    return _on_carrier(s, _hold(s, slots, length / 4), 0.2)


def _apsk(s: Setting) -> ComplexArray:
    inner, outer = np.exp(2j * np.pi * (np.arange(4) + 0.5) / 4), np.exp(2j * np.pi * np.arange(12) / 12)
    return _linear(s, np.concatenate([inner, 2.7 * outer]))


TAUGHT: dict[str, Callable[[Setting], ComplexArray]] = {
    "psk": filtered(_psk),
    "qam": filtered(lambda s: _linear(s, _grid(s.rng.choice([4, 8])))),
    "fsk": filtered(_fsk),
    "hopping": filtered(_hopping),
    "pulsed_tone": filtered(_pulsed_tone),
    "noise_fm": filtered(_noise_fm),
    "ofdm": filtered(_ofdm),
    "impulses": filtered(_impulses),
    "packets": filtered(_packets),
}
HELD_OUT: dict[str, Callable[[Setting], ComplexArray]] = {
    "gmsk": filtered(_gmsk),
    "boc": filtered(_boc),
    "barker_radar": filtered(_barker_radar),
    "dme": filtered(_dme),
    "pulse_position": filtered(_pulse_position),
    "apsk": filtered(_apsk),
}
