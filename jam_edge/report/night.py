"""A monitor's log as a report, in memory that does not grow with the log."""

import heapq
import math
from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from ..errors import JamEdgeError
from ..monitoring.clips import NAME
from ..monitoring.folder import CLIPS, EVENTS, JOURNAL, still_open
from ..monitoring.records import Fault, LoggedEvent, Record, Status, read_log
from ..recognition.blocks import BLOCK, MIN_SAMPLES
from ..recordings.reading import read
from ..recordings.recording import Recording
from .cards import verdict_card
from .night_plot import Spans, night_timeline
from .parts import Card, Report, Row, Section, Table
from .watching import clock, event_table, length, percent
from .wording import count, label_badge, quantity, rate

_LISTED, _PICTURED, _FAULTS, _ROWS = 20, 6, 50, 20


@dataclass
class _Total:
    """The events of one label."""

    spans: Spans
    events: int = 0
    seconds: float = 0.0
    longest: float = 0.0
    jnr_db: float = -math.inf


def _severity(event: LoggedEvent) -> tuple[float, float]:
    return -math.inf if event.verdict.jnr_db is None else event.verdict.jnr_db, event.duration


class _Night:
    """What a log adds up to."""

    def __init__(self, folder: Path, run: str | None, since: float) -> None:
        self.folder, self._run, self._since = folder, run, since
        self.totals: dict[str, _Total] = {}
        self.worst: list[LoggedEvent] = []
        self.pictured: list[LoggedEvent] = []
        self.watched = Spans()
        self.faults: list[Fault] = []
        self.sums: Counter[str] = Counter()
        self.seconds = self.examined = 0.0
        self.first, self.last = math.inf, -math.inf
        self.latest: Status | None = None

    def add(self, record: Record | None) -> None:
        if record is None:
            self.sums["damaged"] += 1
            return
        stop = record.time + (record.duration if isinstance(record, LoggedEvent) else 0)
        if self._run not in (None, record.run) or stop < self._since:
            return
        self.first, self.last = min(self.first, record.time), max(self.last, stop)
        if isinstance(record, LoggedEvent):
            self._add_event(record)
        elif isinstance(record, Status):
            self._add_status(record)
        else:
            self.sums["faults"] += 1
            self.faults = [*self.faults[1 - _FAULTS :], record]

    def _add_event(self, event: LoggedEvent) -> None:
        total = self.totals.setdefault(event.verdict.label, _Total(Spans()))
        total.spans.add(event.time, event.time + event.duration)
        total.events += 1
        total.seconds += event.duration
        total.longest = max(total.longest, event.duration)
        total.jnr_db = max(total.jnr_db, _severity(event)[0])
        self.worst = heapq.nlargest(_LISTED, [*self.worst, event], key=_severity)
        ranks = len(self.pictured) < _PICTURED or _severity(event) > _severity(self.pictured[-1])
        if ranks and self._has_clip(event):
            self.pictured = heapq.nlargest(_PICTURED, [*self.pictured, event], key=_severity)

    def _add_status(self, status: Status) -> None:
        before, self.latest = self.latest, status
        if not before or before.run != status.run:
            self.sums["runs"] += 1
        elif status.sample_rate > 0:
            self.seconds += (status.samples - before.samples) / status.sample_rate
            self.examined += (status.examined - before.examined) / status.sample_rate
            self.sums["dropped"] += status.dropped - before.dropped
            if status.examined > before.examined:
                self.watched.add(before.time, status.time)

    def _has_clip(self, event: LoggedEvent) -> bool:
        """A log names nothing outside its own folder of clips."""
        clip = Path(event.clip or "")
        return (
            clip.parent == Path(CLIPS) and bool(NAME.fullmatch(clip.stem)) and (self.folder / clip).is_file()
        )


def night_report(folder: Path, run: str | None = None, hours: float | None = None) -> Report:
    """Report on a folder's log: all of it, one run, or the last ``hours`` before its end."""
    if not (folder / EVENTS).is_file():
        raise JamEdgeError(f"{folder} holds no {EVENTS}: name the folder that a monitor wrote.")
    journal = folder / JOURNAL
    if not journal.is_file():
        raise JamEdgeError(f"{folder} holds no {JOURNAL}: copy the monitor's whole folder.")
    end = max((record.time for record in read_log(journal) if record), default=0) if hours else 0
    night = _Night(folder, run, end - 3600 * hours if hours else -math.inf)
    last = None
    for record in read_log(journal):
        night.add(record)
    for record in read_log(folder / EVENTS):
        night.add(record)
        last = record or last
    if night.latest and (event := still_open(night.latest, last)):
        night.add(event)
    if night.first > night.last:
        raise JamEdgeError(f"{folder} holds no record of a monitor's run: name the folder that one wrote.")
    totals = dict(sorted(night.totals.items(), key=lambda item: -item[1].seconds))
    events = sum(total.events for total in totals.values())
    title = f"{count(events, 'event')} of interference" if events else "No interference"
    return Report(
        f"{title} in {length(night.last - night.first)}",
        _lead(night),
        _facts(night),
        _sections(night, totals),
    )


def _lead(night: _Night) -> str:
    zone = datetime.fromtimestamp(night.last).astimezone().tzname()
    lead = f"From {clock(night.first)} to {clock(night.last)} {zone}."
    if night.latest and night.latest.state != "stopped":
        lead += " The last run has not stopped, or was killed."
    if damaged := night.sums["damaged"]:
        lead += f" Left out: {count(damaged, 'damaged line')} of the log."
    return lead


def _facts(night: _Night) -> dict[str, str]:
    facts = {}
    if status := night.latest:
        facts = {"Source": status.source, "Sample rate": rate(status.sample_rate)}
        if status.center_frequency:
            facts["Centre frequency"] = quantity(status.center_frequency, "Hz", 10)
    return facts | {
        "Running": f"{length(night.seconds)}, in {count(night.sums['runs'], 'run')}",
        "Samples examined": percent(night.examined / night.seconds if night.seconds else 0),
        "Dropped": f"{night.sums['dropped']:,}",
        "Faults": f"{night.sums['faults']:,}",
    }


def _sections(night: _Night, totals: dict[str, _Total]) -> list[Section]:
    spans = {label: total.spans for label, total in list(totals.items())[:_ROWS]}
    picture = night_timeline(spans, night.watched, night.first, night.last)
    text = "A gap in the last row is time in which nothing was examined."
    sections = [Section("Timeline", text, cards=[Card("Interference by class", picture)])]
    if totals:
        numbers = ("Events", "Total time", "Longest", "Highest JNR")
        rows: list[Row] = [
            (
                label_badge(label),
                f"{total.events:,}",
                length(total.seconds),
                length(total.longest),
                f"{total.jnr_db:.1f} dB" if math.isfinite(total.jnr_db) else "–",
            )
            for label, total in totals.items()
        ]
        text = "By JNR. The pictures show the onset of the strongest events that still have a clip."
        cards = list(filter(None, (_card(night.folder, event) for event in night.pictured)))
        sections += [
            Section("Totals by class", table=Table(("Class", *numbers), rows, numbers)),
            Section("Worst events", text, event_table(night.worst), cards),
        ]
    if night.faults:
        text = f"The last {_FAULTS} are listed." if night.sums["faults"] > _FAULTS else ""
        table = Table(("Time", "Fault"), [(clock(fault.time), fault.message) for fault in night.faults])
        sections.append(Section("Faults", text, table))
    return sections


def _card(folder: Path, event: LoggedEvent) -> Card | None:
    """The event's second block, as the first may hold only a little of it. A clip may vanish meanwhile."""
    try:
        clip = read(folder / str(event.clip))
        inside = min(round(event.duration * clip.sample_rate), clip.samples - event.trigger)
        start = event.trigger + (BLOCK if inside >= 2 * BLOCK else 0)
        raw = clip.section(min(start, clip.samples - MIN_SAMPLES), start + BLOCK, 0)
        title = f"{clock(event.time)}, for {length(event.duration)}"
        return verdict_card(
            title, label_badge(event.verdict.label), Recording(raw, clip.sample_rate), event.verdict
        )
    except JamEdgeError:
        return None
