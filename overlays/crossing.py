"""Crossings between the processor's clock, ``sync``, and the samples' clock, ``rf``, which may stop."""

from typing import Any

from amaranth import Elaboratable, Module, Signal
from amaranth.lib.cdc import FFSynchronizer


def synchronized(m: Module, level: Any, domain: str, stages: int = 2) -> Any:
    """Return one bit, which must come straight from a register, as ``domain`` sees it."""
    seen = Signal()
    m.submodules += FFSynchronizer(level, seen, o_domain=domain, stages=stages)
    return seen


class Mailbox(Elaboratable):
    """Carries a whole word from ``sync`` to ``rf`` by a toggle handshake, and never stalls the sender.

    ``post`` takes ``message``; of several that wait, the latest wins. ``arrived`` is high for the first
    ``rf`` clock on which ``received`` holds it. ``settled`` rises late enough that whatever ``arrived``
    changed in a register has also come back through a synchronizer of two stages.
    """

    def __init__(self, shape: Any) -> None:
        self.message, self.post, self.settled = Signal(shape), Signal(), Signal()
        self.received, self.arrived = Signal(shape), Signal()

    def elaborate(self, platform: None) -> Module:
        m = Module()
        latest, held = Signal.like(self.message), Signal.like(self.message)
        waiting, request, taken, answer = Signal(), Signal(), Signal(), Signal()

        idle = request == synchronized(m, answer, "sync", stages=4)
        m.d.comb += self.settled.eq(idle & ~waiting)
        with m.If(idle & waiting):
            m.d.sync += [held.eq(latest), request.eq(~request), waiting.eq(0)]
        with m.If(self.post):
            m.d.sync += [latest.eq(self.message), waiting.eq(1)]

        seen = synchronized(m, request, "rf")
        m.d.rf += [taken.eq(seen), self.arrived.eq(seen != taken), answer.eq(taken)]
        with m.If(seen != taken):
            m.d.rf += self.received.eq(held)  # it has been still since the request
        return m
