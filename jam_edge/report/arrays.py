"""An array's calibration, and the directions that it finds, as tables."""

import math

from ..array.calibration import Calibration
from ..array.directions import Directions
from .parts import Table


def calibration_table(calibration: Calibration) -> Table:
    """A row for each channel."""
    columns = "Channel", "Gain", "Phase", "Delay", "Polarity"
    rows = []
    for channel, gain in enumerate(calibration.gain_db):
        phase, polarity = _turn(calibration.phase[channel], calibration.polarity[channel])
        delay = f"{calibration.delay[channel] * 1e9:+,.2f} ns" if calibration.has_delays else "unknown"
        rows.append((str(channel), f"{gain:+.2f} dB", f"{phase:+.1f}°", delay, polarity))
    return Table(columns, rows, numeric=columns[:4])


def _turn(phase: float, polarity: int) -> tuple[float, str]:
    """Cables turn the phase too, so one that is far from both 0° and 180° is shown whole, with no verdict."""
    if abs(phase) > 45:
        return math.remainder(phase + 180 * (polarity < 0), 360), "unclear"
    return phase, "normal" if polarity > 0 else "inverted"


def directions_table(found: Directions | None) -> Table | None:
    """A row for each source, if there is one."""
    columns = ("Source", "Azimuth", "Elevation", "JNR", "Remark")
    rows = [
        (
            str(number),
            f"{d.azimuth:.1f}°",
            f"{d.elevation:.1f}°",
            f"{d.jnr_db:.1f} dB",
            "ambiguous" * d.ambiguous,
        )
        for number, d in enumerate(found or (), 1)
    ]
    return Table(columns, rows, columns[1:4]) if rows else None


def direction_marks(found: Directions) -> dict[str, list[tuple[float, float, str]]]:
    """The sources and their aliases for a map of the sky, numbered as in the table."""
    return {
        "Jammer": [(d.azimuth, d.elevation, str(number)) for number, d in enumerate(found, 1)],
        "Alias": [(*alias, str(number)) for number, d in enumerate(found, 1) for alias in d.aliases],
    }
