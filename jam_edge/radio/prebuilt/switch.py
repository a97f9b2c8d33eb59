"""Bounds the time that a DAC plays, on overlays that have no timer and no watchdog."""

import os
import select
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import JamEdgeError
from . import keeper

_ANSWER_SECONDS = 5.0  # the keeper's first answer waits for Python to start
_START_SECONDS = 2.0  # allowed for loading the waveform, on top of its own time
_NO_KEEPER = "The process that turns the DAC off is not answering, so nothing may play: open the radio again."


class DacSwitch:
    """Turns the DAC off by zeroing ``regions``, each an MMIO and a count of words. The last is the enable.

    A separate process does the same at the deadline, so it holds when this one is frozen or killed.
    """

    def __init__(self, memory_file: Path, regions: Sequence[tuple[Any, int]]) -> None:
        self._regions = [(mmio, np.zeros(words, np.uint32)) for mmio, words in regions]
        self._enable = regions[-1][0]
        self._stop_time = 0.0
        self._closed = False
        spans = [f"{mmio.base_addr}:{words}" for mmio, words in regions]
        self.keeper = subprocess.Popen(
            [sys.executable, "-I", "-S", keeper.__file__, str(os.getpid()), str(memory_file), *spans],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,  # out of reach of Ctrl-C, and of a kill of this process group
        )
        assert self.keeper.stdin and self.keeper.stdout
        self._orders, self._answers = self.keeper.stdin, self.keeper.stdout
        os.set_blocking(self._orders.fileno(), False)
        threading.Thread(target=self._outlive_keeper, name="DAC keeper", daemon=True).start()

    @property
    def is_on(self) -> bool:
        """Whether the DAC is enabled."""
        self.expire()
        return bool(self._enable.read(0) & 1)

    def expire(self) -> None:
        """Turn the DAC off if its time is up, without waiting for the keeper to be scheduled."""
        if 0 < self._stop_time <= time.monotonic():
            self.off()

    def on(self, load: Callable[[], None], seconds: float) -> None:
        """Call ``load`` and enable the DAC, which is never on without a deadline in the keeper."""
        self._arm(seconds + _START_SECONDS)
        load()
        self._enable.write(0, 1)
        self._stop_time = time.monotonic() + seconds
        self._arm(seconds)

    def off(self, *, enable_only: bool = False) -> None:
        """Turn the DAC off. Never waits."""
        for mmio, zeros in self._regions[-1:] if enable_only else self._regions:
            mmio.array[0 : len(zeros)] = zeros
        self._stop_time = 0.0
        self._send(0)

    def close(self) -> None:
        """End the keeper. The DAC is off on entry."""
        self._closed = True
        self.keeper.kill()
        with self._orders, self._answers, suppress(subprocess.TimeoutExpired):
            self.keeper.wait(_ANSWER_SECONDS)

    def _send(self, seconds: float) -> None:
        with suppress(OSError, ValueError):  # a keeper that is gone shows in the missing answer
            self._orders.write(keeper.ORDER.pack(seconds))

    def _arm(self, seconds: float) -> None:
        self._send(seconds)
        while select.select([self._answers], [], [], _ANSWER_SECONDS)[0]:
            answer = self._answers.read(keeper.ORDER.size)
            if answer == keeper.ORDER.pack(seconds):  # others are left from an interrupted call
                return
            if not answer:
                break
        raise JamEdgeError(_NO_KEEPER)

    def _outlive_keeper(self) -> None:
        self.keeper.wait()
        if self._stop_time and not self._closed:
            self.off()
