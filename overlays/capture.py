"""One packet of samples, through a FIFO to the DMA."""

from amaranth import Cat, Elaboratable, Module, Mux, Signal
from amaranth.lib.data import StructLayout
from amaranth.lib.fifo import AsyncFIFO

from jam_edge.radio import registers as reg

from .bus import Bus
from .crossing import Mailbox, synchronized
from .streams import SNAPSHOT, Stream

_ORDER = StructLayout({"length": reg.CAPTURE_LENGTH.bits, "combined": 1})


class AxiStream:
    """The signals of the stream to the DMA."""

    def __init__(self) -> None:
        self.tdata, self.tlast = Signal(SNAPSHOT.size), Signal()
        self.tvalid, self.tready = Signal(), Signal()


class Capture(Elaboratable):
    """Samples that find the FIFO full are skipped and flagged, so a packet always has its length and TLAST.

    Either command first halts the ``rf`` side and empties the FIFO, so no packet holds older beats.
    """

    def __init__(self, bus: Bus, adc: Stream, combined: Stream, depth: int) -> None:
        self._bus, self._adc, self._combined, self._depth = bus, adc, combined, depth
        self.stream = AxiStream()

    def elaborate(self, platform: None) -> Module:
        m, bus, stream = Module(), self._bus, self.stream
        m.submodules.order = order = Mailbox(_ORDER)
        m.submodules.fifo = fifo = AsyncFIFO(
            width=SNAPSHOT.size + 1, depth=self._depth, w_domain="rf", r_domain="sync"
        )

        left, overflow, combined = Signal(reg.CAPTURE_LENGTH.bits), Signal(), order.received.combined
        m.d.comb += fifo.w_data.eq(Cat(left == 1, Mux(combined, self._combined.data, self._adc.data)))
        with m.If(order.arrived):
            m.d.rf += [left.eq(order.received.length), overflow.eq(0)]
        with m.Elif(left.any() & Mux(combined, self._combined.valid, self._adc.valid)):
            m.d.comb += fifo.w_en.eq(1)
            m.d.rf += [left.eq(left - fifo.w_rdy), overflow.eq(overflow | ~fifo.w_rdy)]

        command, length = bus[reg.CAPTURE_COMMAND], bus[reg.CAPTURE_LENGTH]
        wanted, busy, emptying = Signal(_ORDER), Signal(), Signal()
        m.d.comb += [
            bus[reg.CAPTURE_STATUS].eq(Cat(busy, synchronized(m, overflow, "sync") & ~emptying)),
            Cat(stream.tlast, stream.tdata).eq(fifo.r_data),
            stream.tvalid.eq(fifo.r_rdy & ~emptying),
            fifo.r_en.eq(stream.tready | emptying),
        ]
        with m.If(command.any()):
            m.d.comb += order.post.eq(1)  # of no samples
            m.d.sync += [
                busy.eq((command == reg.Command.START) & length.any()),
                emptying.eq(1),
                wanted.eq(Cat(length, bus[reg.CAPTURE_COMBINED])),
            ]
        with m.Elif(emptying & order.settled & ~fifo.r_rdy):
            m.d.comb += [order.message.eq(wanted), order.post.eq(busy)]
            m.d.sync += emptying.eq(0)
        with m.Elif(stream.tvalid & stream.tready & stream.tlast):
            m.d.sync += busy.eq(0)
        return m
