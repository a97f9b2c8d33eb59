"""A copy of a satellite that was found, to measure it and to subtract it."""

import numpy as np
import scipy.fft

from ..samples import AnyArray
from ..signals.gps import CODE_PERIOD
from .baseband import LINES, PERIOD, RATE, Baseband, code_lines, filtered, phasors
from .search import vertex

_PIECE = PERIOD // 8  # samples over which a Doppler error does no harm


class Replica:
    """A satellite in a baseband. Each code period has its own amplitude, so data bits need not be known."""

    def __init__(self, baseband: Baseband, prn: int, doppler: float, delay: float) -> None:
        self.prn, self.doppler, self.delay = prn, doppler, delay
        self._baseband = baseband
        middles = np.arange(len(baseband.samples) // PERIOD) + 0.5
        advance = middles * (baseband.code_rate(doppler) - 1) - delay / PERIOD
        lines = code_lines(prn) * phasors(np.outer(advance, LINES))
        self._wave = scipy.fft.ifft(lines, norm="forward").reshape(-1)
        self._wave[baseband.length :] = 0
        self._shift(doppler)
        first = round(delay) % PERIOD
        self._starts = np.union1d([0], np.arange(first, baseband.length, PERIOD))
        self._lengths = np.diff(self._starts, append=baseband.length)
        self.signal = np.zeros_like(self._wave)  # the fitted satellite

    def tune(self, weighted: AnyArray, reach: float) -> None:
        """Move the Doppler by up to ``reach`` Hz, to where the periods differ only in sign."""
        starts = np.union1d(self._starts, np.arange(0, self._baseband.length, _PIECE))
        middles = (starts + np.diff(starts, append=self._baseband.length) / 2) / RATE
        pieces = np.add.reduceat(weighted * self._wave.conj(), starts)
        offsets = np.linspace(-reach, reach, 41 + 4 * len(self._starts))
        turned = pieces * phasors(np.outer(-offsets, middles))
        squares = np.add.reduceat(turned, np.searchsorted(starts, self._starts), axis=1) ** 2 / self._lengths
        offset = vertex(offsets, np.abs(squares.sum(1)) + np.abs(squares).sum(1))
        self.doppler += offset
        self._shift(offset)

    def fit(self, samples: AnyArray, weights: AnyArray) -> float:
        """Fit ``signal`` to ``samples``, and return its C/N0 in Hz against what is left."""
        length = self._baseband.length
        matched = filtered(self._wave, weights)
        gain = np.vdot(matched, self._wave).real / length
        amplitudes = np.add.reduceat(samples * matched.conj(), self._starts) / (gain * self._lengths)
        self.signal[:length] = self._wave[:length] * np.repeat(amplitudes.astype(np.complex64), self._lengths)

        # The noise is measured as the correlator sees it, and referred to the code's whole power.
        periods = np.reshape([filtered(samples - self.signal, weights), self._wave], (2, -1, PERIOD))
        rest, response = (np.abs(scipy.fft.fft(periods)) ** 2).sum(1, dtype=np.float64)
        noise = float(rest @ response) / (PERIOD * (length * gain) ** 2) + 1e-30
        energy = float(np.abs(amplitudes) ** 2 @ self._lengths) / noise - len(amplitudes)
        in_band = self._baseband.passband[LINES * (len(samples) // PERIOD)]
        share = float(np.abs(code_lines(self.prn)) ** 2 @ in_band)
        return max(energy, 1.0) / (share * length / PERIOD * CODE_PERIOD)

    def _shift(self, hertz: float) -> None:
        self._wave *= phasors(np.arange(len(self._wave)) * (hertz * self._baseband.stretch / RATE))
