"""From a board at rest to our overlay with its converters running."""

import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pynq

from ..errors import JamEdgeError
from . import registers as reg
from .backend import Capabilities
from .converters import ClockError, check_clocks, configure_converters
from .design import CAPABILITIES, CORE, DMA, RFDC, RFSOC4X2, Board
from .exclusive import lock
from .synchronization import set_reference_clocks


def new_epoch() -> str:
    """A name that no other start of any radio has."""
    return uuid.uuid4().hex


class Tiles:
    """The converters of the overlay that was loaded last."""

    def attach(self, xrfdc: Any, overlay: Any, board: Board) -> None:
        """Take over a newly loaded overlay's converters."""
        self._xrfdc, self._rfdc, self._board = xrfdc, xrfdc.RFdc(overlay.ip_dict[RFDC.name]), board

    def restart(self) -> str | None:
        """Lock, synchronize and tune them. Return a new epoch if they could not be synchronized."""
        with _starting(self._board):
            synchronized = configure_converters(
                self._xrfdc, self._rfdc, self._board, CAPABILITIES.center_frequency
            )
        return None if synchronized else new_epoch()

    def check(self) -> None:
        """Raise ``ClockError`` if one has left its rate since the last restart."""
        check_clocks(self._xrfdc, self._rfdc, self._board)


@dataclass(frozen=True)
class Platform:
    """All that differs between a board and the emulator."""

    device: Any
    xrfdc: Any
    xrfclk: Any
    bitfile: Path
    board: Board = RFSOC4X2
    clock_settling_seconds: float = 1.0
    tiles: Tiles = field(default_factory=Tiles, compare=False, repr=False)


def bring_up(platform: Platform, resources: ExitStack) -> tuple[Any, Capabilities]:
    """Return the loaded overlay, with the DAC off, and what it can do. ``resources`` keeps it ours."""
    if np.lib.NumpyVersion(np.__version__).major > 1:
        raise JamEdgeError(f"pynq's buffers fail with numpy {np.__version__}: pip install 'numpy<2'.")
    claim(platform.bitfile, resources)
    with _starting(platform.board):
        # Clocks come first: a tile that is running while they change can lock at the wrong rate.
        set_reference_clocks(platform.xrfclk, platform.board)
        time.sleep(platform.clock_settling_seconds)
        try:
            overlay, epoch = _load(platform), platform.tiles.restart()
        except ClockError:  # it still happens after power-up, and a second load cures it
            overlay, epoch = _load(platform), platform.tiles.restart()
    return overlay, replace(CAPABILITIES, ports=tuple(port.name for port in platform.board.adcs), epoch=epoch)


@contextmanager
def _starting(board: Board) -> Iterator[None]:
    try:
        yield
    except (RuntimeError, OSError) as error:
        raise JamEdgeError(f"The {board.name} did not start ({error}).") from error


def _load(platform: Platform) -> Any:
    overlay = pynq.Overlay(str(platform.bitfile), download=False, device=platform.device)
    if missing := [block.name for block in (CORE, DMA, RFDC) if block.name not in overlay.ip_dict]:
        raise JamEdgeError(f"{platform.bitfile} is not a jam_edge overlay: it has no {missing[0]} block.")
    overlay.download()
    mmio = getattr(overlay, CORE.name).mmio
    if (mmio.read(reg.ID.offset), mmio.read(reg.VERSION.offset)) != (reg.CORE_ID, reg.MAP_VERSION):
        raise JamEdgeError(
            f"{platform.bitfile} does not have version {reg.MAP_VERSION} of the jam_edge core: "
            "use the overlay built from this release."
        )
    mmio.write(reg.PLAYER_COMMAND.offset, int(reg.Command.STOP))
    platform.tiles.attach(platform.xrfdc, overlay, platform.board)
    return overlay


def claim(bitfile: Path, resources: ExitStack) -> None:
    """Lock the overlay's file, because a second load would reset the hardware under its first user."""
    try:
        lock(resources.enter_context(bitfile.open("rb")).fileno())
    except OSError as error:
        raise JamEdgeError(f"Cannot read the overlay {bitfile} ({error.strerror}).") from error
