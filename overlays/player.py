"""The looping player, and the two timers that stop it."""

from typing import Any

from amaranth import Cat, Elaboratable, Module, Mux, Signal
from amaranth.lib.memory import Memory

from jam_edge.radio import registers as reg

from .bus import Bus
from .crossing import Mailbox, synchronized


class Player(Elaboratable):
    """``dac`` gives the next sample, or 0, after each ``rf`` clock on which ``ready`` is high.

    The timers run in ``sync``. With no ``rf`` clock they still stop the player, and ``dac`` is 0 within three
    clocks of its return.
    """

    def __init__(self, bus: Bus, clocks_per_ms: int) -> None:
        self._bus, self._clocks_per_ms = bus, clocks_per_ms
        self.dac, self.ready = Signal(32), Signal()

    def elaborate(self, platform: None) -> Module:
        m, bus = Module(), self._bus
        command, length = bus[reg.PLAYER_COMMAND], bus[reg.PLAYER_LENGTH]
        start = (command == reg.Command.START) & length.any()
        finished = self._timer(m, start, bus[reg.PLAYER_TIME])
        hungry = self._timer(m, bus.writes(reg.WATCHDOG), bus.data[: reg.WATCHDOG.bits])

        playing, starved = Signal(), Signal()
        m.d.comb += bus[reg.PLAYER_STATUS].eq(Cat(playing, starved))
        with m.If(command.any()):
            m.d.sync += [playing.eq(start), starved.eq(0)]
        with m.Elif(playing & (finished | hungry)):
            m.d.sync += [playing.eq(0), starved.eq(~finished)]

        words = reg.LOOP_MEMORY.size // 4
        m.submodules.last = last = Mailbox(range(words))
        m.d.comb += [last.message.eq(length - 1), last.post.eq(start)]
        enabled = Signal()  # low while a length crosses, which rewinds the loop
        m.d.sync += enabled.eq(playing & last.settled)

        m.submodules.loop = loop = Memory(shape=32, depth=words, init=[])
        write, read = loop.write_port(), loop.read_port(domain="rf")
        in_loop = bus.word[len(write.addr) :] == reg.LOOP_MEMORY.offset // reg.LOOP_MEMORY.size
        m.d.sync += [write.addr.eq(bus.word), write.data.eq(bus.data), write.en.eq(bus.writing & in_loop)]

        running, fetched = synchronized(m, enabled, "rf"), Signal()
        m.d.comb += read.en.eq(self.ready)
        with m.If(~running):
            m.d.rf += [read.addr.eq(0), fetched.eq(0), self.dac.eq(0)]
        with m.Elif(self.ready):
            m.d.rf += [
                read.addr.eq(Mux(read.addr == last.received, 0, read.addr + 1)),
                fetched.eq(1),
                self.dac.eq(Mux(fetched, read.data, 0)),
            ]
        return m

    def _timer(self, m: Module, load: Any, milliseconds: Any) -> Any:
        """Return a level that is high until the first ``load``, and again ``milliseconds`` after each."""
        left, clocks = Signal(len(milliseconds)), Signal(range(self._clocks_per_ms))
        with m.If(load):
            m.d.sync += [left.eq(milliseconds), clocks.eq(0)]
        with m.Elif(clocks != self._clocks_per_ms - 1):
            m.d.sync += clocks.eq(clocks + 1)
        with m.Elif(left.any()):
            m.d.sync += [left.eq(left - 1), clocks.eq(0)]
        return left == 0
