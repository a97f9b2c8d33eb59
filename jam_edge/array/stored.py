"""An array's geometry, as the ``[array]`` table of a file."""

from ..errors import JamEdgeError
from ..files import PathLike
from ..settings_file import Settings, read_settings
from .geometry import L1_FREQUENCY, Array


def array_from(table: Settings) -> Array:
    """Positions in metres, or a circle or a line of elements. An empty table is the four-element circle."""
    frequency = table.number("frequency", L1_FREQUENCY, low=1)
    if "positions" in table:
        return Array(table.numbers("positions", dimensions=2), frequency)
    shape = {"circle": Array.circular, "line": Array.linear}[
        table.text("shape", "circle", ("circle", "line"))
    ]
    return shape(table.integer("elements", 4, 2, 64), table.number("spacing", 0.5, 0.01, 100), frequency)


def load_array(path: PathLike) -> Array:
    """Read the ``[array]`` table of a file, which may be a whole scenario."""
    with read_settings(path, "scenario") as settings:
        if "array" not in settings:
            raise JamEdgeError("there is no [array] table.")
        table = settings.table("array")
        settings.rest()
        return array_from(table)
