"""What the self-test measures in one capture of one input."""

from dataclasses import dataclass

import numpy as np
import scipy.fft
from scipy.signal import get_window

from ..samples import AnyArray, to_float

_LOBE = 5  # bins on each side of a line
_STANDS_OUT = 10 ** (15 / 10)  # over the median bin, which noise alone never reaches
_CLIPS = 32700
_TINY = 1e-30


@dataclass(frozen=True)
class Line:
    """A spectral line: Hz from the centre, and dB over the noise power."""

    frequency: float
    db: float


class Reading:
    """The spectrum of int16 ``(n, 2)``, scaled so that a full-scale tone has a power of 1."""

    def __init__(self, port: str, raw: AnyArray, sample_rate: float, center_frequency: float) -> None:
        self.port, self.center_frequency = port, center_frequency
        self.resolution = sample_rate / len(raw)
        self.is_constant = bool((raw == raw[0]).all())
        peak = np.abs(raw.astype(np.int32)).max()
        self.clips, self.peak_dbfs = bool(peak >= _CLIPS), _db((peak / 32768) ** 2)
        iq, window = to_float(raw), get_window("blackmanharris", len(raw))
        self.power_dbfs = _db(np.mean(np.abs(iq) ** 2))
        self._spectrum = scipy.fft.fft((iq - iq.mean()) * window) / window.sum()
        self._power = np.abs(self._spectrum) ** 2 + _TINY
        self._frequencies = scipy.fft.fftfreq(len(raw), 1 / sample_rate)
        self._floor = float(np.median(self._power))
        self.noise_dbfs = _db(self._floor / np.log(2) * window.sum() ** 2 / (window**2).sum())

    def strongest_line(self, besides: float = 0.0) -> Line | None:
        """The strongest line away from 0 Hz and from ``besides``, if any stands out of the noise."""
        apart = np.minimum(np.abs(self._frequencies), np.abs(self._frequencies - besides))
        peak = int(np.argmax(self._power * (apart > _LOBE * self.resolution)))
        return self._line(peak) if self._power[peak] > _STANDS_OUT * self._floor else None

    def phasor(self, frequency: float) -> complex:
        """The amplitude and phase in the bin nearest to ``frequency``."""
        return complex(self._spectrum[round(frequency / self.resolution)])

    def added(self, quiet: "Reading") -> Line | None:
        """The strongest line that ``quiet`` does not have."""
        new = self._power > _STANDS_OUT * np.maximum(quiet._power, self._floor)
        return self._line(int(np.argmax(self._power * new))) if new.any() else None

    def _line(self, peak: int) -> Line:
        left, top, right = np.log(self._power.take([peak - 1, peak, peak + 1], mode="wrap"))
        shift = (right - left) / (2 * (2 * top - left - right)) if top > max(left, right) else 0.0
        return Line(
            self._frequencies[peak] + shift * self.resolution, _db(self._power[peak]) - self.noise_dbfs
        )


@dataclass(frozen=True)
class Tone:
    """A tone that was sent ``sent`` Hz from the centre, and the line that it added to one input."""

    sent: float
    reading: Reading
    line: Line

    @property
    def error(self) -> float:
        """How far it returned from where it was sent, in Hz."""
        return self.line.frequency - self.sent

    @property
    def dbfs(self) -> float:
        """Its level."""
        return self.line.db + self.reading.noise_dbfs

    @property
    def phasor(self) -> complex:
        """Its amplitude and phase."""
        return self.reading.phasor(self.sent)


def _db(power: float) -> float:
    return float(10 * np.log10(power + _TINY))
