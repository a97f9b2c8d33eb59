"""The events of one recording or of many, as a table and as a report."""

import heapq
import math

from ..recognition.blocks import MIN_SAMPLES
from ..recognition.events import Event
from ..recordings.recording import Recording
from ..recordings.stream import Stream
from .parts import Badge, Card, Report, Row, Section, Table
from .wording import VERDICT_COLUMNS, VERDICT_NUMBERS, count, label_badge, quantity, rate, verdict_cells

_LISTED, _PICTURED = 500, 6
_PICTURES = "Each picture is of the block that was measured."
_SLOTS = 4000  # gaps under this share of the timeline are too narrow to draw


class Digest:
    """What people are shown of a recording's events, in memory that does not grow with their number."""

    def __init__(self, name: str, recording: Recording | Stream, channel: int = 0) -> None:
        self.name, self._recording, self._channel = name, recording, channel
        self._listed: list[Event] = []
        self._strongest: list[Event] = []
        self._spans: dict[str, list[tuple[float, float]]] = {}
        self._events = 0
        self._disturbed = 0.0

    def add(self, event: Event) -> None:
        """Take the next event."""
        if len(self._listed) < _LISTED:
            self._listed.append(event)
        self._strongest = heapq.nlargest(_PICTURED, [*self._strongest, event], key=_strength)
        if event.label == "clean":
            return
        self._events += 1
        self._disturbed += event.duration
        spans, start = self._spans.setdefault(event.label, []), event.start
        if spans and start - sum(spans[-1]) < self._recording.duration / _SLOTS:
            start, _ = spans.pop()
        spans.append((start, event.start + event.duration - start))

    @property
    def labels(self) -> list[str]:
        """Those of the interference, in the order of first sight."""
        return list(self._spans)

    @property
    def strength(self) -> float:
        """The highest JNR."""
        return max(map(_strength, self._strongest), default=-math.inf)

    def summary(self) -> str:
        """The finding in a sentence."""
        length = f"{quantity(self._recording.duration, 's')} at {rate(self._recording.sample_rate)}"
        if not self._events:
            return f"No interference in {length}."
        share = self._disturbed / self._recording.duration
        more = f" The first {_LISTED} are listed; --json gives them all." if self._events > _LISTED else ""
        return f"{count(self._events, 'event')}, over {share:.1%} of {length}.{more}"

    def table(self) -> Table:
        """A row for each of the first events."""
        rows: list[Row] = [
            (
                label_badge(e.label),
                quantity(e.start, "s"),
                quantity(e.duration, "s"),
                *verdict_cells(e.verdict),
            )
            for e in self._listed
        ]
        times = ("Start", "Duration")
        return Table(("Label", *times, *VERDICT_COLUMNS), rows, times + VERDICT_NUMBERS)

    def report(self) -> Report:
        """The table, a timeline, and pictures of the strongest events."""
        from .plots import timeline  # matplotlib is slow to import, and a table does without

        recording = self._recording
        facts = {"Length": quantity(recording.duration, "s"), "Sample rate": rate(recording.sample_rate)}
        if recording.center_frequency:
            facts["Centre frequency"] = quantity(recording.center_frequency, "Hz", 10)
        if recording.channels > 1:
            facts["Channel"] = f"{self._channel} (of 0 to {recording.channels - 1})"
        overview = [Card("Timeline", timeline(self._spans, recording.duration))] if self._events else []
        origin = "from the centre of the band" if recording.is_complex else "from 0 Hz"
        return Report(
            f"{', '.join(self._spans) or 'No interference'} in {self.name}",
            self.summary(),
            facts,
            [
                Section("Events", f"Frequencies are {origin}.", self.table(), overview),
                Section(
                    "Strongest events" if self._events else "The band",
                    _PICTURES if isinstance(recording, Recording) else "A pipe keeps no samples to draw.",
                    cards=self.cards(_PICTURED),
                ),
            ],
        )

    def cards(self, most: int, prefix: str = "At") -> list[Card]:
        """Pictures of the strongest events."""
        from .cards import verdict_card

        recording, cards = self._recording, []
        if not isinstance(recording, Recording):
            return []
        for event in self._strongest[:most]:
            start, stop = event.example.start, event.example.stop
            raw = recording.section(min(start, stop - MIN_SAMPLES), stop, self._channel)
            title = f"{prefix} {quantity(start / recording.sample_rate, 's')}"
            excerpt = Recording(raw, recording.sample_rate)
            cards.append(verdict_card(title, label_badge(event.label), excerpt, event.verdict))
        return cards


class Digests:
    """A row for each of many recordings. Only those that will be drawn stay open."""

    def __init__(self) -> None:
        self.failures = 0
        self._rows: list[Row] = []
        self._strongest: list[Digest] = []
        self._disturbed = 0

    def add(self, digest: Digest) -> None:
        """Take a finished recording."""
        labels = digest.labels
        self._rows.append((digest.name, label_badge(", ".join(labels) or "clean"), digest.summary()))
        if labels:
            self._disturbed += 1
            self._strongest = heapq.nlargest(_PICTURED, [*self._strongest, digest], key=lambda d: d.strength)

    def add_failure(self, name: str, reason: str) -> None:
        """Take a file that was refused."""
        self.failures += 1
        self._rows.append((name, Badge("failed", "bad"), reason))

    def summary(self) -> str:
        """The finding in a sentence."""
        examined = count(len(self._rows) - self.failures, "recording")
        return f"Interference in {self._disturbed:,} of {examined}."

    def report(self) -> Report:
        """The rows, and the strongest event of the worst recordings."""
        sections = [Section("Recordings", table=Table(("File", "Labels", "Finding"), self._rows))]
        if cards := [card for digest in self._strongest for card in digest.cards(1, f"{digest.name}, at")]:
            sections.append(Section("Strongest events", _PICTURES, cards=cards))
        failed = f"{count(self.failures, 'file')} failed." if self.failures else "Every sample was examined."
        return Report(self.summary().rstrip("."), failed, {}, sections)


def _strength(event: Event) -> float:
    return -math.inf if event.verdict.jnr_db is None else event.verdict.jnr_db
