"""The base overlay: a constant into the DAC's mixer, and a packet generator and two DMAs for each input."""

from functools import partial

import numpy as np
import scipy.signal

from ....signals.scenario import Scenario
from ...emulator.axi_dma import AxiDma
from .. import designs as d
from ..resampling import to_counts
from .device import PrebuiltDevice, Registers

_NARROW = 2187  # samples of the bench that cover the longest packet, at a length that suits the FFT
_TONE_LOOP = 2**16  # the bench plays the nearest tone that fits this


class BaseDevice(PrebuiltDevice):
    """Each trigger takes a stretch of its own from the bench, so no two inputs are simultaneous."""

    design = d.BASE

    def __init__(self, seed: int = 0, scenario: Scenario | None = None) -> None:
        super().__init__(d.BASE_BOARD, seed, scenario)
        self.faults.inject("no_sysref")  # the design does not wire it
        self._tone = 0j, 0

    def _reset_fabric(self) -> None:
        super()._reset_fabric()
        self.dmas = {
            block.address: AxiDma(self.memory) for r in d.BASE_RECEIVERS for block in (r.real, r.imag)
        }
        self.peripherals = dict(self.dmas)
        for channel, receiver in enumerate(d.BASE_RECEIVERS):
            self.peripherals[receiver.packets.address] = Registers(partial(self._triggered, channel))

    def _triggered(self, channel: int, offset: int, old: int, new: int) -> None:
        if offset != d.PACKET_TRIGGER or old or not new or not self.converters.receiving:
            return
        receiver = d.BASE_RECEIVERS[channel]
        length = d.BASE_BEAT_SAMPLES * self.peripherals[receiver.packets.address].read(d.PACKET_BEATS)
        narrow = self.bench.capture(_NARROW, source_on=self._load_tone(channel))[channel]
        wide = to_counts(scipy.signal.resample(narrow.astype(np.float32), _NARROW * d.BASE_FACTOR)[:length])
        for block, part in zip((receiver.real, receiver.imag), wide.T, strict=True):
            self.dmas[block.address].accept(part.copy().view(np.uint8))

    def _load_tone(self, channel: int) -> bool:
        """Give the bench the tone that an input sees, and return whether there is one in its band."""
        words = self.words(d.BASE_AMPLITUDE)
        constant = complex(*words[d.AMPLITUDE_GAIN // 4 :][:1].view(np.int16))
        cycles = round(self.converters.detuning[channel] / self.bench.sample_rate * _TONE_LOOP)
        if (
            not words[d.AMPLITUDE_ENABLE] & 1
            or not self.converters.transmitting
            or abs(cycles) > _TONE_LOOP / 2
        ):
            return False
        if self._tone != (constant, cycles):
            self._tone = constant, cycles
            tone = constant * np.exp(2j * np.pi * cycles * np.arange(_TONE_LOOP) / _TONE_LOOP)
            self.bench.load(to_counts(tone.view(np.float64)).reshape(-1, 2))
        return True
