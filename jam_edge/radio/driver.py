"""The PYNQ driver for our overlay: the same code on a board and on the emulator."""

import threading
from contextlib import ExitStack

import numpy as np

from ..errors import JamEdgeError
from ..samples import AnyArray
from . import registers as reg
from .bring_up import Platform, bring_up
from .design import CAPABILITIES, CORE, DMA
from .dma import DmaReceiver
from .waiting import wait_until

WATCHDOG_MS = 2000
_BLOCK_WORDS = 16  # a copy to device memory must be whole aligned blocks, or the bus faults


class OverlayBackend:
    """Loads the overlay, and drives its player, capture, covariance and combiner."""

    def __init__(self, platform: Platform) -> None:
        self.platform = platform
        self._closing = threading.Event()
        with ExitStack() as resources:
            overlay, self.capabilities = bring_up(platform, resources)
            self._mmio = getattr(overlay, CORE.name).mmio
            self._dma = DmaReceiver(overlay, DMA.name, (CAPABILITIES.max_capture, CAPABILITIES.channels, 2))
            resources.callback(self._dma.close)
            self._feeder = threading.Thread(target=self._feed_watchdog, name="DAC watchdog", daemon=True)
            self._feeder.start()
            self._resources = resources.pop_all()

    @property
    def playing(self) -> bool:
        return bool(self._read(reg.PLAYER_STATUS) & reg.PlayerStatus.PLAYING)

    def play(self, loop: AnyArray, seconds: float) -> None:
        words = np.pad(loop.view(np.uint32)[:, 0], (0, -len(loop) % _BLOCK_WORDS))
        first = reg.LOOP_MEMORY.offset // 4
        self._mmio.array[first : first + len(words)] = words
        self._write(reg.PLAYER_LENGTH, len(loop))
        self._write(reg.PLAYER_TIME, round(1000 * seconds))
        self._write(reg.WATCHDOG, WATCHDOG_MS)
        self._write(reg.PLAYER_COMMAND, reg.Command.START)

    def mute(self) -> None:
        self._write(reg.PLAYER_COMMAND, reg.Command.STOP)

    def capture(self, samples: int) -> AnyArray:
        return self._capture(samples, combined=False)

    def capture_combined(self, samples: int) -> AnyArray:
        return self._capture(samples, combined=True)

    def covariance_sums(self, samples: int) -> AnyArray:
        self._write(reg.COVARIANCE_LENGTH, samples)
        self._run(reg.COVARIANCE_COMMAND, reg.COVARIANCE_STATUS, "The covariance did not finish")
        self._check_watchdog()
        words = [self._mmio.read(reg.SUMS.offset + offset) for offset in range(0, reg.SUMS.size, 4)]
        return np.array(words, np.uint32).view(np.int64).reshape(CAPABILITIES.channels, -1)

    def steer(self, weights: AnyArray) -> None:
        for register, value in zip(reg.WEIGHTS, weights.flat, strict=True):
            self._write(register, value % 2**register.bits)
        self._run(reg.COMBINER_COMMAND, reg.COMBINER_STATUS, "The combiner did not take the weights")

    def close(self) -> None:
        with self._resources:
            self._closing.set()
            if self._feeder is not threading.current_thread():  # garbage collection can run on any thread
                self._feeder.join(timeout=1.0)

    def _capture(self, samples: int, *, combined: bool) -> AnyArray:
        self._write(reg.CAPTURE_COMMAND, reg.Command.STOP)  # drops what a failed capture left behind
        self._write(reg.CAPTURE_LENGTH, samples)
        self._write(reg.CAPTURE_COMBINED, combined)
        beats = self._dma.receive(samples, lambda: self._write(reg.CAPTURE_COMMAND, reg.Command.START))
        if self._read(reg.CAPTURE_STATUS) & reg.CaptureStatus.OVERFLOW:
            raise JamEdgeError("The capture lost samples because the memory bus was busy: capture again.")
        self._check_watchdog()
        # Moving I and Q as one word is several times faster than moving each.
        channels = beats.view(np.uint32).transpose(1, 0, 2)
        return np.ascontiguousarray(channels[:1] if combined else channels).view(np.int16)

    def _run(self, command: reg.Register, status: reg.Register, failure: str) -> None:
        self._write(command, reg.Command.START)
        wait_until(
            lambda: not self._read(status) & reg.BlockStatus.BUSY,
            f"{failure}: check the RF clocks, and open the radio again to reload the overlay.",
        )

    def _check_watchdog(self) -> None:
        if self._read(reg.PLAYER_STATUS) & reg.PlayerStatus.STARVED:
            raise JamEdgeError(
                f"The watchdog turned the DAC off when this program stalled for {WATCHDOG_MS / 1000:g} s: "
                "play the waveform again."
            )

    def _feed_watchdog(self) -> None:
        while not self._closing.wait(WATCHDOG_MS / 8000):
            self._write(reg.WATCHDOG, WATCHDOG_MS)

    def _read(self, register: reg.Register) -> int:
        return int(self._mmio.read(register.offset))

    def _write(self, register: reg.Register, value: int) -> None:
        self._mmio.write(register.offset, int(value))  # pynq takes nothing but a plain int
