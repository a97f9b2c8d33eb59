"""A stand-in for PYNQ's xrfdc, which needs a board. It keeps the original's names and its traps.

Like the stock library, it has no calls for multi-tile synchronization.
"""

from collections.abc import Mapping
from typing import Any

from ...samples import AnyArray
from ...signals.bench import Bench
from ..converters import INTERNAL_PLL, PLL_LOCKED
from ..design import Board, Port
from .xrfclk import ClockChips

EVNT_SRC_IMMEDIATE, EVNT_SRC_SLICE, EVNT_SRC_TILE, EVNT_SRC_SYSREF, EVNT_SRC_MARKER, EVNT_SRC_PL = range(6)
EVENT_MIXER = 1
MIXER_MODE_OFF, MIXER_MODE_C2C, MIXER_MODE_C2R, MIXER_MODE_R2C, MIXER_MODE_R2R = range(5)
MIXER_TYPE_COARSE, MIXER_TYPE_FINE, MIXER_TYPE_OFF = 1, 2, 3
MIXER_SCALE_AUTO, MIXER_SCALE_1P0, MIXER_SCALE_0P7 = range(3)
COARSE_MIX_OFF, COARSE_MIX_BYPASS = 0, 0x10
CLK_SRC_PLL, CLK_SRC_EXT = INTERNAL_PLL, 2  # the C driver takes only 0 and 1, so the second always fails

_MIXER_KEYS = (
    "Freq",
    "PhaseOffset",
    "EventSource",
    "CoarseMixFreq",
    "MixerMode",
    "FineMixerScale",
    "MixerType",
)
_PLL_UNLOCKED = 1
_VCO_MHZ = (8500, 13200)  # the ADC's range, used for both kinds of tile
_FEEDBACK_DIVIDERS = range(13, 129)
_OUTPUT_DIVIDERS = (3, *range(2, 29, 2))


def _require(condition: object, function: str) -> None:
    if not condition:
        raise RuntimeError(f"Function XRFdc_{function} call failed")


class _WriteThrough(dict[str, float]):
    """Mixer settings that go back to their block when a key is assigned."""

    def __init__(self, settings: Mapping[str, float], block: "Block") -> None:
        super().__init__(settings)
        self._block = block

    def __setitem__(self, key: str, value: float) -> None:
        super().__setitem__(key, value)
        self._block.MixerSettings = self


class Block:
    """One converter. New mixer settings wait for their event."""

    def __init__(self, is_adc: bool, enabled: bool, factor: int) -> None:
        self._is_adc, self._enabled = is_adc, enabled
        self._settings = self._active = dict.fromkeys(_MIXER_KEYS, 0.0)
        self.NyquistZone = 1
        setattr(self, "DecimationFactor" if is_adc else "InterpolationFactor", factor)

    @property
    def MixerSettings(self) -> dict[str, float]:
        _require(self._enabled, "GetMixerSettings")
        return _WriteThrough(self._settings, self)

    @MixerSettings.setter
    def MixerSettings(self, given: dict[str, float]) -> None:
        settings = {key: given.get(key, 0) for key in _MIXER_KEYS}
        refused = (EVNT_SRC_IMMEDIATE, EVNT_SRC_SLICE) if self._is_adc else ()
        valid = settings["EventSource"] not in refused and abs(settings["PhaseOffset"]) < 180
        _require(self._enabled and valid, "SetMixerSettings")
        self._settings = settings
        if settings["EventSource"] == EVNT_SRC_IMMEDIATE:
            self._active = settings

    def UpdateEvent(self, event: int) -> None:
        _require(self._enabled and self._settings["EventSource"] <= EVNT_SRC_TILE, "UpdateEvent")
        if event == EVENT_MIXER:
            self._active = self._settings

    @property
    def shift_hz(self) -> float:
        """How far the mixer really moves a signal. Not part of xrfdc."""
        mode = MIXER_MODE_R2C if self._is_adc else MIXER_MODE_C2R
        mixing = (self._active["MixerType"], self._active["MixerMode"]) == (MIXER_TYPE_FINE, mode)
        return 1e6 * self._active["Freq"] if mixing else 0.0


class Tile:
    """A PLL and four blocks, which are listed whether the design enables them or not."""

    def __init__(self, blocks: list[Block], clocks: ClockChips, board: Board) -> None:
        self.blocks = blocks
        self.FIFOStatus = 0
        self._clocks = clocks
        self._reference_mhz, self._rate_mhz = board.reference_mhz, board.converter_mhz

    @property
    def PLLLockStatus(self) -> int:
        return PLL_LOCKED if self._clocks.reference_mhz == self._reference_mhz else _PLL_UNLOCKED

    @property
    def PLLConfig(self) -> dict[str, float]:
        return {"Enabled": 1, "RefClkFreq": self._reference_mhz, "SampleRate": self._rate_mhz / 1e3}

    def DynamicPLLConfig(self, source: int, ref_clk_freq: float, samp_rate: float) -> None:
        """Take the nearest rate that the dividers reach, and fail if the PLL does not lock."""
        _require(source in (0, INTERNAL_PLL), "DynamicPLLConfig")
        vcos = [
            ref_clk_freq * n for n in _FEEDBACK_DIVIDERS if _VCO_MHZ[0] <= ref_clk_freq * n <= _VCO_MHZ[1]
        ]
        _require(vcos, "DynamicPLLConfig")
        rates = [vco / divider for vco in vcos for divider in _OUTPUT_DIVIDERS]
        self._reference_mhz, self._rate_mhz = ref_clk_freq, min(rates, key=lambda rate: abs(rate - samp_rate))
        _require(self.PLLLockStatus == PLL_LOCKED, "DynamicPLLConfig")

    def SetupFIFO(self, enable: bool) -> None:
        self.FIFOStatus = int(enable)

    @property
    def streaming(self) -> bool:
        """Whether samples flow between the tile and the fabric. Not part of xrfdc."""
        return self.PLLLockStatus == PLL_LOCKED and bool(self.FIFOStatus)


class Converters:
    """The data converter as a bitstream leaves it, with its mixers off."""

    def __init__(self, board: Board, clocks: ClockChips) -> None:
        def tiles(is_adc: bool, ports: tuple[Port, ...]) -> list[Tile]:
            used = {(port.tile, port.block) for port in ports}
            return [
                Tile([Block(is_adc, (t, b) in used, board.decimation) for b in range(4)], clocks, board)
                for t in range(4)
            ]

        self._board = board
        self.adc_tiles, self.dac_tiles = tiles(True, board.adcs), tiles(False, (board.dac,))

    @property
    def transmitting(self) -> bool:
        """Whether the DAC takes samples."""
        return self.dac_tiles[self._board.dac.tile].streaming

    @property
    def receiving(self) -> bool:
        """Whether every ADC gives samples."""
        return all(self.adc_tiles[port.tile].streaming for port in self._board.adcs)

    @property
    def detuning(self) -> list[float]:
        """Where each channel sees the DAC's 0 Hz."""
        up = self.dac_tiles[self._board.dac.tile].blocks[self._board.dac.block].shift_hz
        return [up + self.adc_tiles[port.tile].blocks[port.block].shift_hz for port in self._board.adcs]

    def capture(self, bench: Bench, length: int, playing: bool) -> AnyArray:
        """What the ADCs give next, as int16 shaped ``(channels, length, 2)``."""
        return bench.capture(length, source_on=playing and self.transmitting, detuning=self.detuning)


class RFdc:
    """The driver. It has no ``bindto``, so that it never displaces the real one on a board."""

    def __init__(self, description: Mapping[str, Any]) -> None:
        converters: Converters = description["device"].converters
        self.adc_tiles, self.dac_tiles = converters.adc_tiles, converters.dac_tiles
