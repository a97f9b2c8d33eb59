"""The covariance accumulator, whose model is ``fixed_point.covariance_sums``."""

from itertools import product

from amaranth import Elaboratable, Module, Mux, Signal, signed

from jam_edge.radio import registers as reg

from .bus import Bus
from .crossing import Mailbox, synchronized
from .streams import Stream, delayed

_SUM = signed(32 + reg.COVARIANCE_LENGTH.bits)  # a term reaches 2³¹, so no length overflows this


class Covariance(Elaboratable):
    """Takes a snapshot on every clock, through three stages: multiply, add the pair, accumulate.

    The bus reads the sums across the clocks only once they have stopped changing.
    """

    def __init__(self, bus: Bus, adc: Stream) -> None:
        self._bus, self._adc = bus, adc

    def elaborate(self, platform: None) -> Module:
        m, bus = Module(), self._bus
        m.submodules.length = length = Mailbox(reg.COVARIANCE_LENGTH.bits)
        m.d.comb += [
            length.message.eq(bus[reg.COVARIANCE_LENGTH]),
            length.post.eq(bus[reg.COVARIANCE_COMMAND]),
        ]

        left, adding = Signal(reg.COVARIANCE_LENGTH.bits), Signal()
        valid = delayed(m.d.rf, delayed(m.d.rf, self._adc.valid))
        counted = valid & left.any()
        m.d.rf += [
            left.eq(Mux(length.arrived, length.received, left - counted)),
            adding.eq(length.arrived | left.any()),
        ]
        busy = ~length.settled | synchronized(m, adding, "sync")
        m.d.comb += bus[reg.COVARIANCE_STATUS].eq(busy)

        for index, ((row, a), (column, b)) in enumerate(product(enumerate(self._adc.data), repeat=2)):
            if row <= column:
                term = delayed(m.d.rf, a.i * b.i) + delayed(m.d.rf, a.q * b.q)
            else:
                term = delayed(m.d.rf, a.q * b.i) - delayed(m.d.rf, a.i * b.q)
            term, total = delayed(m.d.rf, term), Signal(_SUM, name=f"sum_{row}_{column}")
            with m.If(length.arrived):
                m.d.rf += total.eq(0)
            with m.Elif(counted):
                m.d.rf += total.eq(total + term)
            with m.If(~busy):
                m.d.comb += bus.sums.word_select(index, 64).eq(total)
        return m
