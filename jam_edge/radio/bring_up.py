"""From a board at rest to our overlay with its converters running."""

import fcntl
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pynq

from ..errors import JamEdgeError
from . import registers as reg
from .backend import Capabilities
from .converters import configure_converters
from .design import CAPABILITIES, CORE, DMA, RFDC, RFSOC4X2, Board


@dataclass(frozen=True)
class Platform:
    """All that differs between a board and the emulator."""

    device: Any
    xrfdc: Any
    xrfclk: Any
    bitfile: Path
    board: Board = RFSOC4X2
    clock_settling_seconds: float = 1.0


def bring_up(platform: Platform, resources: ExitStack) -> tuple[Any, Capabilities]:
    """Return the loaded overlay, with the DAC off, and what it can do. ``resources`` keeps it ours."""
    if np.lib.NumpyVersion(np.__version__).major > 1:
        raise JamEdgeError(f"pynq's buffers fail with numpy {np.__version__}: pip install 'numpy<2'.")
    claim(platform.bitfile, resources)
    try:
        overlay = _load(platform)
        rfdc = platform.xrfdc.RFdc(overlay.ip_dict[RFDC.name])
        configure_converters(platform.xrfdc, rfdc, platform.board, CAPABILITIES.center_frequency)
    except (RuntimeError, OSError) as error:
        raise JamEdgeError(f"The {platform.board.name} did not start ({error}).") from error
    return overlay, CAPABILITIES


def _load(platform: Platform) -> Any:
    # Clocks come first: a tile that is running while they change can lock at the wrong rate.
    platform.xrfclk.set_ref_clks(lmk_freq=platform.board.lmk_mhz, lmx_freq=platform.board.reference_mhz)
    time.sleep(platform.clock_settling_seconds)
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
    return overlay


def claim(bitfile: Path, resources: ExitStack) -> None:
    """Lock the overlay's file, because a second load would reset the hardware under its first user."""
    try:
        fcntl.flock(resources.enter_context(bitfile.open("rb")), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError as error:
        raise JamEdgeError(
            "The board is already open, here or in another program: close that radio."
        ) from error
    except OSError as error:
        raise JamEdgeError(f"Cannot read the overlay {bitfile} ({error.strerror}).") from error
