"""``je.psd`` beside SciPy's Welch and batched NumPy, on one thread. ``--no-fftw`` ignores the extra."""

import sys

import numpy as np
import scipy.fft
import scipy.signal
from timing import race

import jam_edge as je
from jam_edge.dsp import fft


def compare(samples: int, bins: int) -> None:
    raw = np.random.default_rng(0).integers(-8000, 8000, (samples, 2), dtype=np.int16)
    window = (scipy.signal.get_window("hann", bins) / 32768).astype(np.float32)

    def welch() -> object:
        iq = raw.astype(np.float32).view(np.complex64)[:, 0]
        return scipy.signal.welch(iq, 1.0, nperseg=bins, noverlap=0, detrend=False, return_onesided=False)

    def batched() -> object:
        frames = raw.astype(np.float32).view(np.complex64).reshape(-1, bins) * window
        spectra = scipy.fft.fft(frames, overwrite_x=True)
        return np.fft.fftshift((spectra.real**2 + spectra.imag**2).mean(axis=0))

    ours, *peers = race(lambda: je.psd(raw, 1.0, bins), welch, batched)
    print(
        f"{samples:>9,} samples, {bins:>4} bins: {ours * 1e6:8.1f} µs, "
        f"{peers[0] / ours:4.1f}× scipy.signal.welch, {peers[1] / ours:3.1f}× batched NumPy"
    )


if __name__ == "__main__":
    fft.USES_FFTW &= "--no-fftw" not in sys.argv
    print("FFT:", "FFTW" if fft.USES_FFTW else "SciPy")
    for size in (32768, 1024), (4096, 256), (2**22, 4096):
        compare(*size)
