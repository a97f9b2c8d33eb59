"""Opens a radio by name. pynq is imported only for the radios that need it."""

import os
from collections.abc import Sequence
from importlib import import_module
from numbers import Integral
from pathlib import Path

from ..errors import JamEdgeError
from ..files import PathLike
from ..signals.bench import Bench
from ..signals.scenario import Scenario, load_scenario
from .backend import Backend
from .design import BOARDS, CAPABILITIES, RFSOC4X2
from .guarded import GuardedRadio
from .protocol import Radio
from .sim import SimBackend

RADIOS = ("sim", "emulated", "board", "emulated:mts", "emulated:base", "board:mts", "board:base")

_PYNQ_MARKER = Path("/proc/device-tree/chosen/pynq_board")  # how pynq itself knows that it is on a board


def on_board() -> bool:
    """Whether this machine is a PYNQ board."""
    return _PYNQ_MARKER.exists()


def open_radio(
    name: str,
    *,
    seed: int = 0,
    scenario: Scenario | PathLike | None = None,
    cabled: bool = False,
    bitfile: PathLike | None = None,
    faults: Sequence[str] = (),
) -> Radio:
    """Open ``"sim"``, ``"emulated"`` or ``"board"``, with the DAC off. Use it in a ``with`` block.

    ``seed`` fixes the bench model of the first two, and ``scenario`` gives it an array and a sky.
    A board loads ``bitfile``, by default the path in ``JAM_EDGE_BITFILE``, and transmits only if
    ``cabled=True`` states that its output is cabled or shielded.
    ``":mts"`` or ``":base"`` after the last two names selects one of AMD's prebuilt overlays.
    ``faults`` are injected into ``"emulated"`` before it starts.
    """
    check_radio(name, faults)
    if not isinstance(seed, Integral) or seed < 0:
        raise JamEdgeError(f"The seed must be a whole number, 0 or more, not {seed!r}.")
    kind, _, overlay = name.partition(":")
    if kind == "board" and scenario is not None:
        raise JamEdgeError("A scenario's sky exists only in software: use the sim or the emulated radio.")
    if kind != "board" and bitfile is not None:
        raise JamEdgeError(f"The {name} radio loads no bitfile: leave it out, or open the board.")
    sky = scenario if scenario is None or isinstance(scenario, Scenario) else load_scenario(scenario)

    def start() -> Backend:
        if overlay:
            from .prebuilt.opening import open_prebuilt

            return open_prebuilt(
                overlay, emulated=kind == "emulated", seed=seed, scenario=sky, bitfile=bitfile
            )
        if kind == "board":
            return _board(bitfile)
        bench = Bench(CAPABILITIES.sample_rate, CAPABILITIES.center_frequency, seed, scenario=sky)
        return SimBackend(bench) if kind == "sim" else _emulated(bench, faults)

    if kind == "board":
        _require_board([RFSOC4X2.name] if overlay else list(BOARDS))
        from .exclusive import BoardRadio

        return BoardRadio(_PYNQ_MARKER, start, may_transmit=cabled is True)
    if kind == "emulated":
        _require_pynq()
    return GuardedRadio(start())


def check_radio(name: str, faults: Sequence[str] = ()) -> None:
    """Refuse a name that is no radio's, and faults on a radio that takes none."""
    if name not in RADIOS:
        raise JamEdgeError(f"There is no radio called {name!r}: choose from {', '.join(RADIOS)}.")
    if faults and name != "emulated":
        raise JamEdgeError(f"The {name} radio takes no faults: use the emulated radio.")


def _require_pynq() -> None:
    try:
        import_module("pynq")
    except ImportError as error:
        raise JamEdgeError(
            "The emulated radio needs pynq: install the extra with pip install 'jam_edge[emulator]', "
            "on Linux with Python 3.12 or older, or use the sim radio."
        ) from error


def _board_name() -> str:
    return os.environ.get("BOARD", RFSOC4X2.name)


def _require_board(supported: list[str]) -> None:
    if not on_board():
        raise JamEdgeError("This machine is not a PYNQ board: use the sim or the emulated radio here.")
    if _board_name() not in supported:
        raise JamEdgeError(f"The overlay is for the {' or '.join(supported)}, but this is a {_board_name()}.")
    try:
        for module in ("xrfclk", "xrfdc"):
            import_module(module)
        _ = import_module("pynq").Device.active_device
    except (ImportError, RuntimeError, OSError) as error:
        raise JamEdgeError(
            f"PYNQ's RFSoC drivers did not load ({error}): run as root, in the image's pynq-venv."
        ) from error


def _emulated(bench: Bench, faults: Sequence[str]) -> Backend:
    if len(bench.channels) != CAPABILITIES.channels:
        raise JamEdgeError(
            f"The emulated board has {CAPABILITIES.channels} inputs, but the scenario's array has "
            f"{len(bench.channels)} elements: use the sim radio."
        )
    from .emulator.device import EmulatedDevice
    from .supervised import SupervisedBackend

    return SupervisedBackend(EmulatedDevice(bench, faults=faults).platform())


def _board(bitfile: PathLike | None) -> Backend:
    if not (bitfile := bitfile or os.environ.get("JAM_EDGE_BITFILE")):
        raise JamEdgeError(
            "The board needs our overlay's .bit file: deploy it with --bitfile or set JAM_EDGE_BITFILE, "
            "or use one of AMD's overlays as the radio board:mts or board:base."
        )
    import pynq
    import xrfclk
    import xrfdc

    from .bring_up import Platform
    from .supervised import SupervisedBackend

    board = BOARDS[_board_name()]
    return SupervisedBackend(
        Platform(pynq.Device.active_device, xrfdc, xrfclk, Path(bitfile).resolve(), board)
    )
