"""Opens one of AMD's overlays, on a board or on the emulator."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ...errors import JamEdgeError
from ...files import PathLike
from ...signals.scenario import Scenario
from ..backend import Backend
from ..bring_up import Platform
from .base import BaseBackend
from .designs import BASE_BOARD, MTS_BOARD
from .mts import MtsBackend

_PACKAGES = {"mts": "rfsoc_mts", "base": "pynq.overlays.base"}
_REMEDIES = {"mts": "run install.sh of Xilinx/RFSoC-MTS", "base": "use AMD's PYNQ image for the RFSoC4x2"}


def open_prebuilt(
    overlay: str,
    *,
    emulated: bool,
    seed: int = 0,
    scenario: Scenario | None = None,
    bitfile: PathLike | None = None,
) -> Backend:
    """Open ``"mts"`` or ``"base"``. A board loads ``bitfile``, by default the one that AMD installs."""
    if overlay not in _PACKAGES:
        raise JamEdgeError(f"There is no prebuilt overlay {overlay!r}: choose from {', '.join(_PACKAGES)}.")
    driver, board = (MtsBackend, MTS_BOARD) if overlay == "mts" else (BaseBackend, BASE_BOARD)
    if emulated:
        from .emulator.base import BaseDevice
        from .emulator.mts import MtsDevice

        device: Any = (MtsDevice if overlay == "mts" else BaseDevice)(seed, scenario)
        return driver(device.platform(), device.memory_file)
    import pynq
    import xrfclk
    import xrfdc

    path = Path(bitfile).resolve() if bitfile else installed_bitfile(overlay)
    return driver(Platform(pynq.Device.active_device, xrfdc, xrfclk, path, board), Path("/dev/mem"))


def installed_bitfile(overlay: str) -> Path:
    """The .bit file in AMD's package, which is found without importing it."""
    spec = find_spec(_PACKAGES[overlay])
    for folder in (spec and spec.submodule_search_locations) or ():
        if (path := Path(folder, f"{overlay}.bit")).is_file():
            return path
    raise JamEdgeError(f"{overlay}.bit is not installed: {_REMEDIES[overlay]}, or pass bitfile=.")
