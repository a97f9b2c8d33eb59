"""One radio at a time on a board, as loading any overlay resets the hardware under another's user."""

import fcntl
import os
import weakref
from collections.abc import Callable
from pathlib import Path

from ..errors import JamEdgeError
from .backend import Backend
from .guarded import GuardedRadio


def lock(descriptor: int) -> None:
    """Hold an open file until it closes, or say that the board is taken."""
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError as error:
        raise JamEdgeError(
            "The board is already open, here or in another program: close that radio."
        ) from error


class BoardRadio(GuardedRadio):
    """Locks ``marker``, a file that stands for the board, from before it starts until it has shut down."""

    def __init__(self, marker: Path, start: Callable[[], Backend], *, may_transmit: bool) -> None:
        descriptor = os.open(marker, os.O_RDONLY)
        self._release = weakref.finalize(self, os.close, descriptor)
        try:
            lock(descriptor)
            super().__init__(start(), may_transmit=may_transmit)
        except BaseException:
            self._release()
            raise

    def close(self) -> None:
        try:
            super().close()
        finally:
            self._release()
