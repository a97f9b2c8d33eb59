"""``je.psd`` beside SciPy's Welch, and batched NumPy with each FFT library."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyfftw
import scipy.fft
import scipy.signal
from timing import Row, versus, without_fftw

import jam_edge as je


def welch(raw: np.ndarray, bins: int = 1024) -> object:
    iq = raw.astype(np.float32).view(np.complex64)[:, 0]
    return scipy.signal.welch(iq, 1.0, nperseg=bins, noverlap=0, detrend=False, return_onesided=False)


def compare(job: str, samples: int, bins: int, targets: tuple[float | None, ...]) -> list[Row]:
    """Race against as many of the peers as there are targets."""
    raw = np.random.default_rng(0).integers(-8000, 8000, (samples, 2), dtype=np.int16)
    window = (scipy.signal.get_window("hann", bins) / 32768).astype(np.float32)
    planned = pyfftw.builders.fft(np.empty((samples // bins, bins), np.complex64), overwrite_input=True)
    pyfftw.forget_wisdom()  # or our plans would profit from the peer's measurements

    def batched(transform) -> object:
        spectra = transform(raw.astype(np.float32).view(np.complex64).reshape(-1, bins) * window)
        return np.fft.fftshift((spectra.real**2 + spectra.imag**2).mean(axis=0))

    calls = {
        "`scipy.signal.welch`": partial(welch, raw, bins),
        "NumPy with `scipy.fft`": partial(batched, partial(scipy.fft.fft, overwrite_x=True)),
        "NumPy with pyFFTW": partial(batched, planned),
    }
    peers = dict(zip(calls, zip(calls.values(), targets, strict=False), strict=False))
    return versus(job, f"{samples:,} int16, {bins:,} bins", lambda: je.psd(raw, 1.0, bins), peers)


def speed(folder: Path) -> Iterator[Row]:
    yield from compare("`psd`", 32768, 1024, (10, 2, None))
    for size in (4096, 256), (2**22, 4096):
        yield from compare("`psd`", *size, (None, None, None))
    with without_fftw():
        yield from compare("`psd`, no FFTW", 32768, 1024, (8, 1.5))
