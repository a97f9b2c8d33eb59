"""A plain GPS search in batched NumPy, which shares only the codes with ``je.acquire_gps``."""

from collections.abc import Iterable

import numpy as np
import scipy.fft

from jam_edge.signals.gps import ca_signal


def plain_cn0(
    iq: np.ndarray, sample_rate: float, prns: Iterable[int], max_doppler: float = 10e3, step: float = 250
) -> np.ndarray:
    """Each PRN's ``10 log10(1000 (peak / mean − 1))``, over a search of up to 20 × 1 ms."""
    size = round(sample_rate / 1000)
    blocks = iq[: min(20, len(iq) // size) * size].astype(np.complex64).reshape(-1, size)
    codes = [scipy.fft.fft(ca_signal(prn, sample_rate, size)).conj() for prn in prns]
    dopplers = np.arange(-max_doppler, max_doppler + 1, step)
    peaks, means = np.zeros((2, len(codes)))
    for doppler in dopplers:
        carrier = np.exp(-2j * np.pi * doppler * np.arange(size) / sample_rate).astype(np.complex64)
        spectra = scipy.fft.fft(blocks * carrier)
        for i, code in enumerate(codes):
            correlations = scipy.fft.ifft(spectra * code, overwrite_x=True)
            power = (correlations.real**2 + correlations.imag**2).sum(axis=0)
            peaks[i], means[i] = max(peaks[i], power.max()), means[i] + power.mean() / len(dopplers)
    return 10 * np.log10(1000 * (peaks / means - 1))
