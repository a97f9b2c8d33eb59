"""A file that grows by whole lines, through a full disk or a crash."""

import os
from collections import deque
from pathlib import Path

from ..errors import JamEdgeError
from .records import MAX_LINE, OPENING, Record, decode, encode

MAX_WAITING = 20_000  # lines held in memory while the disk refuses them


class LogFile:
    """Appends to a log that nothing else writes. ``last`` is its last record when it was opened."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.waiting: deque[bytes] = deque()
        self.lost = 0
        self._unsynced = False
        self._file = path.open("a+b", buffering=0)
        try:
            self.last = self._mend()
        except BaseException:
            self._file.close()
            raise

    def add(self, record: Record) -> None:
        """Queue a record for ``write``."""
        if len(self.waiting) < MAX_WAITING:
            self.waiting.append(encode(record))
        else:
            self.lost += 1

    def write(self) -> None:
        """Hand the waiting lines to the system, so that they outlive the process, or raise ``OSError``."""
        while self.waiting:
            size, rest = self._file.seek(0, os.SEEK_END), self.waiting[0]
            try:
                while rest:
                    rest = rest[self._file.write(rest) :]
            except OSError:
                self._file.truncate(size)
                raise
            self.waiting.popleft()
            self._unsynced = True

    def sync(self) -> None:
        """Make what was written outlive a power cut."""
        if self._unsynced:
            os.fsync(self._file.fileno())
            self._unsynced = False

    def close(self) -> None:
        """Close the file, whatever is still waiting."""
        self._file.close()

    def _mend(self) -> Record | None:
        """Refuse a file that is not a log, and cut off a last line that a crash tore."""
        descriptor, size = self._file.fileno(), self._file.seek(0, os.SEEK_END)
        first = os.pread(descriptor, MAX_LINE, 0).partition(b"\n")[0]
        if not (decode(first, self.path) or (_is_torn(first) and (first or not size))):
            raise JamEdgeError(f"{self.path} is not a monitor's log: move it, or choose another folder.")
        *lines, tail = os.pread(descriptor, MAX_LINE, max(size - MAX_LINE, 0)).split(b"\n")
        last = next(filter(None, (decode(line, self.path) for line in [tail, *reversed(lines)])), None)
        if _is_torn(tail) and not decode(tail, self.path):
            self._file.truncate(size - len(tail))
        else:
            self.waiting.append(b"\n")
        return last


def _is_torn(line: bytes) -> bool:
    """Whether this may be the start of one of our lines. A power cut can leave zeros for the rest."""
    return OPENING.startswith(line.partition(b"\0")[0][: len(OPENING)])
