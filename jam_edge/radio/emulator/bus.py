"""What pynq's MMIO sees in place of a mapping of ``/dev/mem``."""

from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from ...samples import AnyArray


class Peripheral(Protocol):
    """A model of an IP block. Offsets are in bytes."""

    def read(self, offset: int) -> int:
        """Return one word."""

    def write(self, offset: int, words: AnyArray) -> None:
        """Take consecutive uint32 words."""


class Window:
    """Turns indexing by word into a peripheral's reads and writes."""

    def __init__(self, peripheral: Peripheral) -> None:
        self._peripheral = peripheral

    def __getitem__(self, index: int) -> int:
        return self._peripheral.read(4 * index)

    def __setitem__(self, index: int | slice, words: ArrayLike) -> None:
        first = index.start if isinstance(index, slice) else index
        self._peripheral.write(4 * first, np.atleast_1d(np.asarray(words, np.uint32)))
