"""RFSoC-MTS: a looping memory, three capture memories behind one trigger, and tiles to synchronize."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import scipy.signal
from numpy.random import Generator

from ....samples import AnyArray
from ....signals.scenario import Scenario
from ...bring_up import Platform
from ...converters import PLL_LOCKED
from ...emulator.xrfclk import ClockChips
from .. import designs as d
from ..resampling import to_counts
from .device import PrebuiltDevice, Registers

_SAMPLES = 2 * d.MTS_WORDS
_CARRIER = np.exp(2j * np.pi * np.arange(_SAMPLES) / 8).astype(np.complex64)  # 500 MHz at 4 GS/s
_BEAT_WORDS = 8
_INVERTED = "ADC_D"


class MtsClockChips(ClockChips):
    """With the two register files that RFSoC-MTS installs."""

    def set_ref_clks(self, lmk_freq: float = 122.88, lmx_freq: float = 409.6) -> None:
        if lmk_freq == lmx_freq == d.MTS_BOARD.reference_mhz:
            self.reference_mhz = lmx_freq
        else:
            super().set_ref_clks(lmk_freq, lmx_freq)


class MtsTile:
    """A tile whose FIFO has a latency of chance, in samples, each time that it restarts."""

    def __init__(self, device: "MtsDevice", rng: Generator) -> None:
        self._device, self._rng = device, rng
        self.Reset()

    @property
    def PLLLockStatus(self) -> int:
        return PLL_LOCKED if self._device.clocked else 1

    def Reset(self) -> None:
        self.SetupFIFOBoth(1)

    def SetupFIFOBoth(self, enable: int) -> None:
        self.running, self.latency = bool(enable), int(self._rng.integers(1, 64))


class PatchedRFdc:
    """A stand-in for xrfdc with AMD's patch, in a design that bypasses the mixers."""

    def __init__(self, device: "MtsDevice", rng: Generator) -> None:
        self.adc_tiles, self.dac_tiles = ([MtsTile(device, rng) for _ in range(4)] for _ in range(2))
        self.mts_adc_config, self.mts_dac_config = (
            SimpleNamespace(Tiles=0, SysRef_Enable=0) for _ in range(2)
        )

    def mts_adc(self) -> None:
        _synchronize(self.adc_tiles, self.mts_adc_config)

    def mts_dac(self) -> None:
        _synchronize(self.dac_tiles, self.mts_dac_config)


def _synchronize(tiles: list[MtsTile], config: SimpleNamespace) -> None:
    for tile in (tile for index, tile in enumerate(tiles) if config.Tiles >> index & 1):
        if tile.PLLLockStatus != PLL_LOCKED or not config.SysRef_Enable:
            raise RuntimeError("Function XRFdc_MultiConverter_Sync call failed")
        tile.running, tile.latency = True, 0


class ClockWizard:
    """The fabric's clock, which is locked while the board's is."""

    def __init__(self, device: "MtsDevice") -> None:
        self._device = device

    def read(self, offset: int) -> int:
        return int(offset == d.CLOCK_LOCKED and self._device.clocked)

    def write(self, offset: int, words: AnyArray) -> None:
        """A reset is over at once."""


class MtsDevice(PrebuiltDevice):
    """The bench covers the radio's band, and this mixes it to and from the converters' real samples."""

    design = d.MTS

    def __init__(self, seed: int = 0, scenario: Scenario | None = None) -> None:
        self._latencies = np.random.default_rng([seed, 2])
        super().__init__(d.MTS_BOARD, seed, scenario)
        self.clocks = MtsClockChips()
        self._loaded = np.zeros(d.MTS_WORDS, np.uint32)

    @property
    def clocked(self) -> bool:
        """Whether the clock chips give what the overlay was built for."""
        return self.clocks.reference_mhz == self.board.reference_mhz

    def platform(self) -> Platform:
        return replace(super().platform(), xrfdc=SimpleNamespace(RFdc=lambda description: self.rfdc))

    def _reset_fabric(self) -> None:
        super()._reset_fabric()
        self.rfdc = PatchedRFdc(self, self._latencies)
        self.peripherals = {
            d.MTS_TRIGGER.address: Registers(self._triggered),
            d.MTS_CLOCK.address: ClockWizard(self),
        }

    def _triggered(self, offset: int, old: int, new: int) -> None:
        if offset != d.GPIO_DATA or old or not new or not self.clocked:
            return
        self._load_dac()
        narrow = self.bench.capture(_SAMPLES // d.MTS_FACTOR).astype(np.float32).view(np.complex64)[..., 0]
        real = (scipy.signal.resample(narrow, _SAMPLES, axis=1) * _CARRIER).real
        for samples, port, memory in zip(real, self.board.adcs, d.MTS_CAPTURES, strict=True):
            if (tile := self.rfdc.adc_tiles[port.tile]).running:
                sign = -1 if port.name == _INVERTED else 1
                self.words(memory)[:] = to_counts(sign * np.roll(samples, tile.latency)).view(np.uint32)

    def _load_dac(self) -> None:
        """A disabled player holds one beat, which the DAC repeats because it ignores the valid signal."""
        words = self.words(d.MTS_LOOP)
        if not self.words(d.MTS_ENABLE)[d.GPIO_DATA] & 1:
            words = np.resize(words[:_BEAT_WORDS], d.MTS_WORDS)
        if not np.array_equal(words, self._loaded):
            self._loaded = words.copy()
            loop = scipy.signal.resample(2 * _CARRIER.conj() * words.view(np.int16), _SAMPLES // d.MTS_FACTOR)
            self.bench.load(to_counts(np.stack([loop.real, loop.imag], axis=-1)))
