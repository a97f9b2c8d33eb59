"""The driver, with the converters' clocks checked around all that it plays and captures."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from ..errors import JamEdgeError
from ..samples import AnyArray
from .bring_up import new_epoch
from .converters import ClockError
from .driver import OverlayBackend


class SupervisedBackend(OverlayBackend):
    """A clock fault is an error, and the next call restarts the converters."""

    _upset = False

    def play(self, loop: AnyArray, seconds: float) -> None:
        with self._clocks_checked():
            self.platform.tiles.check()  # before, too: nothing is sent at a wrong frequency
            super().play(loop, seconds)

    def capture(self, samples: int) -> AnyArray:
        with self._clocks_checked():
            return super().capture(samples)

    def capture_combined(self, samples: int) -> AnyArray:
        with self._clocks_checked():
            return super().capture_combined(samples)

    def covariance_sums(self, samples: int) -> AnyArray:
        with self._clocks_checked():
            return super().covariance_sums(samples)

    def steer(self, weights: AnyArray) -> None:
        with self._clocks_checked():
            super().steer(weights)

    @contextmanager
    def _clocks_checked(self) -> Iterator[None]:
        if self._upset:
            self.capabilities = replace(self.capabilities, epoch=self.platform.tiles.restart())
            self._upset = False
        try:
            try:
                yield
            except JamEdgeError:
                self.platform.tiles.check()  # a stopped clock also shows as a transfer that never ends
                raise
            self.platform.tiles.check()
        except ClockError:
            self._upset = True
            self.capabilities = replace(self.capabilities, epoch=self.capabilities.epoch and new_epoch())
            raise
