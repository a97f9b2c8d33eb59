"""Sets up the RF data converters through xrfdc, and checks that they took the settings."""

import math
from typing import Any

from ..errors import JamEdgeError
from .design import Board, Port
from .waiting import wait_until

INTERNAL_PLL = 1
PLL_LOCKED = 2  # and 1 when not, so both are truthy


def configure_converters(xrfdc: Any, rfdc: Any, board: Board, center_frequency: float) -> None:
    """Lock the tiles at the board's rate, and mix 0 Hz up to ``center_frequency`` and back."""
    mhz = center_frequency / 1e6
    sides = [
        (rfdc.dac_tiles, (board.dac,), mhz, xrfdc.MIXER_MODE_C2R, "InterpolationFactor"),
        (rfdc.adc_tiles, board.adcs, -mhz, xrfdc.MIXER_MODE_R2C, "DecimationFactor"),
    ]
    for tiles, ports, mixer_mhz, mode, factor in sides:
        for index in sorted({port.tile for port in ports}):
            tile, on_tile = tiles[index], [port for port in ports if port.tile == index]
            _lock(tile, board, " and ".join(port.name for port in on_tile))
            for port in on_tile:
                _check_factor(getattr(tile.blocks[port.block], factor), board, port)
                _tune(xrfdc, tile.blocks[port.block], mixer_mhz, mode)
            tile.SetupFIFO(True)


def _lock(tile: Any, board: Board, ports: str) -> None:
    unlocked = f"The PLL of {ports} did not lock: check its {board.reference_mhz:g} MHz reference clock."
    try:
        tile.DynamicPLLConfig(INTERNAL_PLL, board.reference_mhz, board.converter_mhz)
    except RuntimeError as error:
        raise JamEdgeError(unlocked) from error
    wait_until(lambda: tile.PLLLockStatus == PLL_LOCKED, unlocked)
    actual_mhz = 1e3 * tile.PLLConfig["SampleRate"]  # xrfdc takes the nearest rate without complaint
    if not math.isclose(actual_mhz, board.converter_mhz, rel_tol=1e-5):
        raise JamEdgeError(
            f"The PLL of {ports} gives {actual_mhz:g} MS/s, not {board.converter_mhz:g}: "
            f"that rate cannot be made from a {board.reference_mhz:g} MHz reference."
        )


def _check_factor(factor: int, board: Board, port: Port) -> None:
    if factor != board.decimation:
        raise JamEdgeError(
            f"The overlay resamples {port.name} by {factor}, not {board.decimation}: "
            f"use the one built for the {board.name}."
        )


def _tune(xrfdc: Any, block: Any, mhz: float, mode: int) -> None:
    block.NyquistZone = 1
    block.MixerSettings = {  # every key, as those left out become 0
        "Freq": mhz,
        "PhaseOffset": 0.0,
        "EventSource": xrfdc.EVNT_SRC_TILE,  # the ADCs refuse IMMEDIATE
        "CoarseMixFreq": xrfdc.COARSE_MIX_OFF,
        "MixerMode": mode,
        "FineMixerScale": xrfdc.MIXER_SCALE_1P0,
        "MixerType": xrfdc.MIXER_TYPE_FINE,
    }
    block.UpdateEvent(xrfdc.EVENT_MIXER)
