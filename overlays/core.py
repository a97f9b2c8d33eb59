"""The core: every block behind one bus, with ports that Vivado recognizes by name."""

from typing import Any

from amaranth import Cat, ClockDomain, Elaboratable, Module, Signal
from amaranth.lib.cdc import ResetSynchronizer

from .bus import Bus
from .capture import Capture
from .combiner import Combiner
from .covariance import Covariance
from .player import Player
from .streams import SNAPSHOT, Stream

BUS_MHZ = 250  # the DMA shares this clock, and must outrun the samples
FIFO_DEPTH = 4096  # 25 µs of samples
ADC_STREAMS = tuple(f"s_axis_adc{channel}{part}" for channel in range(SNAPSHOT.length) for part in "iq")


class Core(Elaboratable):
    """``sync`` is the processor's clock, and ``rf`` has one edge for each sample. One reset serves both."""

    def __init__(self, clocks_per_ms: int = 1000 * BUS_MHZ, fifo_depth: int = FIFO_DEPTH) -> None:
        self.sync, self.rf = ClockDomain("sync"), ClockDomain("rf")
        self.resetn = Signal(init=1)
        self.adc_data = [Signal(16) for _ in ADC_STREAMS]
        self.adc_valid = [Signal() for _ in ADC_STREAMS]
        self._adc_ready = [Signal() for _ in ADC_STREAMS]
        self._dac_valid = Signal()
        self._adc = Stream(SNAPSHOT, "adc")
        self.bus = Bus()
        self.player = Player(self.bus, clocks_per_ms)
        self.combiner = Combiner(self.bus, self._adc)
        self.capture = Capture(self.bus, self._adc, self.combiner.output, fifo_depth)

    def ports(self) -> dict[str, Any]:
        """The Verilog module's ports."""
        ports = {"aclk": self.sync.clk, "aresetn": self.resetn, "rf_clk": self.rf.clk}
        ports |= {f"s_axi_{name}": signal for name, signal in vars(self.bus.axi).items()}
        ports |= {f"m_axis_dma_{name}": signal for name, signal in vars(self.capture.stream).items()}
        streams = [("m_axis_dac", self.player.dac, self._dac_valid, self.player.ready)]
        streams += zip(ADC_STREAMS, self.adc_data, self.adc_valid, self._adc_ready, strict=True)
        for name, data, valid, ready in streams:
            ports |= {f"{name}_tdata": data, f"{name}_tvalid": valid, f"{name}_tready": ready}
        return ports

    def elaborate(self, platform: None) -> Module:
        m = Module()
        m.domains += [self.sync, self.rf]
        m.d.comb += self.sync.rst.eq(~self.resetn)
        m.submodules.rf_reset = ResetSynchronizer(self.sync.rst, domain="rf")
        m.submodules.bus = self.bus
        m.submodules.player = self.player
        m.submodules.capture = self.capture
        m.submodules.covariance = Covariance(self.bus, self._adc)
        m.submodules.combiner = self.combiner
        m.d.comb += [always.eq(1) for always in (self._dac_valid, *self._adc_ready)]
        m.d.rf += [self._adc.data.eq(Cat(self.adc_data)), self._adc.valid.eq(Cat(self.adc_valid).all())]
        return m
