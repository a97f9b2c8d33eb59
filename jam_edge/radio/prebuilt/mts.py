"""The driver for AMD's RFSoC-MTS overlay: any waveform that fits its loop, and three coherent inputs."""

import math
import time
from contextlib import ExitStack
from functools import partial
from typing import Any

import numpy as np

from ...errors import JamEdgeError
from ...samples import AnyArray
from ..converters import PLL_LOCKED
from ..dac import FULL_SCALE
from ..waiting import wait_until
from . import designs as d
from .loading import PrebuiltBackend
from .resampling import down_convert, to_counts, up_convert

_CARRIER = d.MTS.capabilities.center_frequency / (1e6 * d.MTS_BOARD.converter_mhz)
_POLARITY = np.array(d.MTS_POLARITY, np.float32)[:, None]
_LAST_WORD = 4 * (d.MTS_WORDS - 1)
_UNWRITTEN = 0x8003_7FFD  # opposite peaks, one sample apart: no input gives this
_REMEDY = "check the LEDs of the clock chips, and open the radio again"


class MtsBackend(PrebuiltBackend):
    """Mixes in software, between the radio's complex samples and the overlay's real ones."""

    design = d.MTS

    def play(self, loop: AnyArray, seconds: float) -> None:
        size = self.capabilities.max_loop
        if size % len(loop):
            raise JamEdgeError(
                f"RFSoC-MTS always loops {size:,} samples, so a waveform of {len(loop):,} would have a seam: "
                f"give it {size:,} samples, or a smaller power of two."
            )
        waveform = np.resize(loop @ [1, 1j], size)
        real = up_convert(waveform, d.MTS_FACTOR, _CARRIER)
        if (peak := np.abs(real).max()) > FULL_SCALE + 1:
            highest_dbfs = 10 * math.log10(np.mean(np.abs(waveform) ** 2) / peak**2)
            raise JamEdgeError(
                "The peaks between the waveform's samples would clip the DAC: "
                f"play it at {math.floor(10 * highest_dbfs) / 10:g} dBFS or less."
            )

        def load() -> None:
            self._loop.array[: d.MTS_WORDS] = to_counts(real).view(np.uint32)

        self._await_clock()
        self.switch.on(load, seconds)

    def mute(self) -> None:
        # A write to a memory that has no clock would hang the bus.
        self.switch.off(enable_only=not self._clock.read(d.CLOCK_LOCKED) & 1)

    def capture(self, samples: int) -> AnyArray:
        self.switch.expire()
        self._await_clock()
        self._trigger.write(d.GPIO_DATA, 0)
        for memory in self._captures:  # the overlay has no flag for a finished capture
            memory.write(_LAST_WORD, _UNWRITTEN)
        self._trigger.write(d.GPIO_DATA, 1)
        for memory, port in zip(self._captures, self.capabilities.ports, strict=True):
            wait_until(partial(_filled, memory), f"The capture from {port} did not arrive: {_REMEDY}.")
        real = np.array([memory.array[: d.MTS_WORDS].copy() for memory in self._captures]).view(np.int16)
        return np.ascontiguousarray(down_convert(real * _POLARITY, d.MTS_FACTOR, _CARRIER)[:, :samples])

    def _start(self, resources: ExitStack) -> list[tuple[Any, int]]:
        self._clock, self._trigger, enable = map(self._map, (d.MTS_CLOCK, d.MTS_TRIGGER, d.MTS_ENABLE))
        self._loop, self._captures = self._map(d.MTS_LOOP), [self._map(block) for block in d.MTS_CAPTURES]
        self._synchronize(self._rfdc(d.MTS_RFDC))
        for gpio in (enable, self._trigger):
            gpio.write(d.GPIO_DATA, 0)
            gpio.write(d.GPIO_INPUTS, 0)
        # The loop is zeroed first, because the disabled player leaves its last word at the DAC.
        return [(self._loop, d.MTS_WORDS), (enable, 1)]

    def _synchronize(self, rfdc: Any) -> None:
        """Align one tile, restart the fabric's clock and the tiles, then align them all."""
        if not hasattr(rfdc, "mts_adc"):
            raise JamEdgeError(
                "This xrfdc cannot synchronize tiles: run install.sh of Xilinx/RFSoC-MTS, which patches it."
            )
        self._await_clock()
        _align(rfdc, tiles=(0,))
        self._clock.write(d.CLOCK_RESET, d.CLOCK_RESET_KEY)
        time.sleep(self.platform.clock_settling_seconds / 10)  # or the old lock would still show
        self._await_clock()
        for tile in d.MTS_TILES:
            rfdc.dac_tiles[tile].Reset()
        for tile in d.MTS_TILES:
            rfdc.adc_tiles[tile].SetupFIFOBoth(0)  # aligning turns them on again
        _align(rfdc, d.MTS_TILES)
        for port in d.MTS_BOARD.adcs:
            if rfdc.adc_tiles[port.tile].PLLLockStatus != PLL_LOCKED:
                raise JamEdgeError(f"The PLL of {port.name} did not lock: {_REMEDY}.")

    def _await_clock(self) -> None:
        wait_until(
            lambda: self._clock.read(d.CLOCK_LOCKED) & 1, f"The overlay's clock is not locked: {_REMEDY}."
        )


def _filled(memory: Any) -> bool:
    return bool(memory.read(_LAST_WORD) != _UNWRITTEN)


def _align(rfdc: Any, tiles: tuple[int, ...]) -> None:
    for config, run in ((rfdc.mts_dac_config, rfdc.mts_dac), (rfdc.mts_adc_config, rfdc.mts_adc)):
        config.RefTile = d.MTS_BOARD.reference_tile
        config.Tiles = sum(1 << tile for tile in tiles)
        config.SysRef_Enable = 1
        config.Target_Latency = -1  # whichever the slowest tile needs
        run()
