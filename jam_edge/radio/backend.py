"""The few operations that differ between radios. ``GuardedRadio`` adds the checks and the safety."""

from dataclasses import dataclass
from typing import Protocol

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
