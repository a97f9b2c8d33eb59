"""The few operations that differ between radios. ``GuardedRadio`` adds the checks and the safety."""

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from ..samples import AnyArray


@dataclass(frozen=True)
class Capabilities:
    """What a radio can do. ``Radio`` describes each field."""

    sample_rate: float
    center_frequency: float
    channels: int
    coherent: bool
    max_capture: int
    max_loop: int
    ports: tuple[str, ...] = ()
    tones_only: bool = False
    epoch: str | None = None


class Backend(Protocol):
    """Real or modelled hardware, given arguments that are already within its capabilities."""

    capabilities: Capabilities

    @property
    def playing(self) -> bool:
        """Whether the DAC is on now."""

    def play(self, loop: AnyArray, seconds: float) -> None:
        """Start looping int16 ``(n, 2)``, and stop unaided after ``seconds``. The DAC is off on entry."""

    def mute(self) -> None:
        """Turn the DAC off. Signal handlers call this, so it never waits or takes a lock."""

    def capture(self, samples: int) -> AnyArray:
        """Return a new int16 array shaped ``(channels, samples, 2)``."""

    def close(self) -> None:
        """Release the hardware. Called once, with the DAC off."""


@runtime_checkable
class ArrayBlocks(Protocol):
    """What a backend adds if its hardware has a covariance and a combiner. ``fixed_point`` defines both."""

    def covariance_sums(self, samples: int) -> AnyArray:
        """Return the integer sums over the next ``samples``."""

    def steer(self, weights: AnyArray) -> None:
        """Swap in integer weights shaped ``(channels, 2)``."""

    def capture_combined(self, samples: int) -> AnyArray:
        """Return the combiner's output, as a new int16 array shaped ``(1, samples, 2)``."""
