"""The ``sim`` radio: the bench model, with nothing in between."""

import time
from dataclasses import replace

from ..samples import AnyArray
from ..signals.bench import Bench
from .design import CAPABILITIES


class SimBackend:
    """Gives the same samples as the emulated board does on the same bench."""

    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        ports = tuple(f"ADC_{letter}" for letter, _ in zip("ABCDEFGH", bench.channels, strict=False))
        self.capabilities = replace(CAPABILITIES, channels=len(ports), ports=ports)
        self._stop_time = 0.0

    @property
    def playing(self) -> bool:
        return time.monotonic() < self._stop_time

    def play(self, loop: AnyArray, seconds: float) -> None:
        self.bench.load(loop)
        self._stop_time = time.monotonic() + seconds

    def mute(self) -> None:
        self._stop_time = 0.0

    def capture(self, samples: int) -> AnyArray:
        return self.bench.capture(samples, source_on=self.playing)

    def close(self) -> None:
        """There is nothing to release."""
