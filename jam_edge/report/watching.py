"""A monitor's records in words, the same on a page and in a terminal."""

from collections.abc import Iterable
from datetime import datetime

from ..monitoring.records import LoggedEvent, Status
from .parts import Row, Table
from .wording import VERDICT_COLUMNS, VERDICT_NUMBERS, count, label_badge, quantity, rate, verdict_cells

_ENDINGS = {
    "open": "still open",
    "gap": "cut by a gap",
    "stopped": "on at the stop",
    "killed": "on at a crash",
}


def clock(time: float) -> str:
    """The local date and time."""
    return f"{datetime.fromtimestamp(time):%Y-%m-%d %H:%M:%S}"


def length(seconds: float) -> str:
    """``16 ms``, ``3.2 s``, ``4 min 05 s``, ``9 h 12 min``."""
    if seconds < 60:
        return f"{seconds:.1f} s" if seconds >= 0.9995 else quantity(seconds, "s", 3)
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest:02} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60:02} min"


def percent(share: float) -> str:
    """A share that never rounds to all or to nothing."""
    return ">99.9%" if 0.999 < share < 1 else f"{100 * share:.3g}%"


def status_line(status: Status) -> str:
    """A run's totals in a sentence."""
    return (
        f"{count(status.events, 'event')} in {length(status.samples / status.sample_rate)} at "
        f"{rate(status.sample_rate)}: {percent(status.share)} of samples examined, "
        f"{status.dropped:,} dropped, {count(status.faults, 'fault')}."
    )


def event_line(event: LoggedEvent) -> str:
    """An event on one line."""
    time, label, duration, *cells, details = _row(event)
    figures = [f"{name} {cell}" for name, cell in zip(VERDICT_NUMBERS, cells, strict=True) if cell != "–"]
    return ", ".join(filter(None, [f"{time}  {label} for {duration}", *figures, str(details)]))


def event_table(events: Iterable[LoggedEvent]) -> Table:
    """A row for each event."""
    columns = ("Time", "Label", "Duration", *VERDICT_COLUMNS)
    return Table(columns, [_row(event) for event in events], ("Time", "Duration", *VERDICT_NUMBERS))


def _row(event: LoggedEvent) -> Row:
    *cells, details = verdict_cells(event.verdict)
    details = ", ".join(filter(None, [details, _ENDINGS.get(event.ended)]))
    return clock(event.time), label_badge(event.verdict.label), length(event.duration), *cells, details
