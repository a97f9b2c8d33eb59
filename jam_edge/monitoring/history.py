"""The latest samples, kept so that a clip can begin before its trigger."""

from collections import deque

from ..recognition.pipeline import Piece


class History:
    """The newest piece, and at least ``length`` samples before it."""

    def __init__(self, length: int) -> None:
        self._length = length
        self._pieces: deque[Piece] = deque()
        self._held = 0

    def add(self, piece: Piece) -> None:
        """Take the next piece, which may follow a gap."""
        while self._pieces and self._held - len(self._pieces[0].samples) >= self._length:
            self._held -= len(self._pieces.popleft().samples)
        self._pieces.append(piece)
        self._held += len(piece.samples)

    def before(self, position: int) -> int:
        """How many of the samples held lie before ``position``."""
        return sum(min(max(position - piece.start, 0), len(piece.samples)) for piece in self._pieces)

    def since(self, position: int) -> int:
        """How many of the samples held lie at ``position`` or later."""
        return self._held - self.before(position)

    def cut(self, first: int, last: int) -> list[Piece]:
        """The samples held from index ``first`` up to ``last``, with their positions."""
        parts = []
        for piece in self._pieces:
            if len(part := piece.samples[max(first, 0) : max(last, 0)]):
                parts.append(Piece(piece.start + max(first, 0), part))
            first, last = first - len(piece.samples), last - len(piece.samples)
        return parts
