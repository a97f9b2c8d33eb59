"""What the classifier says about some samples."""

from dataclasses import asdict, dataclass
from typing import Any

from ..drawable import Drawable

LABELS = ("clean", "cw", "am", "noise_am", "band_noise", "multitone", "chirp", "pulsed_noise", "unknown")


@dataclass(frozen=True)
class Line:
    """A spectral line: its offset in Hz, and its power over all the noise in the band."""

    frequency: float
    jnr_db: float


@dataclass(frozen=True)
class Verdict(Drawable):
    """A label, the probability that it is right, and measurements (``None`` where one does not apply).

    Frequencies are in Hz from the centre of the band, or from 0 Hz for real samples.
    """

    label: str
    confidence: float
    jnr_db: float | None = None
    frequency: float | None = None
    bandwidth: float | None = None
    tones: tuple[Line, ...] = ()
    sweep_period: float | None = None
    sweep_rate: float | None = None
    pulse_period: float | None = None
    duty_cycle: float | None = None
    spurs: tuple[Line, ...] = ()
    clipping: float = 0.0

    def as_dict(self) -> dict[str, Any]:
        """The fields, ready for JSON."""
        return asdict(self)
