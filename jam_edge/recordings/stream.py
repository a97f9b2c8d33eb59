"""Raw IQ that can be read only once, such as standard input."""

from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np

from ..errors import JamEdgeError
from ..samples import AnyArray, check_rate
from .formats import SampleFormat, check_plausible

_NAME = "Standard input"
_HEAD = 4096  # bytes that are judged before any sample is handed on: 2,048 samples of cu8
_HEADERS = (b"RIFF", b"RF64", b"\x93NUMPY", b"MATLAB", b"\x1f\x8b\x08\x00", b"\x1f\x8b\x08\x08")


class Stream:
    """One channel of samples, in order. A cut-off last sample is dropped.

    It shares with ``Recording`` what needs no seeking. ``samples`` counts those read so far.
    """

    channels = 1
    center_frequency: float | None = None
    files: tuple[Path, ...] = ()

    def __init__(self, file: BinaryIO, format: SampleFormat, sample_rate: float, head: bytes = b"") -> None:
        self._file, self._head = file, head
        self.format = format
        self.sample_rate = check_rate(sample_rate)
        self.samples = 0

    @property
    def duration(self) -> float:
        """The seconds read so far."""
        return self.samples / self.sample_rate

    @property
    def is_complex(self) -> bool:
        """Whether the samples have both I and Q."""
        return self.format.is_complex

    def blocks(self, size: int, channel: int | None = 0) -> Iterator[AnyArray]:
        """Successive runs of ``size`` samples, with no channel axis. Only the last may be shorter."""
        if channel:
            raise JamEdgeError(f"There is no channel {channel}: a pipe holds only channel 0.")
        while True:
            wanted = size * self.format.dtype.itemsize
            head, self._head = self._head[:wanted], self._head[wanted:]
            block = _decode(_read(self._file, wanted, head), self.format)
            self.samples += len(block)
            if len(block):
                yield block
            if len(block) < size:
                return


def open_stream(file: BinaryIO, sample_rate: float | None, format: str | None = None) -> Stream:
    """Open a pipe of raw samples. This waits for the first of them.

    With no ``format`` they must plainly be ``cu8``, as rtl_sdr writes: anything else is refused.
    """
    if file.isatty():
        raise JamEdgeError(f"{_NAME} is a terminal: pipe samples into it, as from rtl_sdr -.")
    if sample_rate is None:
        raise JamEdgeError(f"{_NAME} gives no sample rate: pass --rate (rtl_sdr's default is 2.048M).")
    stored = SampleFormat.named("cu8" if format is None else format)
    head = _read(file, _HEAD).tobytes()
    if len(head) < stored.dtype.itemsize:
        raise JamEdgeError(f"{_NAME} holds no samples: check the program that feeds it.")
    if head.startswith(_HEADERS):
        raise JamEdgeError(
            f"{_NAME} starts with a file header, but a pipe takes raw IQ: name the file instead."
        )
    if format is None and not _is_plainly_cu8(head):
        raise JamEdgeError(
            f"{_NAME} does not say how its samples are stored: pass --format (such as cu8, ci16 or cf32)."
        )
    check_plausible(_decode(np.frombuffer(head, np.uint8), stored), _NAME)
    return Stream(file, stored, sample_rate, head)


def _is_plainly_cu8(head: bytes) -> bool:
    """Whether pairs of bytes lie in a disc about mid-scale.

    Signed bytes crowd the corners instead, and the low bytes of wider types spread to the edges.
    """
    pairs = np.frombuffer(head, np.uint8, len(head) // 2 * 2).reshape(-1, 2) - 127.5
    return bool(np.abs(pairs.mean(axis=0)).max() < 16 and np.mean(np.hypot(*pairs.T) > 120) < 0.02)


def _read(file: BinaryIO, size: int, head: bytes = b"") -> AnyArray:
    """``size`` bytes that begin with ``head``, however few each read gives. Fewer only at the end."""
    data = np.empty(size, np.uint8)
    view, filled = data.data, len(head)
    view[:filled] = head
    try:
        while filled < size and (part := file.read(size - filled)) != b"":
            if part is None:
                raise JamEdgeError(f"{_NAME} is set not to wait for data: pipe it through cat.")
            view[filled : filled + len(part)] = part
            filled += len(part)
    except OSError as error:
        raise JamEdgeError(f"Cannot read {_NAME.lower()}: {error.strerror or error}.") from error
    return data[:filled]


def _decode(data: AnyArray, format: SampleFormat) -> AnyArray:
    samples = np.frombuffer(data, format.dtype, len(data) // format.dtype.itemsize)
    return samples.astype(samples.dtype.newbyteorder("="), copy=False)
