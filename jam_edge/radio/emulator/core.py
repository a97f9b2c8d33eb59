"""A model of our core at its registers: the player and its timers, the capture and the DSP blocks."""

import time

import numpy as np

from ...samples import AnyArray
from ...signals.bench import Bench
from .. import registers as reg
from ..fixed_point import WEIGHT_BITS, covariance_sums, weighted_sum
from .axi_dma import AxiDma
from .xrfdc import Converters

_BY_OFFSET = {register.offset: register for register in reg.REGISTERS}


class Core:
    """Timers follow the wall clock, and a capture takes no time."""

    def __init__(self, bench: Bench, converters: Converters, dma: AxiDma) -> None:
        self._bench, self._converters, self._dma = bench, converters, dma
        self._values = dict.fromkeys(reg.REGISTERS, 0) | {reg.ID: reg.CORE_ID, reg.VERSION: reg.MAP_VERSION}
        self._loop = np.zeros(reg.LOOP_MEMORY.size // 4, np.uint32)
        self._sums: AnyArray = np.zeros(reg.SUMS.size // 4, np.uint32)
        self._weights: AnyArray = np.zeros((len(reg.WEIGHTS) // 2, 2), np.int64)
        self._stop_time = self._watchdog_time = 0.0

    @property
    def playing(self) -> bool:
        """Whether the DAC is being fed."""
        return bool(self.read(reg.PLAYER_STATUS.offset) & reg.PlayerStatus.PLAYING)

    def read(self, offset: int) -> int:
        self._run_timers()
        if 0 <= offset - reg.SUMS.offset < reg.SUMS.size:
            return int(self._sums[(offset - reg.SUMS.offset) // 4])
        return int(self._values[_BY_OFFSET[offset]]) if offset in _BY_OFFSET else 0

    def write(self, offset: int, words: AnyArray) -> None:
        self._run_timers()
        if offset >= reg.LOOP_MEMORY.offset:
            self._loop[(offset - reg.LOOP_MEMORY.offset) // 4 :][: len(words)] = words
        elif (register := _BY_OFFSET.get(offset)) and register.access != "read":
            value = int(words.item()) % 2**register.bits
            if register.access == "read-write":
                self._values[register] = value
            if register is reg.WATCHDOG:
                self._watchdog_time = time.monotonic() + value / 1000
            elif register is reg.PLAYER_COMMAND and value:
                self._command_player(value)
            elif register is reg.CAPTURE_COMMAND and value:
                self._command_capture(value)
            elif register is reg.COVARIANCE_COMMAND and value:
                self._accumulate()
            elif register is reg.COMBINER_COMMAND and value:
                self._swap_weights()

    def _run_timers(self) -> None:
        playing = self._values[reg.PLAYER_STATUS] == reg.PlayerStatus.PLAYING
        if playing and time.monotonic() >= min(self._stop_time, self._watchdog_time):
            starved = self._watchdog_time < self._stop_time
            self._values[reg.PLAYER_STATUS] = reg.PlayerStatus.STARVED if starved else 0

    def _command_player(self, command: int) -> None:
        self._values[reg.PLAYER_STATUS] = 0
        if command == reg.Command.START and (length := self._values[reg.PLAYER_LENGTH]):
            self._bench.load(self._loop[:length].view(np.int16).reshape(-1, 2))
            self._stop_time = time.monotonic() + self._values[reg.PLAYER_TIME] / 1000
            self._values[reg.PLAYER_STATUS] = reg.PlayerStatus.PLAYING

    def _command_capture(self, command: int) -> None:
        self._values[reg.CAPTURE_STATUS] = 0
        if command != reg.Command.START or not (length := self._values[reg.CAPTURE_LENGTH]):
            return
        if not self._converters.receiving:  # no samples come, so the packet never ends
            self._values[reg.CAPTURE_STATUS] = reg.CaptureStatus.BUSY
            return
        samples = self._converters.capture(self._bench, length, self.playing)
        if self._values[reg.CAPTURE_COMBINED]:
            samples = np.concatenate([weighted_sum(samples, self._weights), np.zeros_like(samples[1:])])
        beats = samples.view(np.uint32).transpose(1, 0, 2).ravel()
        if not self._dma.accept(beats.view(np.uint8)):
            self._values[reg.CAPTURE_STATUS] = reg.CaptureStatus.BUSY | reg.CaptureStatus.OVERFLOW

    def _accumulate(self) -> None:
        self._sums[:] = 0
        self._values[reg.COVARIANCE_STATUS] = 0 if self._converters.receiving else reg.BlockStatus.BUSY
        if self._converters.receiving and (length := self._values[reg.COVARIANCE_LENGTH]):
            samples = self._converters.capture(self._bench, length, self.playing)
            self._sums = covariance_sums(samples).ravel().view(np.uint32)

    def _swap_weights(self) -> None:
        self._values[reg.COMBINER_STATUS] = 0 if self._converters.receiving else reg.BlockStatus.BUSY
        sign = 2 ** (WEIGHT_BITS - 1)
        self._weights = np.reshape([(self._values[part] ^ sign) - sign for part in reg.WEIGHTS], (-1, 2))
