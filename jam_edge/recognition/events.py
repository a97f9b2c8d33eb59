"""From a verdict on each block to events with a start and a duration.

A label that differs from the open event's must earn its place: its blocks have to follow one another
until their log-odds add up to ``DECISIVE``. That takes three sure blocks, or many doubtful ones.
"""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol

from ..errors import JamEdgeError
from ..recordings.recording import Recording
from ..samples import AnyArray
from .blocks import BLOCK, MIN_SAMPLES
from .verdict import Verdict

DECISIVE = 8.0
_DOUBTFUL, _SURE = 0.55, 0.95  # the confidences between which a block's weight grows
_BATCH = 16 * BLOCK  # samples that a thread reads at once


class Classifies(Protocol):
    """All that streaming needs of a classifier. It is called from several threads."""

    def classify(self, iq: AnyArray, sample_rate: float, /) -> Verdict: ...


class Block(NamedTuple):
    """The verdict on the samples from ``start`` up to ``stop``."""

    start: int
    stop: int
    verdict: Verdict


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
    weight: float = 0.0
    confidence: float = 0.0
    blocks: int = 0


class _Tally:
    """A growing event, in constant memory."""

    def __init__(self, blocks: list[Block]) -> None:
        self._start = self._stop = blocks[0].start
        self._votes: dict[str, _Votes] = {}
        self.add(blocks)

    @property
    def leader(self) -> _Votes:
        return max(self._votes.values(), key=lambda votes: votes.weight)

    def add(self, blocks: list[Block]) -> None:
        for block in blocks:
            votes = self._votes.setdefault(block.verdict.label, _Votes(block))
            votes.clearest = max(votes.clearest, block, key=_clarity)
            votes.weight += _weight(block)
            votes.confidence += block.verdict.confidence
            votes.blocks += 1
            self._stop = block.stop

    def event(self, sample_rate: float) -> Event:
        leader = self.leader
        start, stop, verdict = leader.clearest
        return Event(
            self._start / sample_rate,
            (self._stop - self._start) / sample_rate,
            replace(verdict, confidence=leader.confidence / leader.blocks),
            range(start, stop),
        )


class EventMerger:
    """Takes blocks in order, and returns each event as it ends."""

    def __init__(self, sample_rate: float) -> None:
        self._sample_rate = sample_rate
        self._open: _Tally | None = None
        self._rivals: list[Block] = []  # the latest blocks, which share a label that is not the event's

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


def classify_blocks(recording: Recording, classifier: Classifies, channel: int = 0) -> Iterator[Block]:
    """Yield a verdict on every block, in order, using all cores and bounded memory.

    A tail too short to classify borrows samples from the block before it.
    """
    rate, samples = recording.sample_rate, recording.samples
    if samples < MIN_SAMPLES:
        raise JamEdgeError(
            f"The recording is too short: it has {samples:,} of the {MIN_SAMPLES:,} samples needed."
        )

    def classify_batch(first: int) -> list[Block]:
        origin, last = min(first, samples - MIN_SAMPLES), min(first + _BATCH, samples)
        raw = recording.section(origin, last, channel)
        blocks = []
        for start in range(first, last, BLOCK):
            stop = min(start + BLOCK, last)
            try:
                verdict = classifier.classify(
                    raw[min(start, stop - MIN_SAMPLES) - origin : stop - origin], rate
                )
            except JamEdgeError as error:
                raise JamEdgeError(f"In samples {start:,} to {stop:,}: {error}") from error
            blocks.append(Block(start, stop, verdict))
        return blocks

    threads = min(os.cpu_count() or 1, 8)
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[list[Block]]] = deque()
        for first in range(0, samples, _BATCH):
            pending.append(pool.submit(classify_batch, first))
            if len(pending) > threads:
                yield from pending.popleft().result()
        for batch in pending:
            yield from batch.result()


def find_events(
    recording: Recording,
    classifier: Classifies,
    channel: int = 0,
    progress: Callable[[int], None] = lambda samples: None,
) -> Iterator[Event]:
    """Stream a recording into events. ``progress`` hears how many samples each block adds."""

    def counted() -> Iterator[Block]:
        for block in classify_blocks(recording, classifier, channel):
            progress(block.stop - block.start)
            yield block

    return merge_events(counted(), recording.sample_rate)
