"""The AXI4-Lite slave, with the registers of the map."""

from typing import Any

from amaranth import Elaboratable, Module, Mux, Signal

from jam_edge.radio import registers as reg
from jam_edge.radio.design import CORE

_ADDRESS_BITS = (CORE.size - 1).bit_length()


class AxiLite:
    """The signals of the bus. Every response is OKAY."""

    def __init__(self) -> None:
        self.awaddr, self.awvalid, self.awready = Signal(_ADDRESS_BITS), Signal(), Signal()
        self.wdata, self.wstrb, self.wvalid, self.wready = Signal(32), Signal(4), Signal(), Signal()
        self.bresp, self.bvalid, self.bready = Signal(2), Signal(), Signal()
        self.araddr, self.arvalid, self.arready = Signal(_ADDRESS_BITS), Signal(), Signal()
        self.rdata, self.rresp, self.rvalid, self.rready = Signal(32), Signal(2), Signal(), Signal()


class Bus(Elaboratable):
    """``bus[register]`` is its value: blocks drive those that are read, and a pulse lasts one clock.

    Only whole words are written, so an interconnect's padding, which has no strobes, changes nothing.
    """

    def __init__(self) -> None:
        self.axi = AxiLite()
        self._values = {r: Signal(r.bits, name=r.name.lower()) for r in reg.REGISTERS}
        self.sums = Signal(8 * reg.SUMS.size)
        self.word, self.data, self.writing = Signal(_ADDRESS_BITS - 2), Signal(32), Signal()

    def __getitem__(self, register: reg.Register) -> Any:
        return self._values[register]

    def writes(self, register: reg.Register) -> Any:
        """High for one clock when ``data`` is written to ``register``."""
        return self.writing & (self.word == register.offset // 4)

    def elaborate(self, platform: None) -> Module:
        m, axi = Module(), self.axi
        m.d.comb += [self[reg.ID].eq(reg.CORE_ID), self[reg.VERSION].eq(reg.MAP_VERSION)]
        m.d.comb += [axi.bresp.eq(0), axi.rresp.eq(0), axi.wready.eq(axi.awready)]

        # The response follows the effect, so a read after it sees the new status.
        taken, applied = Signal(), Signal()
        offered = axi.awvalid & axi.wvalid
        m.d.sync += [
            axi.awready.eq(offered & ~(axi.awready | taken | applied | axi.bvalid)),
            taken.eq(axi.awready),
            applied.eq(taken),
            axi.bvalid.eq(applied | axi.bvalid & ~axi.bready),
            self.writing.eq(axi.awready & axi.wstrb.all()),
            self.word.eq(axi.awaddr[2:]),
            self.data.eq(axi.wdata),
        ]
        for register, value in self._values.items():
            if register.access != "read":
                otherwise = 0 if register.access == "pulse" else value
                m.d.sync += value.eq(Mux(self.writes(register), self.data, otherwise))

        readable = {r.offset // 4: value for r, value in self._values.items() if r.access != "pulse"}
        readable |= {
            reg.SUMS.offset // 4 + n: self.sums.word_select(n, 32) for n in range(reg.SUMS.size // 4)
        }
        m.d.comb += axi.arready.eq(~axi.rvalid)
        with m.If(axi.rvalid):
            m.d.sync += axi.rvalid.eq(~axi.rready)
        with m.Elif(axi.arvalid):
            m.d.sync += axi.rvalid.eq(1)
            with m.Switch(axi.araddr[2:]):
                for word, value in readable.items():
                    with m.Case(word):
                        m.d.sync += axi.rdata.eq(value)
                with m.Default():
                    m.d.sync += axi.rdata.eq(0)
        return m
