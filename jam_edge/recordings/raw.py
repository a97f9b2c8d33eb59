"""Files of plain samples, with the channels interleaved."""

from pathlib import Path

import numpy as np

from ..errors import JamEdgeError
from ..samples import AnyArray
from .formats import SampleFormat
from .recording import Recording

MAX_CHANNELS = 64


class RawFile(Recording):
    """A recording left on disk. A cut-off last sample is dropped."""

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
    ) -> None:
        if not 1 <= channels <= MAX_CHANNELS:
            raise JamEdgeError(f"{path} claims {channels} channels: 1 to {MAX_CHANNELS} can be read.")
        self._path = path.resolve()
        self._header_bytes = header_bytes
        self._frame = np.dtype((format.dtype.base, (channels, *format.dtype.shape)))
        samples = (path.stat().st_size - header_bytes - trailing_bytes) // self._frame.itemsize
        if samples < 1:
            raise JamEdgeError(f"{path} holds no samples.")
        mapped = np.memmap(path, self._frame.base, "r", header_bytes, (samples, *self._frame.shape))
        super().__init__(
            mapped[:, 0] if channels == 1 else mapped.swapaxes(0, 1), sample_rate, center_frequency
        )
        self.files = (path,)

    def _load(self, start: int, stop: int) -> AnyArray:
        # Read, not taken from the map, whose pages would stay resident.
        count = max(stop - start, 0)
        try:
            frames = np.fromfile(
                self._path, self._frame, count, offset=self._header_bytes + start * self._frame.itemsize
            )
        except OSError as error:
            raise JamEdgeError(f"Cannot read {self._path}: {error.strerror or error}.") from error
        if len(frames) < count:
            raise JamEdgeError(f"{self._path} became shorter while it was being read.")
        return frames.astype(frames.dtype.newbyteorder("="), copy=False).swapaxes(0, 1)
