"""Files of plain samples, with the channels interleaved."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..errors import JamEdgeError
from ..samples import AnyArray
from .formats import SampleFormat, check_plausible
from .recording import Deferred

MAX_CHANNELS = 64
_LOOKS, _LOOK = 5, 1024  # the places and the samples that show whether floats are floats


class RawFile(Deferred):
    """A recording left on disk. A cut-off last sample is dropped.

    ``runs`` gives the offset and size of each stretch of samples in turn, in bytes, where other things
    lie between them. ``packed`` says that 32-bit integers are stored without their lowest byte.
    """

    def __init__(
        self,
        path: Path,
        format: SampleFormat,
        sample_rate: float,
        center_frequency: float | None = None,
        *,
        channels: int = 1,
        header_bytes: int = 0,
        trailing_bytes: int = 0,
        runs: Sequence[int] = (),
        packed: bool = False,
        name: Path | None = None,
    ) -> None:
        self._name = name or path
        if not 1 <= channels <= MAX_CHANNELS:
            raise JamEdgeError(f"{self._name} claims {channels} channels: 1 to {MAX_CHANNELS} can be read.")
        self._path, self._packed = path.resolve(), packed
        self._frame = np.dtype((format.dtype.base, (channels, *format.dtype.shape)))
        self._frame_bytes = self._frame.itemsize * 3 // 4 if packed else self._frame.itemsize
        end = max(path.stat().st_size - trailing_bytes, 0)
        offsets, sizes = np.reshape(np.array(runs or (min(header_bytes, end), end), np.int64), (-1, 2)).T
        counts = np.maximum(np.minimum(sizes, end - offsets), 0) // self._frame_bytes
        self._offsets, self._starts = offsets, np.append(0, np.cumsum(counts))
        if not self._starts[-1]:
            raise JamEdgeError(f"{self._name} holds no samples.")
        super().__init__(self._load(0, 1), int(self._starts[-1]), sample_rate, center_frequency)
        self.files = (self._name,)
        if format.component.kind == "f":
            step = max((self.samples - _LOOK) // (_LOOKS - 1), _LOOK)
            looks = [self.section(start, start + _LOOK) for start in range(0, self.samples, step)]
            check_plausible(np.concatenate(looks, axis=1), self._name)

    def _whole(self) -> AnyArray:
        if self._packed or len(self._offsets) > 1:
            return super()._whole()
        shape = (self.samples, *self._frame.shape)
        try:
            mapped = np.memmap(self._path, self._frame.base, "r", int(self._offsets[0]), shape)
        except (OSError, ValueError) as error:
            raise JamEdgeError(f"Cannot read {self._name}: it has changed since it was opened.") from error
        return np.asarray(mapped).swapaxes(0, 1)

    def _load(self, start: int, stop: int) -> AnyArray:
        # Read, not taken from a map, whose pages would stay resident.
        stored = np.empty(max(stop - start, 0) * self._frame_bytes, np.uint8)
        run, left = int(np.searchsorted(self._starts, start, "right")) - 1, stored.data
        try:
            with self._path.open("rb") as file:
                while left:
                    first, last = self._starts[run : run + 2].tolist()
                    size = (min(stop, last) - start) * self._frame_bytes
                    file.seek(int(self._offsets[run]) + (start - first) * self._frame_bytes)
                    if file.readinto(left[:size]) < size:
                        raise JamEdgeError(f"{self._name} became shorter while it was being read.")
                    run, left, start = run + 1, left[size:], last
        except OSError as error:
            raise JamEdgeError(f"Cannot read {self._name}: {error.strerror or error}.") from error
        if self._packed:
            stored = _widen(stored)
        frames = stored.view(self._frame.base).reshape(-1, *self._frame.shape)
        return frames.astype(frames.dtype.newbyteorder("="), copy=False).swapaxes(0, 1)


def _widen(packed: AnyArray) -> AnyArray:
    """Little-endian 24-bit integers as 32-bit ones: read four bytes at every third, and shift one out."""
    padded = np.append(packed, np.zeros(4, np.uint8))
    overlapping: AnyArray = np.ndarray(len(packed) // 3, "<u4", padded, strides=(3,))
    return overlapping << np.uint32(8)
