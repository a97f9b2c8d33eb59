"""A monitor's folder: the events, the journal of totals and faults, and the clips."""

import errno
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from ..errors import JamEdgeError
from ..files import PathLike, refuse_overwrite
from .clips import ClipStore
from .lock import locked
from .log_file import LogFile
from .records import LoggedEvent, Record, Status

EVENTS, JOURNAL, CLIPS = "events.jsonl", "journal.jsonl", "clips"
RESERVE, _RESERVE_BYTES = ".jam_edge-reserve", 2**20  # given up to the log when the disk fills


class Folder:
    """Takes records and never fails: while the disk refuses them they wait, and ``trouble`` says why."""

    def __init__(self, path: Path, events: LogFile, journal: LogFile, clips: ClipStore) -> None:
        self.path, self.clips = path, clips
        self._events, self._journal = events, journal
        self.trouble: str | None = None
        self._recover()
        with suppress(OSError):
            (path / RESERVE).write_bytes(bytes(_RESERVE_BYTES))

    @property
    def unwritten(self) -> list[bytes]:
        """The lines of the events that the disk has not taken."""
        return list(self._events.waiting)

    @property
    def lost(self) -> int:
        """How many events neither the disk nor memory had room for."""
        return self._events.lost

    def add(self, record: Record) -> None:
        """Append a record. Unless there is trouble, it then outlives the process."""
        (self._events if isinstance(record, LoggedEvent) else self._journal).add(record)
        if not self.trouble:
            self.flush(sync=False)

    def flush(self, sync: bool = True) -> None:
        """Write whatever waits. With ``sync``, it then outlives a power cut."""
        for may_make_room in (True, False):
            try:
                for log in (self._events, self._journal):
                    log.write()
                    if sync:
                        log.sync()
            except OSError as error:
                self.trouble = f"Cannot write {log.path}: {error.strerror or error}."
                if may_make_room and error.errno in (errno.ENOSPC, errno.EDQUOT):
                    self._make_room()
            else:
                self.trouble = None
                return

    def _make_room(self) -> None:
        with suppress(OSError):
            if (self.path / RESERVE).exists():
                (self.path / RESERVE).unlink()
            else:
                self.clips.remove_oldest()

    def _recover(self) -> None:
        """Log the event that was open when the last monitor was killed, as far as it was noted."""
        status, last = self._journal.last, self._events.last
        if isinstance(status, Status) and (event := still_open(status, last)):
            self.add(replace(event, ended="killed"))


def still_open(status: Status, last: Record | None) -> LoggedEvent | None:
    """The event that was open at ``status``, unless the log of events, which ends in ``last``, has it."""
    event = status.open
    if event and isinstance(last, LoggedEvent) and last.run == event.run and last.number >= event.number:
        return None
    return event


@contextmanager
def open_folder(path: PathLike, quota: int, inputs: Iterable[Path] = ()) -> Iterator[Folder]:
    """Create or continue a folder, whose clips may take ``quota`` bytes. ``inputs`` are left alone."""
    root, inputs = Path(path), tuple(inputs)
    for name in (EVENTS, JOURNAL, RESERVE):
        refuse_overwrite(root / name, *inputs)
    with ExitStack() as stack:
        try:
            root.mkdir(parents=True, exist_ok=True)
            descriptor = stack.enter_context(locked(root))
            events, journal = (stack.enter_context(closing(LogFile(root / n))) for n in (EVENTS, JOURNAL))
            folder = Folder(root, events, journal, ClipStore(root / CLIPS, quota, inputs))
            os.fsync(descriptor)
        except OSError as error:
            raise JamEdgeError(
                f"Cannot write to {root} ({error.strerror or error}): choose another folder with -o."
            ) from error
        stack.callback((root / RESERVE).unlink, missing_ok=True)
        stack.callback(folder.flush)
        yield folder
