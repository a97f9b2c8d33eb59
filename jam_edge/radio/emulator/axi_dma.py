"""A model of the AXI DMA's stream-to-memory channel, in simple mode."""

from ...samples import AnyArray
from .. import dma
from .memory import Memory


class AxiDma:
    """Writing LENGTH arms one transfer. An error halts the channel until it is reset."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._reset()

    def read(self, offset: int) -> int:
        return self._words.get(offset, 0)

    def write(self, offset: int, words: AnyArray) -> None:
        value = int(words.item())
        if offset == dma.CONTROL and value & dma.RESET:
            self._reset()
        elif offset == dma.CONTROL:
            self._words[offset] = value
            if not value & dma.RUN:
                self._halt(0)
            elif self._words[dma.STATUS] == dma.HALTED:
                self._words[dma.STATUS] = 0
        elif offset != dma.STATUS:
            self._words[offset] = value
            if offset == dma.LENGTH and value and not self._words[dma.STATUS] & dma.HALTED:
                self._words[dma.STATUS], self._armed = 0, True

    def accept(self, packet: AnyArray) -> bool:
        """Take a packet of bytes from the stream. Return false if no transfer was waiting for it."""
        if not self._armed:
            return False
        address = self.read(dma.ADDRESS_HIGH) << 32 | self.read(dma.ADDRESS_LOW)
        if self._memory.faults.has("dma_hang"):
            pass  # it takes the packet, and never finishes
        elif self._memory.faults.has("dma_error"):
            self._halt(dma.SLAVE_ERROR)
        elif len(packet) > self.read(dma.LENGTH):
            self._halt(dma.INTERNAL_ERROR)
        elif not self._memory.store(address, packet):
            self._halt(dma.DECODE_ERROR)
        else:
            self._words |= {dma.LENGTH: len(packet), dma.STATUS: dma.IDLE}
        self._armed = False
        return True

    def _halt(self, error: int) -> None:
        self._words[dma.STATUS] = self._words[dma.STATUS] & ~dma.IDLE | dma.HALTED | error
        self._armed = False

    def _reset(self) -> None:
        self._words = {dma.STATUS: dma.HALTED}
        self._armed = False
