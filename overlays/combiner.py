"""The weight-and-sum combiner, whose model is ``fixed_point.weighted_sum``."""

from typing import Any

from amaranth import Cat, Elaboratable, Module, Mux, signed
from amaranth.lib.data import ArrayLayout, StructLayout

from jam_edge.radio import registers as reg
from jam_edge.radio.fixed_point import WEIGHT_BITS, WEIGHT_FRACTION_BITS

from .bus import Bus
from .crossing import Mailbox
from .streams import SAMPLE, SNAPSHOT, Stream, delayed

_WEIGHTS = ArrayLayout(StructLayout({"i": signed(WEIGHT_BITS), "q": signed(WEIGHT_BITS)}), SNAPSHOT.length)
_STAGES = 6  # multiply, three of adding, round, saturate


class Combiner(Elaboratable):
    """Gives ``wᴴx`` for every snapshot, six clocks later. The sum keeps every bit until it is rounded.

    All of a snapshot's products are formed on one clock, and all weights change on one, so none is mixed.
    """

    def __init__(self, bus: Bus, adc: Stream) -> None:
        self._bus, self._adc = bus, adc
        self.output = Stream(SAMPLE, "combined")

    def elaborate(self, platform: None) -> Module:
        m, bus = Module(), self._bus
        m.submodules.weights = weights = Mailbox(_WEIGHTS)
        m.d.comb += [
            weights.message.eq(Cat(bus[part] for part in reg.WEIGHTS)),
            weights.post.eq(bus[reg.COMBINER_COMMAND]),
            bus[reg.COMBINER_STATUS].eq(~weights.settled),
        ]
        rf, pairs = m.d.rf, list(zip(weights.received, self._adc.data, strict=True))
        real = [delayed(rf, w.i * x.i) + delayed(rf, w.q * x.q) for w, x in pairs]
        imag = [delayed(rf, w.i * x.q) - delayed(rf, w.q * x.i) for w, x in pairs]
        m.d.rf += [self.output.data.i.eq(_total(rf, real)), self.output.data.q.eq(_total(rf, imag))]

        valid = self._adc.valid
        for _ in range(_STAGES):
            valid = delayed(rf, valid)
        m.d.comb += self.output.valid.eq(valid)
        return m


def _total(domain: Any, terms: list[Any]) -> Any:
    """Add four terms in a tree of registers, then round and saturate."""
    a, b, c, d = (delayed(domain, term) for term in terms)
    total = delayed(domain, delayed(domain, a + b) + delayed(domain, c + d))
    rounded = delayed(domain, (total + 2 ** (WEIGHT_FRACTION_BITS - 1)).shift_right(WEIGHT_FRACTION_BITS))
    return Mux(rounded > 32767, 32767, Mux(rounded < -32768, -32768, rounded))
