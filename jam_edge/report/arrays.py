"""An array's calibration, and the directions that it finds, as tables."""

from ..array.calibration import Calibration
from ..array.directions import Directions
from .parts import Table


def calibration_table(calibration: Calibration) -> Table:
    """A row for each channel."""
    columns = "Channel", "Gain", "Phase", "Delay", "Polarity"
    rows = [
        (
            str(channel),
            f"{calibration.gain_db[channel]:+.2f} dB",
            f"{calibration.phase[channel]:+.1f}°",
            f"{calibration.delay[channel] * 1e9:+,.2f} ns" if calibration.has_delays else "unknown",
            "normal" if calibration.polarity[channel] > 0 else "inverted",
        )
        for channel in range(len(calibration))
    ]
    return Table(columns, rows, numeric=columns[:4])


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
