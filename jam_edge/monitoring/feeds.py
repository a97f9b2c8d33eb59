"""Where a monitor's samples come from. No feed makes it wait long, so it can always be stopped."""

import queue
import threading
import time
from collections.abc import Callable, Generator
from contextlib import suppress

import numpy as np

from ..errors import JamEdgeError
from ..radio.protocol import Radio
from ..recognition.blocks import BLOCK
from ..recognition.pipeline import BATCH, Piece, pieces_of
from ..recordings.recording import Recording
from ..recordings.stream import Stream

Pieces = Generator[Piece | None, None, None]

_PATIENCE = 0.1  # seconds without samples, after which a feed gives None
_BUFFER = 64 * 2**20  # bytes that a pipe may run ahead
_FIRST_PAUSE, _LONGEST_PAUSE = 0.05, 5.0  # seconds before a failed radio is tried again
_REOPEN = 3  # failures in a row, after which the radio is opened anew


class Feed:
    """A source's samples, placed on a timeline that counts the missing ones too."""

    def __init__(self, name: str, source: Recording | Stream | Radio) -> None:
        self.name, self.sample_rate, self.center_frequency = name, source.sample_rate, source.center_frequency
        self.epoch = time.time()  # of position 0
        self.position = 0
        self.dropped = 0
        self.fault: str | None = None  # why there are no samples now

    def pieces(self) -> Pieces:
        """The samples, with ``None`` now and then while there are none."""
        raise NotImplementedError

    def abandon(self) -> None:
        """Count as dropped the samples that have arrived, but were not handed on."""

    def close(self) -> None:
        """Release the source."""


class FileFeed(Feed):
    """A recording, as fast as it can be examined."""

    def __init__(self, name: str, recording: Recording, channel: int = 0) -> None:
        super().__init__(name, recording)
        self._pieces = pieces_of(recording, channel)

    def pieces(self) -> Pieces:
        for piece in self._pieces:
            self.position = piece.stop
            yield piece


class PipeFeed(Feed):
    """A pipe, read by a thread of its own.

    A receiver cannot wait, so what it sends to a full buffer is dropped here, where that can be counted.
    It is known by its pace. Any other writer is made to wait, and loses nothing.
    """

    def __init__(self, name: str, stream: Stream, channel: int = 0, buffer: int = _BUFFER) -> None:
        super().__init__(name, stream)
        self._pieces = pieces_of(stream, channel, BLOCK)
        blocks = max(buffer // (BLOCK * stream.format.dtype.itemsize), 1)
        self._queue: queue.Queue[Piece | Exception | None] = queue.Queue(blocks)
        self._closed = False
        self._arrived = 0

    def pieces(self) -> Pieces:
        threading.Thread(target=self._read, daemon=True).start()  # it may wait on the pipe for ever
        try:
            while True:
                try:
                    items = [self._queue.get(timeout=_PATIENCE)]
                except queue.Empty:
                    yield None
                    continue
                items += [self._queue.get() for _ in range(min(self._queue.qsize(), BATCH - 1))]
                for piece in _joined([item for item in items if isinstance(item, Piece)]):
                    self._skip_to(piece.start)
                    self.position = piece.stop
                    yield piece
                if isinstance(items[-1], Exception):
                    raise items[-1]
                if items[-1] is None:
                    return self.abandon()
        finally:
            self._closed = True
            with suppress(queue.Empty):
                self._queue.get_nowait()  # wakes the reader

    def abandon(self) -> None:
        self._skip_to(self._arrived)

    def _skip_to(self, position: int) -> None:
        self.dropped += position - self.position
        self.position = position

    def _read(self) -> None:
        began, live = time.monotonic(), None
        ending = None
        try:
            for piece in self._pieces:
                if self._closed:
                    return
                self._arrived, seconds = piece.stop, piece.stop / self.sample_rate
                full = self._queue.full()
                if full and live is not False:
                    elapsed = time.monotonic() - began
                    live = seconds < 1.1 * elapsed and (live or 1 < elapsed < 1.1 * seconds)
                if live is not False and abs(time.time() - seconds - self.epoch) > 1:
                    self.epoch = max(self.epoch, time.time() - seconds)  # the writer paused, or lost samples
                if not (full and live):
                    self._queue.put(piece)
        except Exception as error:
            ending = error
        if not self._closed:
            self._queue.put(ending)


def _joined(pieces: list[Piece]) -> list[Piece]:
    """Neighbours as one piece, which costs the pipeline less."""
    if len(pieces) < 2 or pieces[-1].stop - pieces[0].start != sum(len(p.samples) for p in pieces):
        return pieces
    return [Piece(pieces[0].start, np.concatenate([piece.samples for piece in pieces]))]


class RadioFeed(Feed):
    """One capture after another, placed by the clock. It only ever receives.

    A radio that fails is tried again for ever. One that cannot be opened at first is an error.
    """

    def __init__(self, name: str, opener: Callable[[], Radio], channel: int = 0) -> None:
        self._opener, self._channel = opener, channel
        self._radio: Radio | None
        self._radio = radio = opener()
        if not 0 <= channel < radio.channels:
            radio.close()
            raise JamEdgeError(f"There is no channel {channel}: choose from 0 to {radio.channels - 1}.")
        super().__init__(name, radio)
        self._size = min(radio.max_capture, BATCH * BLOCK)

    def pieces(self) -> Pieces:
        began, failures, pause, retry = time.monotonic(), 0, _FIRST_PAUSE, 0.0
        while True:
            now = time.monotonic()
            self.epoch = time.time() - (now - began)  # a board's clock may be set after it starts
            self.position = start = max(self.position, round((now - began) * self.sample_rate))
            if now < retry:
                time.sleep(min(retry - now, _PATIENCE))
                yield None
                continue
            if self._radio is None:
                self._reopen()
                if self._radio:
                    continue
            else:
                self.position += self._size
                if (piece := self._capture(self._radio, start)) is not None:
                    self.fault, failures, pause = None, 0, _FIRST_PAUSE
                    yield piece
                    continue
            failures, retry, pause = failures + 1, time.monotonic() + pause, min(2 * pause, _LONGEST_PAUSE)
            if failures % _REOPEN == 0:
                self.close()
            yield None

    def close(self) -> None:
        radio, self._radio = self._radio, None
        if radio:
            with suppress(JamEdgeError, OSError):
                radio.close()

    def _reopen(self) -> None:
        try:
            self._radio = self._opener()
        except (JamEdgeError, OSError) as error:
            self.fault = str(error)

    def _capture(self, radio: Radio, start: int) -> Piece | None:
        try:
            return Piece(start, radio.capture(self._size).section(0, self._size, self._channel).copy())
        except (JamEdgeError, OSError) as error:
            self.fault = str(error)
            self.dropped += self._size
            return None
