"""What a board's image holds, which decides the wheels that it can take."""

import json
from dataclasses import dataclass
from pathlib import Path

from jam_edge.errors import JamEdgeError

from .ssh import Connection

ON_BOARD = Path(__file__).with_name("on_board")


@dataclass(frozen=True)
class Board:
    """The answer of ``on_board/probe.py``."""

    markers: dict[str, str]  # the values of PEP 508's environment markers
    glibc: str
    versions: dict[str, str]  # of the image's pynq and numpy
    limits: list[str]  # what the image's pynq asks of other packages
    wheels: list[str]  # left by the last deployment
    has_overlay: bool

    @property
    def constraints(self) -> str:
        """A constraints file that keeps the image's pynq working. With numpy 2 it cannot allocate."""
        return "\n".join(["numpy<2", f"pynq=={self.versions['pynq']}", *self.limits, ""])

    @property
    def platforms(self) -> list[str]:
        """The wheel tags that the board runs, best first."""
        newest = int(self.glibc.split(".")[1])
        names = [*(f"manylinux_2_{minor}" for minor in range(newest, 16, -1)), "manylinux2014"]
        return [f"{name}_{self.markers['platform_machine']}" for name in names]

    def __str__(self) -> str:
        packages = ", ".join(f"{name} {version}" for name, version in sorted(self.versions.items()))
        machine, python = self.markers["platform_machine"], self.markers["python_full_version"]
        return f"{machine}, glibc {self.glibc}, Python {python}, {packages}"


def probe(connection: Connection, python: str) -> Board:
    """Ask the board's Python about itself, and refuse a board that cannot run jam_edge."""
    if connection.output(["sh", "-c", 'test -x "$1" && echo found; true', "sh", python]) != "found":
        raise JamEdgeError(
            f"{connection.target} has no {python}: boot a PYNQ image, or name its Python with --python."
        )
    with (ON_BOARD / "probe.py").open("rb") as script:
        board = Board(**json.loads(connection.output([python, "-IB", "-"], script)))
    if "pynq" not in board.versions:
        raise JamEdgeError(f"The board's {python} has no pynq: name the image's Python with --python.")
    if tuple(map(int, board.markers["python_version"].split("."))) < (3, 10):
        raise JamEdgeError(f"The board ({board}) is too old: boot PYNQ 3.0 or later, for Python 3.10.")
    return board
