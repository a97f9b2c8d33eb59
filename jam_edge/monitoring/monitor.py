"""The monitor: a feed's blocks become events, each with a line in the log and a clip."""

import math
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass

from ..recognition.blocks import BLOCK
from ..recognition.events import Event, EventMerger
from ..recognition.pipeline import Classifies, Judged, Piece, judge_pieces
from .clips import Clip
from .feeds import Feed
from .folder import CLIPS, Folder
from .history import History
from .records import Fault, LoggedEvent, Record, Status

BEFORE, AFTER = 2, 6  # blocks of a clip, either side of its trigger
GAP = 5.0  # seconds without samples that end an event
_HISTORY = 48  # blocks: a change of label is decided up to 40 after it
_SYNC, _NOTE_OPEN, _NOTE_QUIET = 1.0, 10.0, 60.0  # seconds between syncs, and between lines of the journal


@dataclass
class _Open:
    """What is known of the open event besides its blocks."""

    start: int
    epoch: float
    clipped: bool = False
    clip: str | None = None
    trigger: int = 0
    noted: bool = False


class Monitor:
    """One run. ``listener`` hears each event and fault, and the last status."""

    def __init__(
        self,
        feed: Feed,
        classifier: Classifies,
        folder: Folder,
        listener: Callable[[Record], None] = lambda record: None,
        block: int = BLOCK,
    ) -> None:
        self._feed, self._classifier, self._folder, self._listener = feed, classifier, folder, listener
        self._block, self._rate = block, feed.sample_rate
        self._merger, self._history = EventMerger(self._rate), History(_HISTORY * block)
        self.run_id = uuid.uuid4().hex[:12]
        self._open: _Open | None = None
        self._position = self._last_seen = self._examined = self._refused = self._events = self._faults = 0
        self._synced = self._noted = time.monotonic()
        self._stopping = self._timed_out = False
        self.troubles: dict[str, str] = {}  # the faults in force, by the part that has them

    def stop(self) -> None:
        """Ask the run to end. Safe in a signal handler, and from any thread."""
        self._stopping = True

    def run(self, seconds: float | None = None, tick: Callable[[], None] = lambda: None) -> Status:
        """Watch until the feed ends, ``seconds`` of it have passed, or ``stop``. ``tick`` is called often."""
        self._note()
        try:
            with closing(self._feed.pieces()) as pieces:
                limited = self._until(pieces, seconds)
                for judged in judge_pieces(limited, self._classifier, self._rate, self._block):
                    self._take(judged) if judged else self._wait()
                    self._keep_house()
                    tick()
            self._position = self._position if self._timed_out else self._feed.position
        finally:
            self._end(self._merger.finish(), "stopped")
            status = self.status("stopped")
            self._folder.add(status)
            self._folder.flush()
        self._listener(status)
        return status

    def status(self, state: str = "running") -> Status:
        """The totals, and the open event."""
        feed, event = self._feed, self._merger.so_far
        return Status(
            self.run_id,
            feed.epoch + self._position / self._rate,
            state,
            feed.name,
            self._rate,
            feed.center_frequency,
            self._position,
            self._examined,
            feed.dropped + self._refused,
            self._events,
            self._faults,
            self._logged(event, self._open, "open") if event and self._open else None,
        )

    def _until(self, pieces: Iterator[Piece | None], seconds: float | None) -> Iterator[Piece | None]:
        limit = seconds * self._rate if seconds else math.inf
        for piece in pieces:
            if piece and piece.stop > limit:
                blocks = max(math.ceil((limit - piece.start) / self._block), 1)
                piece = piece._replace(samples=piece.samples[: blocks * self._block])
            yield piece
            self._timed_out = self._feed.position >= limit
            if self._timed_out:
                return
            if self._stopping:
                self._feed.abandon()
                return

    def _take(self, judged: Judged) -> None:
        piece, blocks, error = judged
        if error and not self._examined and not blocks:
            raise error  # the input or an option is wrong, and would be so all night
        self._reach(piece.start)
        self._report("radio", None)
        self._history.add(piece)
        for block in blocks:
            if self._open or block.verdict.label != "clean":
                self._end(self._merger.push(block), "over")
                if not self._open and (start := self._merger.start) is not None:
                    self._open = _Open(start, self._feed.epoch)
        examined = sum(block.stop - block.start for block in blocks)
        self._examined += examined
        self._refused += len(piece.samples) - examined
        self._position = piece.stop
        self._last_seen = blocks[-1].stop if blocks else self._last_seen
        self._report("samples", self.troubles.get("samples", str(error)) if error else None)
        if (opened := self._open) and not opened.clipped:
            ready = self._history.since(opened.start) >= AFTER * self._block
            if ready and (event := self._merger.so_far):
                self._clip(event, opened)

    def _wait(self) -> None:
        self._reach(self._feed.position)
        self._report("radio", self._feed.fault)

    def _reach(self, position: int) -> None:
        self._position = position
        if position - self._last_seen > GAP * self._rate:
            self._end(self._merger.finish(), "gap")

    def _end(self, event: Event | None, how: str) -> None:
        if not event or not (opened := self._open):
            return
        if not opened.clipped:
            self._clip(event, opened)
        record = self._logged(event, opened, how)
        self._open = None
        self._events += 1
        self._folder.add(record)
        self._listener(record)

    def _logged(self, event: Event, opened: _Open, how: str) -> LoggedEvent:
        times = opened.epoch + event.start, event.start, event.duration
        return LoggedEvent(
            self.run_id, self._events + 1, *times, event.verdict, how, opened.clip, opened.trigger
        )

    def _clip(self, event: Event, opened: _Open) -> None:
        """An event has one clip, of its onset, however long it lasts."""
        history, opened.clipped = self._history, True
        trigger = history.before(opened.start)
        first, last = max(trigger - BEFORE * self._block, 0), trigger + AFTER * self._block
        stop = min(history.before(opened.start + round(event.duration * self._rate)), last)
        if stop <= trigger or not self._folder.clips.quota:  # refused blocks can push an onset out of history
            return
        inside = range(trigger - first, stop - first)
        tuning = self._feed.center_frequency
        try:
            name = self._folder.clips.save(
                Clip(history.cut(first, last), inside, event.label, self._rate, tuning, opened.epoch)
            )
        except OSError as error:
            self._report("clips", f"No clip was kept in {self._folder.path}: {error.strerror or error}.")
        else:
            opened.clip, opened.trigger = f"{CLIPS}/{name}.sigmf-meta", inside.start
            self._report("clips", None)

    def _report(self, part: str, message: str | None) -> None:
        """Log a fault as it begins, and the totals as it begins and ends."""
        if message == self.troubles.get(part):
            return
        if message is None:
            del self.troubles[part]
        else:
            self.troubles[part] = message
            self._faults += 1
            fault = Fault(self.run_id, self._feed.epoch + self._position / self._rate, message)
            self._folder.add(fault)
            self._listener(fault)
        self._note()

    def _note(self) -> None:
        self._noted = time.monotonic()
        self._folder.add(self.status())

    def _keep_house(self) -> None:
        self._report("log", self._folder.trouble)
        now, opened = time.monotonic(), self._open
        if now - self._synced < _SYNC:
            return
        if now - self._noted >= (_NOTE_OPEN if opened else _NOTE_QUIET) or (opened and not opened.noted):
            self._note()
            if opened:
                opened.noted = True
        self._folder.flush()
        self._synced = now
