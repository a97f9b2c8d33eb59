"""Welch spectra, straight from the converter's integers."""

import math
from collections.abc import Iterator
from functools import lru_cache
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from ..errors import JamEdgeError
from ..samples import NOT_FINITE, AnyArray, FloatArray, as_channels, check_rate, has_channel_axis, interleaved
from .fft import plan
from .jit import kernel

_BATCH = 32768  # samples transformed at once: few enough to stay in cache


def psd(
    iq: ArrayLike, sample_rate: float, bins: int = 1024, overlap: float = 0.0
) -> tuple[FloatArray, FloatArray]:
    """Return ascending frequencies in Hz, and the two-sided power density per Hz of each channel.

    Equal to ``scipy.signal.welch`` with a Hann window and no detrending. ``overlap`` is a fraction.
    """
    rate = check_rate(sample_rate)
    channels = as_channels(iq)
    _check(channels.shape[1], bins, overlap)
    hop = bins - int(overlap * bins)
    scale = 1 / (rate * _window_power(bins) * ((channels.shape[1] - bins) // hop + 1))
    density = np.zeros((len(channels), bins))
    for channel, total in zip(channels, density, strict=True):
        for spectra in _transforms(channel, bins, hop):
            if not math.isfinite(_add_power(spectra, scale, total)):
                raise JamEdgeError(NOT_FINITE)
    return _frequencies(bins) * rate, density if has_channel_axis(np.asarray(iq)) else density[0]


def spectrogram(
    iq: ArrayLike, sample_rate: float, bins: int = 256
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return times in seconds, frequencies in Hz and ``density[time, frequency]`` of the first channel."""
    rate = check_rate(sample_rate)
    channel = as_channels(iq)[0]
    _check(len(channel), bins, 0.0)
    power = np.concatenate([np.abs(spectra) ** 2 for spectra in _transforms(channel, bins, bins)])
    if not np.isfinite(power).all():
        raise JamEdgeError(NOT_FINITE)
    density = np.fft.fftshift(power, axes=1).astype(float) / (rate * _window_power(bins))
    return (np.arange(len(power)) + 0.5) * bins / rate, _frequencies(bins) * rate, density


@lru_cache(maxsize=32)
def hann_pairs(bins: int, scale: float = 1.0, dtype: str = "float32") -> AnyArray:
    """The periodic Hann window, with each value twice: once for I and once for Q."""
    return np.repeat(scale * np.sin(np.pi * np.arange(bins) / bins) ** 2, 2).astype(dtype)


@kernel
def _window_frames(values: AnyArray, window: AnyArray, hop: int, frames: AnyArray) -> None:
    """Fill each row of complex ``frames`` with windowed interleaved ``values``, ``hop`` samples apart."""
    for row in range(len(frames)):
        source = values[2 * row * hop : 2 * row * hop + len(window)]
        target = frames[row].view(window.dtype)
        for i in range(len(window)):
            target[i] = source[i] * window[i]


@kernel
def _add_power(spectra: AnyArray, scale: float, total: FloatArray) -> float:
    """Add each bin's scaled power to ``total``, with frequencies ascending, and return its sum."""
    rows, bins = spectra.shape
    dtype = spectra.real.dtype
    squares = np.zeros(2 * bins, dtype)
    for row in range(rows):
        values = spectra[row].view(dtype)
        for i in range(2 * bins):
            squares[i] += values[i] * values[i]
    negative = bins // 2
    for i in range(negative):
        total[i] += scale * (squares[2 * (bins - negative + i)] + squares[2 * (bins - negative + i) + 1])
    for i in range(bins - negative):
        total[negative + i] += scale * (squares[2 * i] + squares[2 * i + 1])
    return total.sum()  # type: ignore[no-any-return]


def _transforms(channel: AnyArray, bins: int, hop: int) -> Iterator[AnyArray]:
    """Yield the FFTs of the windowed frames in batches, in double precision if the samples are."""
    frames = (len(channel) - bins) // hop + 1
    step = max(_BATCH // bins, 1)
    double = channel.dtype.char in "dD"
    for first in range(0, frames, step):
        rows = min(step, frames - first)
        piece = channel[first * hop : (first + rows - 1) * hop + bins]
        if double:
            values, window = (
                np.ascontiguousarray(piece, complex).view(float),
                hann_pairs(bins, 1.0, "float64"),
            )
        else:
            values, scale = interleaved(piece)
            window = hann_pairs(bins, scale)
        fft = plan(rows, bins, "complex128" if double else "complex64")
        _window_frames(values, window, hop, fft.rows)
        yield fft.run()


@lru_cache(maxsize=32)
def _frequencies(bins: int) -> FloatArray:
    return np.fft.fftshift(np.fft.fftfreq(bins))


def _window_power(bins: int) -> float:
    """The sum of the squares of a Hann window."""
    return 3 * bins / 8


def _check(length: int, bins: int, overlap: float) -> None:
    if not isinstance(bins, int | Integral) or bins < 4:
        raise JamEdgeError(f"bins must be a whole number from 4 up, not {bins!r}.")
    if not 0 <= overlap < 1:
        raise JamEdgeError(f"overlap is a fraction from 0 up to 1, not {overlap!r}.")
    if length < bins:
        raise JamEdgeError(
            f"{length:,} samples are too few for {bins:,} bins: pass more samples or fewer bins."
        )
