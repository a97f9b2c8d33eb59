"""Multi-tile synchronization, through either of the two patches that add it to xrfdc."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from .design import Board

_GATE = (
    "u32 XRFdc_MTS_Sysref_Config(XRFdc *, XRFdc_MultiConverter_Sync_Config *,"
    " XRFdc_MultiConverter_Sync_Config *, u32);"
)
_SYSREF_SECONDS = 1e-3  # thousands of edges
SYSREF_HIGH, SYSREF_LOW = 0x13A, 0x13B  # the LMK04828's divider


def set_reference_clocks(xrfclk: Any, board: Board) -> None:
    """Program the clock chips, with a SYSREF that divides the fabric's clock. xrfclk has no call for that."""
    program = partial(xrfclk.set_ref_clks, lmk_freq=board.lmk_mhz, lmx_freq=board.reference_mhz)
    program()  # the first call reads its register files, over any change to them
    if board.sysref_divider is None:
        return
    words = xrfclk.xrfclk._Config[board.lmk_chip.lower()].get(board.lmk_mhz, [])
    stock = list(words)
    divider = dict(zip((SYSREF_HIGH, SYSREF_LOW), divmod(board.sysref_divider, 256), strict=True))
    words[:] = [word & ~0xFF | divider.get(word >> 8, word & 0xFF) for word in stock]
    try:
        program()
    finally:
        words[:] = stock


def synchronize(xrfdc: Any, rfdc: Any, board: Board, arm_mixers: Callable[[], None]) -> bool:
    """Align the ADC tiles, and restart their NCOs on one SYSREF edge. Return whether that was possible.

    ``arm_mixers`` leaves each mixer waiting for that edge. One DAC needs no alignment.
    """
    if hasattr(rfdc, "adc_mts_sync"):  # the University of Strathclyde's patch
        rfdc.adc_mts_init(RefTile=board.reference_tile)
        dac, adc, align = rfdc.dac_mts_config, rfdc.adc_mts_config, rfdc.adc_mts_sync
    elif hasattr(rfdc, "mts_adc"):  # AMD's, whose library has the gate but does not declare it
        xrfdc._ffi.cdef(_GATE, override=True)
        dac, adc, align = rfdc.mts_dac_config, rfdc.mts_adc_config, rfdc.mts_adc
    else:
        return False

    def gate(is_open: bool) -> None:
        rfdc._call_function("MTS_Sysref_Config", dac, adc, int(is_open))
        time.sleep(_SYSREF_SECONDS)

    tiles = {port.tile for port in board.adcs}
    dac.Tiles, adc.Tiles = 0, sum(1 << tile for tile in tiles)
    adc.RefTile, adc.Target_Latency, adc.SysRef_Enable = board.reference_tile, -1, 1
    try:
        gate(True)
        align()
    except RuntimeError:  # no SYSREF, or an overlay built without it
        return False
    if len({adc.Latency[tile] for tile in tiles}) > 1:
        return False
    gate(False)  # or each mixer would take the first edge after its own setting
    arm_mixers()
    gate(True)
    gate(False)
    return True
