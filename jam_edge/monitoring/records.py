"""The log's format: one JSON object a line, each with a ``version`` and a ``type``.

A ``time`` is in seconds since 1970 here, and ISO 8601 in UTC in the file.
"""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass, fields
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from ..errors import JamEdgeError
from ..recognition.verdict import Line, Verdict

VERSION = 1
MAX_LINE = 2**20
OPENING = b'{"version": %d, "type": "' % VERSION  # of every line
_ISO = "%Y-%m-%dT%H:%M:%S.%fZ"
_LIMITS = {"time": 2**33, "duration": 2**33} | dict.fromkeys(
    ("trigger", "samples", "examined", "dropped"), 2**63
)


@dataclass(frozen=True)
class LoggedEvent:
    """An event, ``start`` seconds into its run. In its ``clip``, it begins at sample ``trigger``."""

    run: str
    number: int
    time: float
    start: float
    duration: float
    verdict: Verdict
    ended: str  # over, gap, stopped or killed; open while it lasts
    clip: str | None = None
    trigger: int = 0


@dataclass(frozen=True)
class Status:
    """A run's totals so far. ``samples`` is its whole length, whether or not they were captured."""

    run: str
    time: float
    state: str  # running or stopped
    source: str
    sample_rate: float
    center_frequency: float | None = None
    samples: int = 0
    examined: int = 0
    dropped: int = 0
    events: int = 0
    faults: int = 0
    open: LoggedEvent | None = None

    @property
    def share(self) -> float:
        """The part of the run that was examined."""
        return self.examined / self.samples if self.samples else 0.0


@dataclass(frozen=True)
class Fault:
    """Something that the monitor outlived."""

    run: str
    time: float
    message: str


Record = LoggedEvent | Status | Fault
_TYPES: dict[Any, str] = {LoggedEvent: "event", Status: "status", Fault: "fault"}
_NAMED = {name: kind for kind, name in _TYPES.items()}


def iso(time: float) -> str:
    """A time as the log and SigMF write it."""
    return datetime.fromtimestamp(time, timezone.utc).strftime(_ISO)


def as_dict(record: Record) -> dict[str, Any]:
    """The fields of a line. An event's verdict lies flat among them, as ``classify`` prints it."""
    values = {"version": VERSION, "type": _TYPES[type(record)], **vars(record), "time": iso(record.time)}
    if isinstance(record, LoggedEvent):
        del values["verdict"]
        values |= record.verdict.as_dict()
    elif isinstance(record, Status):
        values |= {"share": record.share, "open": record.open and as_dict(record.open)}
    return values


def encode(record: Record) -> bytes:
    """One line, in ASCII."""
    return json.dumps(as_dict(record), default=float).encode() + b"\n"


def decode(line: bytes, path: Path) -> Record | None:
    """The record on a line of ``path``, or ``None`` if it is damaged. A newer version is refused."""
    try:
        values = json.loads(line)
        if values["version"] > VERSION and "run" in values:
            raise JamEdgeError(f"{path} was written by a newer jam_edge: upgrade to use it.")
        record: Record = _build(_NAMED[values["type"]], values)
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
        return None
    return record


def read_log(path: Path) -> Iterator[Record | None]:
    """Each record of a file, with ``None`` for a damaged line. Memory use stays flat."""
    try:
        with path.open("rb") as file:
            while line := file.readline(MAX_LINE):
                if line.strip():
                    yield decode(line, path)
    except OSError as error:
        raise JamEdgeError(f"Cannot read {path}: {error.strerror or error}.") from error


def _build(kind: Any, values: dict[str, Any]) -> Any:
    return kind(**{field.name: _field(field.name, field.type, values) for field in fields(kind)})


def _field(name: str, kind: Any, values: dict[str, Any]) -> Any:
    if name == "verdict":
        return _build(Verdict, values)
    value = values[name]
    if name == "time":
        value = datetime.strptime(value, _ISO).replace(tzinfo=timezone.utc).timestamp()
    if name == "open":
        return None if value is None else _build(LoggedEvent, value)
    if name in ("tones", "spurs"):
        return tuple(_build(Line, line) for line in value)
    if type(value) is int and isinstance(0.0, kind):
        value = float(value)  # tools such as jq write 2.0 as 2
    if not isinstance(value, kind) or (isinstance(value, int | float) and not math.isfinite(value)):
        raise TypeError(name)
    if name in _LIMITS and not 0 <= value < _LIMITS[name]:
        raise ValueError(name)
    return value
