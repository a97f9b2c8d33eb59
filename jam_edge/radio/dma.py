"""Receives packets through pynq's AXI DMA driver, whose own waits have no deadline."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pynq

from ..errors import JamEdgeError
from ..samples import AnyArray
from .waiting import wait_until

# The stream-to-memory half of the AXI DMA, in simple mode.
CONTROL, STATUS, ADDRESS_LOW, ADDRESS_HIGH, LENGTH = 0x30, 0x34, 0x48, 0x4C, 0x58
RUN, RESET = 0x1, 0x4
HALTED, IDLE = 0x1, 0x2
INTERNAL_ERROR, SLAVE_ERROR, DECODE_ERROR = 0x10, 0x20, 0x40

_CAUSES = {
    INTERNAL_ERROR: "the packet did not fit the buffer",
    SLAVE_ERROR: "the memory refused the write",
    DECODE_ERROR: "the buffer's address is outside its reach",
}
_REMEDY = "check the RF clocks, and open the radio again to reload the overlay"

_MARK = np.uint64(0x9D3B_62C7_E415_7AF9)  # four samples that no signal is likely to give
_PAGE_WORDS = 512


class DmaReceiver:
    """One DMA and its buffer of int16, whose first axis counts beats."""

    def __init__(self, overlay: Any, name: str, shape: tuple[int, ...]) -> None:
        description = overlay.ip_dict[name]
        self._mmio = pynq.MMIO(description["phys_addr"], description["addr_range"], device=overlay.device)
        self._restart()  # pynq spins until the DMA runs, so it must be running already
        self._channel = getattr(overlay, name).recvchannel
        self._pending = False
        try:
            self._buffer = pynq.allocate(shape, np.int16, target=overlay.device)
        except (RuntimeError, MemoryError) as error:
            raise JamEdgeError(
                "There is no contiguous memory left for the capture buffer: close other PYNQ programs."
            ) from error

    def receive(self, beats: int, trigger: Callable[[], None]) -> AnyArray:
        """Arm the DMA, call ``trigger``, and return the packet in ordinary memory."""
        if self._pending:  # the last transfer failed or was interrupted
            self._restart()
            self._channel.start()
        self._pending = True
        packet = self._buffer[:beats]
        for marks in _marks(packet):
            marks[:] = _MARK
        packet.flush()
        self._channel.transfer(packet)
        trigger()
        wait_until(self._finished, f"The capture did not arrive: {_REMEDY}.")
        self._channel.wait()  # returns at once, having invalidated the cache
        if self._channel.transferred != packet.nbytes:
            raise JamEdgeError(
                f"The DMA gave {self._channel.transferred:,} of {packet.nbytes:,} bytes: {_REMEDY}."
            )
        self._pending = False
        received = np.array(packet)
        if any((marks == _MARK).any() for marks in _marks(received)):
            raise JamEdgeError(
                "The capture buffer holds stale data, as the cache hid what the DMA wrote: "
                "capture again, and check that pynq is the image's own version."
            )
        return received

    def close(self) -> None:
        """Free the buffer, once nothing can write to it."""
        if self._pending:
            self._mmio.write(CONTROL, RESET)
        self._buffer.freebuffer()

    def _finished(self) -> bool:
        status = self._mmio.read(STATUS)
        for bit, cause in _CAUSES.items():
            if status & bit:
                raise JamEdgeError(f"The DMA failed because {cause}: {_REMEDY}.")
        return bool(status & IDLE)

    def _restart(self) -> None:
        self._mmio.write(CONTROL, RESET)
        wait_until(lambda: not self._mmio.read(CONTROL) & RESET, f"The DMA did not reset: {_REMEDY}.")
        self._mmio.write(CONTROL, RUN)
        wait_until(lambda: not self._mmio.read(STATUS) & HALTED, f"The DMA did not start: {_REMEDY}.")


def _marks(packet: AnyArray) -> tuple[AnyArray, AnyArray]:
    """A word of each page, and the last. A transfer that reached the processor replaces them all."""
    words = np.asarray(packet).reshape(-1).view(np.uint8)[: packet.nbytes // 8 * 8].view(np.uint64)
    return words[::_PAGE_WORDS], words[-1:]
