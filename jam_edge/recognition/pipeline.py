"""A verdict on every block of a source, in order, on all cores and in bounded memory."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple, Protocol

import numpy as np

from ..errors import JamEdgeError
from ..recordings.recording import Recording
from ..recordings.stream import Stream
from ..samples import AnyArray
from .blocks import BLOCK, MIN_SAMPLES
from .verdict import Verdict

BATCH = 16  # blocks that a thread takes at once


class Classifies(Protocol):
    """All that streaming needs of a classifier. It is called from several threads."""

    def classify(self, iq: AnyArray, sample_rate: float, /) -> Verdict: ...


class Block(NamedTuple):
    """The verdict on the samples from ``start`` up to ``stop``."""

    start: int
    stop: int
    verdict: Verdict


class Piece(NamedTuple):
    """Samples of one channel from ``start`` on. If too few to classify, ``lead`` comes before them."""

    start: int
    samples: AnyArray
    lead: AnyArray | None = None

    @property
    def stop(self) -> int:
        """Where the next sample would lie."""
        return self.start + len(self.samples)


class Judged(NamedTuple):
    """A piece, the verdicts on its blocks, and why the first block that has none was refused."""

    piece: Piece
    blocks: list[Block]
    error: JamEdgeError | None


def pieces_of(source: Recording | Stream, channel: int = 0, size: int = BATCH * BLOCK) -> Iterator[Piece]:
    """Cut a source into pieces of ``size`` samples."""
    piece = None
    for samples in source.blocks(size, channel):
        if len(samples) >= MIN_SAMPLES:
            piece = Piece(piece.stop if piece else 0, samples)
        elif piece:
            piece = Piece(piece.stop, samples, piece.samples[-MIN_SAMPLES:])
        else:
            raise JamEdgeError(
                f"The recording is too short: it has {len(samples):,} of the {MIN_SAMPLES:,} samples needed."
            )
        yield piece


def judge_pieces(
    pieces: Iterable[Piece | None], classifier: Classifies, sample_rate: float, block: int = BLOCK
) -> Iterator[Judged | None]:
    """Classify each piece in blocks.

    A live source gives ``None`` while it has nothing. That is passed on, after all that came before it.
    """
    threads = min(os.cpu_count() or 1, 8)
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[Judged]] = deque()
        for piece in pieces:
            if piece:
                pending.append(pool.submit(_judge, piece, classifier, sample_rate, block))
            while pending and (not piece or len(pending) > threads or pending[0].done()):
                yield pending.popleft().result()
            if not piece:
                yield None
        for future in pending:
            yield future.result()


def _judge(piece: Piece, classifier: Classifies, rate: float, block: int) -> Judged:
    """A tail too short to classify borrows samples from before it."""
    first, last = piece.start, piece.stop
    raw = piece.samples if piece.lead is None else np.concatenate([piece.lead, piece.samples])
    origin = last - len(raw)
    blocks, refusal = [], None
    for start in range(first, last, block):
        stop = min(start + block, last)
        try:
            verdict = classifier.classify(raw[min(start, stop - MIN_SAMPLES) - origin : stop - origin], rate)
        except JamEdgeError as error:
            refusal = refusal or JamEdgeError(f"In samples {start:,} to {stop:,}: {error}")
        else:
            blocks.append(Block(start, stop, verdict))
    return Judged(piece, blocks, refusal)
