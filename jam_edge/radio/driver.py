"""The PYNQ driver for our overlay: the same code on a board and on the emulator."""

import fcntl
import threading
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pynq

from ..errors import JamEdgeError
from ..samples import AnyArray
from . import registers as reg
from .converters import configure_converters
from .design import CAPABILITIES, CORE, DMA, RFDC, RFSOC4X2, Board
from .dma import DmaReceiver

WATCHDOG_MS = 2000
_BLOCK_WORDS = 16  # a copy to device memory must be whole aligned blocks, or the bus faults


@dataclass(frozen=True)
class Platform:
    """All that differs between a board and the emulator."""

    device: Any
    xrfdc: Any
    xrfclk: Any
    bitfile: Path
    board: Board = RFSOC4X2
    clock_settling_seconds: float = 1.0


class OverlayBackend:
    """Loads the overlay, and drives its player and its capture."""

    capabilities = CAPABILITIES

    def __init__(self, platform: Platform) -> None:
        if np.lib.NumpyVersion(np.__version__).major > 1:
            raise JamEdgeError(f"pynq's buffers fail with numpy {np.__version__}: pip install 'numpy<2'.")
        self.platform = platform
        self._closing = threading.Event()
        with ExitStack() as resources:
            _claim(platform.bitfile, resources)
            try:
                self._bring_up()
            except (RuntimeError, OSError) as error:
                raise JamEdgeError(f"The {platform.board.name} did not start ({error}).") from error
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
        self._write(reg.CAPTURE_COMMAND, reg.Command.STOP)  # drops what a failed capture left behind
        self._write(reg.CAPTURE_LENGTH, samples)
        beats = self._dma.receive(samples, lambda: self._write(reg.CAPTURE_COMMAND, reg.Command.START))
        if self._read(reg.CAPTURE_STATUS) & reg.CaptureStatus.OVERFLOW:
            raise JamEdgeError("The capture lost samples because the memory bus was busy: capture again.")
        if self._read(reg.PLAYER_STATUS) & reg.PlayerStatus.STARVED:
            raise JamEdgeError(
                f"The watchdog turned the DAC off when this program stalled for {WATCHDOG_MS / 1000:g} s: "
                "play the waveform again."
            )
        # Moving I and Q as one word is several times faster than moving each.
        return np.ascontiguousarray(beats.view(np.uint32).transpose(1, 0, 2)).view(np.int16)

    def close(self) -> None:
        with self._resources:
            self._closing.set()
            if self._feeder is not threading.current_thread():  # garbage collection can run on any thread
                self._feeder.join(timeout=1.0)

    def _bring_up(self) -> None:
        platform, board = self.platform, self.platform.board
        # Clocks come first: a tile that is running while they change can lock at the wrong rate.
        platform.xrfclk.set_ref_clks(lmk_freq=board.lmk_mhz, lmx_freq=board.reference_mhz)
        time.sleep(platform.clock_settling_seconds)
        overlay = pynq.Overlay(str(platform.bitfile), download=False, device=platform.device)
        if missing := [block.name for block in (CORE, DMA, RFDC) if block.name not in overlay.ip_dict]:
            raise JamEdgeError(f"{platform.bitfile} is not a jam_edge overlay: it has no {missing[0]} block.")
        overlay.download()
        self._mmio = getattr(overlay, CORE.name).mmio
        if (self._read(reg.ID), self._read(reg.VERSION)) != (reg.CORE_ID, reg.MAP_VERSION):
            raise JamEdgeError(
                f"{platform.bitfile} does not have version {reg.MAP_VERSION} of the jam_edge core: "
                "use the overlay built from this release."
            )
        self.mute()
        rfdc = platform.xrfdc.RFdc(overlay.ip_dict[RFDC.name])
        configure_converters(platform.xrfdc, rfdc, board, CAPABILITIES.center_frequency)
        self._dma = DmaReceiver(overlay, DMA.name, (CAPABILITIES.max_capture, CAPABILITIES.channels, 2))

    def _feed_watchdog(self) -> None:
        while not self._closing.wait(WATCHDOG_MS / 8000):
            self._write(reg.WATCHDOG, WATCHDOG_MS)

    def _read(self, register: reg.Register) -> int:
        return int(self._mmio.read(register.offset))

    def _write(self, register: reg.Register, value: int) -> None:
        self._mmio.write(register.offset, int(value))  # pynq takes nothing but a plain int


def _claim(bitfile: Path, resources: ExitStack) -> None:
    """Lock the overlay's file, because a second load would reset the hardware under its first user."""
    try:
        fcntl.flock(resources.enter_context(bitfile.open("rb")), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError as error:
        raise JamEdgeError(
            "The board is already open, here or in another program: close that radio."
        ) from error
    except OSError as error:
        raise JamEdgeError(f"Cannot read the overlay {bitfile} ({error.strerror}).") from error
