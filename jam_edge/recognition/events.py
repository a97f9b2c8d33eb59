"""From a verdict on each block to events with a start and a duration.

A label that differs from the open event's must earn its place: its blocks have to follow one another
until their log-odds add up to ``DECISIVE``. That takes three sure blocks, or many doubtful ones.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from ..recordings.recording import Recording
from ..recordings.stream import Stream
from .pipeline import Block, Classifies, judge_pieces, pieces_of
from .verdict import Verdict

__all__ = ["Block", "Classifies", "Event", "EventMerger", "classify_blocks", "find_events", "merge_events"]

DECISIVE = 8.0
_DOUBTFUL, _SURE = 0.55, 0.95  # the confidences between which a block's weight grows


@dataclass(frozen=True)
class Event:
    """A stretch of one label, in seconds.

    The measurements are those of its clearest block, ``example``. The confidence is the mean over
    the blocks that have the label.
    """

    start: float
    duration: float
    verdict: Verdict
    example: range

    @property
    def label(self) -> str:
        """The label that most of the evidence supports."""
        return self.verdict.label

    def as_dict(self) -> dict[str, Any]:
        """The times and the verdict's fields, ready for JSON."""
        return {"label": self.label, "start": self.start, "duration": self.duration} | self.verdict.as_dict()


def _weight(block: Block) -> float:
    confidence = min(max(block.verdict.confidence, _DOUBTFUL), _SURE)
    return math.log(confidence / (1 - confidence))


def _clarity(block: Block) -> tuple[float, ...]:
    verdict = block.verdict
    jnr_db = -math.inf if verdict.jnr_db is None else verdict.jnr_db
    return block.stop - block.start, min(verdict.confidence, _SURE), jnr_db


@dataclass
class _Votes:
    """What the blocks of one label add up to."""

    clearest: Block
    clarity: tuple[float, ...]
    weight: float = 0.0
    confidence: float = 0.0
    blocks: int = 0


class _Tally:
    """A growing event, in constant memory."""

    def __init__(self, blocks: list[Block]) -> None:
        self.start = self._stop = blocks[0].start
        self._votes: dict[str, _Votes] = {}
        self.add(blocks)

    @property
    def leader(self) -> _Votes:
        return max(self._votes.values(), key=lambda votes: votes.weight)

    def add(self, blocks: list[Block]) -> None:
        for block in blocks:
            label, clarity = block.verdict.label, _clarity(block)
            votes = self._votes.get(label) or self._votes.setdefault(label, _Votes(block, clarity))
            if clarity > votes.clarity:
                votes.clearest, votes.clarity = block, clarity
            votes.weight += _weight(block)
            votes.confidence += block.verdict.confidence
            votes.blocks += 1
            self._stop = block.stop

    def event(self, sample_rate: float) -> Event:
        leader = self.leader
        start, stop, verdict = leader.clearest
        return Event(
            self.start / sample_rate,
            (self._stop - self.start) / sample_rate,
            replace(verdict, confidence=leader.confidence / leader.blocks),
            range(start, stop),
        )


class EventMerger:
    """Takes blocks in order, and returns each event as it ends."""

    def __init__(self, sample_rate: float) -> None:
        self._sample_rate = sample_rate
        self._open: _Tally | None = None
        self._rivals: list[Block] = []  # the latest blocks, which share a label that is not the event's

    @property
    def start(self) -> int | None:
        """The first sample of the open event, if there is one."""
        return self._open.start if self._open else None

    @property
    def so_far(self) -> Event | None:
        """The open event as it stands."""
        return self._open.event(self._sample_rate) if self._open else None

    def push(self, block: Block) -> Event | None:
        """Add the next block. Return the event that it ends, if any."""
        label = block.verdict.label
        if self._open is None:
            self._open = None if label == "clean" else _Tally([block])
            return None
        if self._rivals and label != self._rivals[0].verdict.label:
            self._absorb_rivals(self._open)
        if label == self._open.leader.clearest.verdict.label:
            self._open.add([block])
            return None
        self._rivals.append(block)
        if sum(map(_weight, self._rivals)) < DECISIVE:
            return None
        if label != "clean" and self._open.leader.weight < DECISIVE / 2:
            self._absorb_rivals(self._open)  # the event opened on a block that held only the onset
            return None
        ended = self._open.event(self._sample_rate)
        self._open = None if label == "clean" else _Tally(self._rivals)
        self._rivals = []
        return ended

    def finish(self) -> Event | None:
        """End the open event, if there is one."""
        tally, self._open = self._open, None
        if tally is None:
            return None
        self._absorb_rivals(tally)
        return tally.event(self._sample_rate)

    def _absorb_rivals(self, tally: _Tally) -> None:
        tally.add([block for block in self._rivals if block.verdict.label != "clean"])
        self._rivals = []


def merge_events(blocks: Iterable[Block], sample_rate: float) -> Iterator[Event]:
    """Yield the events in ``blocks``, or one ``clean`` event over them all if there is none."""
    merger = EventMerger(sample_rate)
    quiet, disturbed = None, False
    for block in blocks:
        if event := merger.push(block):
            yield event
        if disturbed := disturbed or block.verdict.label != "clean":
            quiet = None
        elif quiet:
            quiet.add([block])
        else:
            quiet = _Tally([block])
    if event := quiet.event(sample_rate) if quiet else merger.finish():
        yield event


def classify_blocks(
    recording: Recording | Stream, classifier: Classifies, channel: int = 0
) -> Iterator[Block]:
    """Yield a verdict on every block, in order, using all cores and bounded memory."""
    pieces = pieces_of(recording, channel)
    for judged in filter(None, judge_pieces(pieces, classifier, recording.sample_rate)):
        if judged.error:
            raise judged.error
        yield from judged.blocks


def find_events(
    recording: Recording | Stream,
    classifier: Classifies,
    channel: int = 0,
    progress: Callable[[int], None] = lambda samples: None,
) -> Iterator[Event]:
    """Turn a recording or a pipe into events. ``progress`` hears how many samples each block adds."""

    def counted() -> Iterator[Block]:
        for block in classify_blocks(recording, classifier, channel):
            progress(block.stop - block.start)
            yield block

    return merge_events(counted(), recording.sample_rate)
