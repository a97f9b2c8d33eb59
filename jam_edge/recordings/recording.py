"""Samples, with the rate and frequency that they were taken at."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ..drawable import Drawable
from ..errors import JamEdgeError
from ..samples import AnyArray, as_channels, check_rate, is_paired, to_float


class Recording(Drawable):
    """A capture or a file."""

    files: tuple[Path, ...] = ()  # where it was read from, so that no output replaces them
    epoch: str | None = None  # of a file: the start-up of the unsynchronized radio that captured it

    def __init__(self, raw: ArrayLike, sample_rate: float, center_frequency: float | None = None) -> None:
        self._by_channel = as_channels(raw)
        self._given = np.asarray(raw)
        self.sample_rate = check_rate(sample_rate)
        self.center_frequency = center_frequency

    def __repr__(self) -> str:
        return f"<Recording of {self.channels} × {self.samples:,} samples at {self.sample_rate:g} Hz>"

    @property
    def channels(self) -> int:
        """The number of channels."""
        return len(self._by_channel)

    @property
    def samples(self) -> int:
        """The number of samples in each channel."""
        return int(self._by_channel.shape[1])

    @property
    def duration(self) -> float:
        """The length in seconds."""
        return self.samples / self.sample_rate

    @property
    def is_complex(self) -> bool:
        """Whether the samples have both I and Q."""
        return self._given.dtype.kind == "c" or is_paired(self._given)

    @cached_property
    def raw(self) -> AnyArray:
        """The samples as stored, in the layout of ``jam_edge.samples``."""
        return self._given

    @cached_property
    def iq(self) -> AnyArray:
        """All samples as complex64, or float32 if real: ``(n,)`` for one channel, else ``(channels, n)``."""
        by_channel = as_channels(self.raw)
        return to_float(by_channel[0] if self.channels == 1 else by_channel)

    def section(self, start: int, stop: int, channel: int | None = None) -> AnyArray:
        """Stored samples from ``start`` up to ``stop``: of one channel, or of all with the channel first."""
        if channel is not None and not 0 <= channel < self.channels:
            raise JamEdgeError(f"There is no channel {channel}: choose from 0 to {self.channels - 1}.")
        section = self._load(max(start, 0), min(stop, self.samples))
        return section if channel is None else section[channel]

    def blocks(self, size: int, channel: int | None = None) -> Iterator[AnyArray]:
        """Successive sections of ``size`` samples; the last may be shorter. Memory use stays flat."""
        if size < 1:
            raise JamEdgeError(f"A block holds at least 1 sample, not {size}.")
        return (self.section(start, start + size, channel) for start in range(0, self.samples, size))

    def _load(self, start: int, stop: int) -> AnyArray:
        return self._by_channel[:, start:stop]


class Deferred(Recording):
    """A recording whose samples come from ``_load``, and only when they are asked for."""

    def __init__(
        self, first: AnyArray, samples: int, sample_rate: float, center_frequency: float | None = None
    ) -> None:
        """``first`` is a section of one sample, which gives the type and the channels."""
        outline = np.broadcast_to(first, (len(first), samples, *first.shape[2:]))
        super().__init__(outline, sample_rate, center_frequency)

    @cached_property
    def raw(self) -> AnyArray:
        """The samples as stored, in the layout of ``jam_edge.samples``."""
        whole = self._whole()
        return whole[0] if self.channels == 1 else whole

    def _whole(self) -> AnyArray:
        return self._load(0, self.samples)
