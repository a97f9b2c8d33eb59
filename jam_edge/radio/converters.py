"""Sets up the RF data converters through xrfdc, and checks their settings and their rate."""

import math
import time
from collections.abc import Iterator
from typing import Any

from ..errors import JamEdgeError
from .design import Board, Port
from .synchronization import synchronize
from .waiting import wait_until

INTERNAL_PLL = 1
PLL_LOCKED = 2  # and 1 when not, so both are truthy
ADC, DAC = 0, 1
FIFO_SLIPPED = 0x3  # the sticky overflow and underflow flags of the FIFO between a tile and the fabric

_SLIP_SECONDS = 2e-3  # a FIFO of a few words slips within this at an error of 100 ppm


class ClockError(JamEdgeError):
    """A tile does not run at the board's rate."""


def configure_converters(xrfdc: Any, rfdc: Any, board: Board, center_frequency: float) -> bool:
    """Lock the tiles at the board's rate, and mix 0 Hz up to ``center_frequency`` and back.

    Return whether the ADC tiles are synchronized, so that their offsets are the same at every start.
    """
    for kind in (DAC, ADC):
        for tile, ports in _tiles(rfdc, board, kind):
            _lock(tile, board, _names(ports))
            for port in ports:
                block = tile.blocks[port.block]
                _check_factor(
                    block.InterpolationFactor if kind == DAC else block.DecimationFactor, board, port
                )
            tile.SetupFIFO(True)

    def tune(kind: int, event: int) -> None:
        for tile, ports in _tiles(rfdc, board, kind):
            for port in ports:
                _tune(xrfdc, tile.blocks[port.block], kind, center_frequency / 1e6, event)
            tile.SetupFIFO(True)  # a failed synchronization may leave it off

    tune(DAC, xrfdc.EVNT_SRC_TILE)
    synchronized = synchronize(xrfdc, rfdc, board, lambda: tune(ADC, xrfdc.EVNT_SRC_SYSREF))
    if not synchronized:
        tune(ADC, xrfdc.EVNT_SRC_TILE)  # the ADCs refuse IMMEDIATE
    for kind in (ADC, DAC):
        for _, (port, *_) in _tiles(rfdc, board, kind):
            for call in ("IntrEnable", "IntrClr"):
                rfdc._call_function(call, kind, port.tile, port.block, FIFO_SLIPPED)
    time.sleep(_SLIP_SECONDS)
    check_clocks(xrfdc, rfdc, board)
    return synchronized


def check_clocks(xrfdc: Any, rfdc: Any, board: Board) -> None:
    """Raise ``ClockError`` if any tile has run at another rate since it was configured.

    A PLL can report lock at the wrong rate. The fabric's clock does not come from those PLLs, so the
    FIFO between the two slips, even if every tile is wrong alike, and with nothing transmitted.
    """
    flags = xrfdc._ffi.new("u32 *")
    for kind in (ADC, DAC):
        for tile, ports in _tiles(rfdc, board, kind):
            # Not through xrfdc's wrapper, which swallows what other threads print meanwhile.
            failed = xrfdc._lib.XRFdc_GetIntrStatus(
                rfdc._instance, kind, ports[0].tile, ports[0].block, flags
            )
            if not failed and not flags[0] & FIFO_SLIPPED:
                continue
            if tile.PLLLockStatus != PLL_LOCKED:
                raise ClockError(
                    f"The samples of {_names(ports)} did not arrive, because the PLL lost lock: "
                    f"check its {board.reference_mhz:g} MHz reference clock."
                )
            raise ClockError(
                f"The PLL of {_names(ports)} reports lock but has run at the wrong rate: "
                "open the radio again, and power-cycle the board if that does not help."
            )


def _tiles(rfdc: Any, board: Board, kind: int) -> Iterator[tuple[Any, list[Port]]]:
    tiles, ports = (rfdc.dac_tiles, (board.dac,)) if kind == DAC else (rfdc.adc_tiles, board.adcs)
    for index in dict.fromkeys(port.tile for port in ports):
        yield tiles[index], [port for port in ports if port.tile == index]


def _names(ports: list[Port]) -> str:
    return " and ".join(port.name for port in ports)


def _lock(tile: Any, board: Board, ports: str) -> None:
    unlocked = f"The PLL of {ports} did not lock: check its {board.reference_mhz:g} MHz reference clock."
    try:
        tile.DynamicPLLConfig(INTERNAL_PLL, board.reference_mhz, board.converter_mhz)
    except RuntimeError as error:
        raise ClockError(unlocked) from error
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


def _tune(xrfdc: Any, block: Any, kind: int, mhz: float, event: int) -> None:
    block.NyquistZone = 1
    block.MixerSettings = {  # every key, as those left out become 0
        "Freq": mhz if kind == DAC else -mhz,
        "PhaseOffset": 0.0,
        "EventSource": event,
        "CoarseMixFreq": xrfdc.COARSE_MIX_OFF,
        "MixerMode": xrfdc.MIXER_MODE_C2R if kind == DAC else xrfdc.MIXER_MODE_R2C,
        "FineMixerScale": xrfdc.MIXER_SCALE_1P0,
        "MixerType": xrfdc.MIXER_TYPE_FINE,
    }
    block.ResetNCOPhase()
    if event != xrfdc.EVNT_SRC_SYSREF:
        block.UpdateEvent(xrfdc.EVENT_MIXER)
