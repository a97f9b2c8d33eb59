"""Mutes every open radio when a signal ends the process, which skips ``finally`` and ``atexit``."""

import os
import signal
import threading
from collections.abc import Callable
from dataclasses import dataclass
from types import FrameType

from .backend import Backend

_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGQUIT") if hasattr(signal, name)]
_watched: set[Backend] = set()

if hasattr(os, "register_at_fork"):  # ending a worker must not silence its parent
    os.register_at_fork(after_in_child=_watched.clear)


@dataclass(frozen=True)
class _MuteFirst:
    """A handler that mutes, and then does what the signal would have done."""

    previous: Callable[[int, FrameType | None], object] | int

    def __call__(self, number: int, frame: FrameType | None) -> None:
        try:
            for backend in list(_watched):
                backend.mute()
        finally:
            if callable(self.previous):
                self.previous(number, frame)
            else:
                signal.signal(number, signal.SIG_DFL)
                signal.raise_signal(number)


def watch(backend: Backend) -> None:
    """Mute ``backend`` on a terminating signal. Python lets only the main thread set the handlers."""
    _watched.add(backend)
    if threading.current_thread() is threading.main_thread():
        for number in _SIGNALS:
            handler = signal.getsignal(number)
            if handler is not None and handler != signal.SIG_IGN and not isinstance(handler, _MuteFirst):
                signal.signal(number, _MuteFirst(handler))


def forget(backend: Backend) -> None:
    """Stop watching ``backend``."""
    _watched.discard(backend)
