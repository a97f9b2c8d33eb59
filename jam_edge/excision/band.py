"""Where the satellites lie in the sampled band, and what a filter is expected to do for them."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol

import numpy as np

from ..samples import AnyArray
from ..signals.gps import CHIP_RATE

_ELSEWHERE = 0.2  # the share of the signal taken to lie anywhere: other systems, or another IF


class Filter(Protocol):
    """A way to clean a segment, with its SNR after correlation, for a signal of unit power."""

    @property
    def snr(self) -> float: ...

    @property
    def gain_db(self) -> float:
        """How much better that is than without the filter."""

    @property
    def floor(self) -> float:
        """The power under which later filters must not look for the noise: it would be this one's holes."""

    def apply(self, values: AnyArray) -> AnyArray:
        """Return the cleaned samples. I and Q are interleaved."""


@dataclass(frozen=True)
class Band:
    """The carrier is taken to be at 0 Hz in IQ samples, and at a quarter of the rate in real ones."""

    sample_rate: float
    real: bool

    @property
    def longest_frame(self) -> int:
        """Bins about 2.5 kHz wide: fine enough for a tone, and too coarse to resolve a satellite's lines."""
        return 1 << min(max(round(math.log2(self.sample_rate / 2.5e3)), 10), 15)


@lru_cache(maxsize=128)
def near_carrier(band: Band, size: int, reach: float = CHIP_RATE) -> AnyArray:
    """Which FFT bins lie within ``reach`` Hz of the carrier."""
    return _offsets(band, size) <= reach


@lru_cache(maxsize=64)
def signal_shares(band: Band, size: int) -> AnyArray:
    """The share of the signal's power in each FFT bin."""
    lobe = np.sinc(_offsets(band, size) / CHIP_RATE) ** 2
    return np.asarray((1 - _ELSEWHERE) * lobe / lobe.sum() + _ELSEWHERE / size)


def _offsets(band: Band, size: int) -> AnyArray:
    return np.asarray(np.abs(np.abs(np.fft.fftfreq(size)) - band.real / 4) * band.sample_rate)
