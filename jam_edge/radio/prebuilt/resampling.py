"""The mixing and resampling that these overlays leave to software. Amplitudes are in converter counts."""

from functools import cache

import numpy as np
import scipy.fft

from ...samples import AnyArray

FILTER_SPAN = 64  # output samples, which is what the filter costs each capture
_CUTOFF = 0.46  # of the output rate: flat to 0.42, and 80 dB down from 0.5
_KAISER_BETA = 8.0


def down_convert(samples: AnyArray, factor: int, carrier: float = 0.0) -> AnyArray:
    """Return the band around ``carrier`` cycles a sample, at 1/``factor`` of the rate, as int16 I and Q.

    A real tone and a complex one of the same amplitude give the same output. The filter is applied by FFT,
    and the outputs that would join the capture's end to its start are dropped.
    """
    count = samples.shape[-1] // factor
    samples = samples[..., : count * factor]
    if np.iscomplexobj(samples):
        spectrum = scipy.fft.fft(samples)
    else:
        spectrum = 2 * scipy.fft.rfft(samples.astype(np.float32))
    band = spectrum[..., round(carrier * count * factor) + _bins(count)] * _response(count, factor)
    narrow = scipy.fft.ifft(band)[..., FILTER_SPAN:]
    return to_counts(np.stack([narrow.real, narrow.imag], axis=-1))


def up_convert(loop: AnyArray, factor: int, carrier: float) -> AnyArray:
    """Return the real loop that carries a complex one at ``carrier`` cycles a sample, without a seam."""
    count = len(loop)
    spectrum = np.zeros(count * factor // 2 + 1, np.complex128)
    spectrum[round(carrier * count * factor) + _bins(count)] = scipy.fft.fft(loop) * factor / 2
    return np.asarray(scipy.fft.irfft(spectrum))


def to_counts(values: AnyArray) -> AnyArray:
    """Round to int16, saturating as a converter does."""
    return np.asarray(np.clip(np.rint(values), -32768, 32767), np.int16)


def _bins(count: int) -> AnyArray:
    return np.fft.ifftshift(np.arange(count) - count // 2)


@cache
def _response(count: int, factor: int) -> AnyArray:
    times = np.linspace(-FILTER_SPAN / 2, FILTER_SPAN / 2, FILTER_SPAN * factor + 1)
    taps = np.sinc(2 * _CUTOFF * times) * np.kaiser(len(times), _KAISER_BETA)
    return np.asarray(scipy.fft.fft(taps / taps.sum() / factor, count * factor)[_bins(count)], np.complex64)
