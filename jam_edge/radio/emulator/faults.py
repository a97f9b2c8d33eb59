"""Faults that the emulated board can be given, when it opens or at any time after."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from ...errors import JamEdgeError
from ..design import RFSOC4X2, Board

CLOCK_FAULTS = ("pll_unlocked", "pll_slow")  # of every tile, or of the tile that holds a port
INPUT_FAULTS = ("inverted", "unplugged", "clipping", "spur")  # of the second input, or of a port
BOARD_FAULTS = ("dma_hang", "dma_error", "no_cma", "stale_cache", "stock_xrfdc", "no_sysref")
FAULTS = CLOCK_FAULTS + INPUT_FAULTS + BOARD_FAULTS


class Faults:
    """The faults in force. Each is ``NAME`` or ``NAME:PORT``, and lasts until cleared, from any thread."""

    def __init__(self, board: Board = RFSOC4X2, faults: Iterable[str] = ()) -> None:
        self._board = board
        self._active: set[tuple[str, str | None]] = set()
        self._injected: Counter[tuple[str, str | None]] = Counter()
        for fault in [faults] if isinstance(faults, str) else faults:
            self.inject(fault)

    def inject(self, fault: str) -> None:
        """Start a fault."""
        key = self._parse(fault)
        self._injected[key] += 1
        self._active.add(key)

    def clear(self, fault: str | None = None) -> None:
        """End one fault, or all."""
        if fault is None:
            self._active.clear()
        else:
            self._active.discard(self._parse(fault))

    def has(self, name: str, *ports: str) -> bool:
        """Whether a fault is in force, on the whole board or on one of ``ports``."""
        return any((name, port) in self._active for port in (None, *ports))

    def clock_upsets(self, *ports: str) -> int:
        """How many clock faults these ports have had, including those that are over."""
        return sum(self._injected[name, port] for name in CLOCK_FAULTS for port in (None, *ports))

    def _parse(self, fault: str) -> tuple[str, str | None]:
        name, _, port = str(fault).partition(":")
        if name not in FAULTS:
            raise JamEdgeError(f"There is no fault called {name!r}: choose from {', '.join(FAULTS)}.")
        inputs = [adc.name for adc in self._board.adcs]
        if not port:
            return name, inputs[1] if name in INPUT_FAULTS else None
        if name in BOARD_FAULTS:
            raise JamEdgeError(f"{name} is a fault of the whole board: leave out :{port}.")
        ports = inputs + [self._board.dac.name] * (name in CLOCK_FAULTS)
        if port not in ports:
            raise JamEdgeError(f"{name} cannot be put on {port!r}: choose from {', '.join(ports)}.")
        return name, port


def faults_of(radio: Any) -> Faults:
    """Return the faults of a radio opened as ``"emulated"``."""
    try:
        faults: Faults = radio.backend.platform.device.faults
    except AttributeError:
        raise JamEdgeError('Only the emulated radio takes faults: use open_radio("emulated").') from None
    return faults
