"""A stand-in for PYNQ's xrfdc, which needs a board. It keeps the original's names and its traps.

It has the calls of a patched library, unless the ``stock_xrfdc`` fault is in force.
"""

from collections.abc import Mapping
from copy import copy
from types import SimpleNamespace
from typing import Any

import numpy as np

from ...samples import AnyArray
from ...signals.bench import Bench
from ..converters import ADC, FIFO_SLIPPED, INTERNAL_PLL, PLL_LOCKED
from ..design import Board, Port
from .faults import Faults
from .inputs import disturbed
from .sysref import Sysref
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
_SLOW = 0.9825
_MOST_LAG = 8  # samples

PATCH = "amd"  # or "strathclyde": whose calls for synchronization ``RFdc`` has. Not part of xrfdc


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
        self.sysref_open = self.reset_armed = False  # not part of xrfdc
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
        if settings["EventSource"] == EVNT_SRC_IMMEDIATE or (self.awaits_sysref and self.sysref_open):
            self._active = settings

    def ResetNCOPhase(self) -> None:
        _require(self._enabled, "ResetNCOPhase")
        self.reset_armed = not self.sysref_open  # else an edge of its own resets it at once

    @property
    def awaits_sysref(self) -> bool:
        """Whether its event is SYSREF. Not part of xrfdc."""
        return self._settings["EventSource"] == EVNT_SRC_SYSREF

    def take_sysref(self) -> bool:
        """Apply what waits for an edge, and return whether the NCO restarted. Not part of xrfdc."""
        if not self.awaits_sysref:
            return False
        restarted, self._active, self.reset_armed = self.reset_armed, self._settings, False
        return restarted

    def UpdateEvent(self, event: int) -> None:
        _require(self._enabled and self._settings["EventSource"] <= EVNT_SRC_TILE, "UpdateEvent")
        if event == EVENT_MIXER:
            self._active, self.reset_armed = self._settings, False

    @property
    def shift_hz(self) -> float:
        """How far the mixer really moves a signal. Not part of xrfdc."""
        mode = MIXER_MODE_R2C if self._is_adc else MIXER_MODE_C2R
        mixing = (self._active["MixerType"], self._active["MixerMode"]) == (MIXER_TYPE_FINE, mode)
        return 1e6 * self._active["Freq"] if mixing else 0.0


class Tile:
    """A PLL and four blocks, which are listed whether the design enables them or not.

    Each start gives it a random ``lag`` in samples and NCO ``phase`` in degrees, which no seed fixes.
    """

    def __init__(
        self,
        blocks: list[Block],
        clocks: ClockChips,
        board: Board,
        faults: Faults | None = None,
        ports: tuple[str, ...] = (),
    ) -> None:
        self.blocks = blocks
        self.FIFOStatus = 0
        self._clocks, self._faults, self._ports = clocks, faults or Faults(board), ports
        self._reference_mhz, self._rate_mhz = board.reference_mhz, board.converter_mhz
        self._start()

    @property
    def PLLLockStatus(self) -> int:
        fed = self._clocks.reference_mhz == self._reference_mhz
        return PLL_LOCKED if fed and not self._faults.has("pll_unlocked", *self._ports) else _PLL_UNLOCKED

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
        self._start()
        _require(self.PLLLockStatus == PLL_LOCKED, "DynamicPLLConfig")

    def SetupFIFO(self, enable: bool) -> None:
        self.FIFOStatus = int(enable)

    # The rest is not part of xrfdc.

    @property
    def streaming(self) -> bool:
        """Whether samples flow between the tile and the fabric."""
        return self.PLLLockStatus == PLL_LOCKED and bool(self.FIFOStatus)

    @property
    def speed(self) -> float:
        """The true rate, over the one that it reports."""
        return _SLOW if self._faults.has("pll_slow", *self._ports) else 1.0

    @property
    def at_rate(self) -> bool:
        """Whether it keeps step with the fabric."""
        return self.PLLLockStatus == PLL_LOCKED and self.speed == 1

    @property
    def slipped(self) -> bool:
        """The FIFO's sticky flags."""
        return not self.at_rate or self._upsets != self._faults.clock_upsets(*self._ports)

    def clear_slip(self) -> None:
        """Clear the FIFO's flags."""
        self._upsets: int | None = self._faults.clock_upsets(*self._ports)

    def gate_sysref(self, is_open: bool, together: bool) -> None:
        """Let edges in or not. The NCO's phase is known only if all tiles restart ``together``."""
        for block in self.blocks:
            block.sysref_open = is_open
            if is_open and block.take_sysref() and together:
                self.phase = 0.0

    def _start(self) -> None:
        rng = np.random.default_rng()
        self.lag, self.phase = int(rng.integers(_MOST_LAG)), rng.uniform(0, 360)
        self._upsets = None  # starting sets the flags


class Converters:
    """The data converter as a bitstream leaves it, with its mixers off."""

    def __init__(self, board: Board, clocks: ClockChips, faults: Faults | None = None) -> None:
        def tile(is_adc: bool, ports: list[Port]) -> Tile:
            used = {port.block for port in ports}
            blocks = [Block(is_adc, b in used, board.decimation) for b in range(4)]
            return Tile(blocks, clocks, board, self.faults, tuple(port.name for port in ports))

        def sysref_usable() -> bool:
            cycles = board.converter_mhz / board.decimation / clocks.sysref_mhz
            whole = board.sysref_divider is None or abs(cycles - round(cycles)) < 1e-6
            return whole and not self.faults.has("no_sysref")

        self._board, self.faults = board, faults or Faults(board)
        self.adc_tiles = [tile(True, [port for port in board.adcs if port.tile == t]) for t in range(4)]
        self.dac_tiles = [tile(False, [board.dac] if board.dac.tile == t else []) for t in range(4)]
        self.sysref = Sysref(self.adc_tiles, sysref_usable)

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

        def shift(tiles: list[Tile], port: Port) -> float:
            return tiles[port.tile].speed * tiles[port.tile].blocks[port.block].shift_hz

        return [shift(self.dac_tiles, self._board.dac) + shift(self.adc_tiles, p) for p in self._board.adcs]

    def capture(self, bench: Bench, length: int, playing: bool) -> AnyArray:
        """What the ADCs give next, as int16 shaped ``(channels, length, 2)``."""
        seen = copy(bench)  # with the same loops and the same generator
        tiles = [self.adc_tiles[port.tile] for port in self._board.adcs]
        seen.channels = tuple(
            disturbed(channel, port.name, self.faults, tile.lag / bench.sample_rate, tile.phase)
            for channel, port, tile in zip(bench.channels, self._board.adcs, tiles, strict=True)
        )
        return seen.capture(length, source_on=playing and self.transmitting, detuning=self.detuning)


class RFdc:
    """The driver. It has no ``bindto``, so that it never displaces the real one on a board."""

    def __init__(self, description: Mapping[str, Any]) -> None:
        self._instance: Converters = description["device"].converters
        self.adc_tiles, self.dac_tiles = self._instance.adc_tiles, self._instance.dac_tiles
        if not self._instance.faults.has("stock_xrfdc"):
            vars(self).update(self._instance.sysref.patch(PATCH))

    def _call_function(self, name: str, *args: Any) -> None:
        if name == "MTS_Sysref_Config":
            self._instance.sysref.gate(args[1], bool(args[2]))
        elif name == "IntrClr":
            _tile(self._instance, *args[:2]).clear_slip()
        else:
            _require(name == "IntrEnable", name)


def _tile(converters: Converters, kind: int, index: int) -> Tile:
    return (converters.adc_tiles if kind == ADC else converters.dac_tiles)[index]


def _interrupt_status(converters: Converters, kind: int, tile: int, block: int, flags: list[int]) -> int:
    flags[0] = FIFO_SLIPPED * _tile(converters, kind, tile).slipped
    return 0


# The C library, and cffi's way to it.
_lib = SimpleNamespace(XRFdc_GetIntrStatus=_interrupt_status)
_ffi = SimpleNamespace(new=lambda ctype: [0], cdef=lambda source, override: None)
