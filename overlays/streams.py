"""The shapes of samples, and the stream that carries them."""

from typing import Any

from amaranth import Signal, signed
from amaranth.lib.data import ArrayLayout, StructLayout

from jam_edge.radio.design import CAPABILITIES

SAMPLE = StructLayout({"i": signed(16), "q": signed(16)})
SNAPSHOT = ArrayLayout(SAMPLE, CAPABILITIES.channels)


class Stream:
    """Data that count on the clock edges where ``valid`` is high. Like an ADC, it cannot be held back."""

    def __init__(self, shape: Any, name: str) -> None:
        self.data = Signal(shape, name=f"{name}_data")
        self.valid = Signal(name=f"{name}_valid")


def delayed(domain: Any, value: Any) -> Any:
    """Return ``value`` a clock later. With no reset, the register can move into a DSP slice."""
    register = Signal(value.shape(), reset_less=True)
    domain += register.eq(value)
    return register
