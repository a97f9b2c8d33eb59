"""The core in Amaranth's simulator, as a peripheral that tests and the emulated device can drive."""

import threading

import numpy as np
import pytest

from jam_edge.radio import registers as reg

BUSY_BITS = {
    reg.CAPTURE_COMMAND.offset: reg.CAPTURE_STATUS,
    reg.COVARIANCE_COMMAND.offset: reg.COVARIANCE_STATUS,
    reg.COMBINER_COMMAND.offset: reg.COMBINER_STATUS,
}


class Rig:
    """Time passes only during calls. The ADCs repeat ``feed``'s samples, and the streams stall at random."""

    def __init__(self, clocks_per_ms=250_000, fifo_depth=64, rf_mhz=163.84):
        from amaranth.sim import Simulator

        from jam_edge.overlays.core import BUS_MHZ, Core

        self.core = Core(clocks_per_ms, fifo_depth)
        self.rf_running = True
        self.adc_duty = self.dac_duty = self.dma_duty = 1.0
        self.dac, self.combined, self.packets = [], [], []
        self.feed(np.zeros((4, 1, 2), np.int16))
        self._rng = np.random.default_rng(0)
        self._job = self._result = None
        self._lock = threading.RLock()
        self._simulator = Simulator(self.core)
        self._simulator.add_clock(1e-6 / BUS_MHZ)
        self._rf_half_period = 0.5e-6 / rf_mhz
        for testbench in (self._processor, self._converters, self._dma):
            self._simulator.add_testbench(testbench)

    def feed(self, samples):
        self._snapshots = samples.view(np.uint16).transpose(1, 0, 2).reshape(-1, 8).tolist()

    def wait(self, clocks):
        async def job(ctx):
            await ctx.tick().repeat(clocks)

        self._do(job)

    def read(self, offset):
        axi = self.core.bus.axi

        async def job(ctx):
            ctx.set(axi.araddr, offset)
            await self._handshake(ctx, axi.arvalid, axi.arready)
            return await self._handshake(ctx, axi.rready, axi.rvalid, axi.rdata)

        return self._do(job)

    def write(self, offset, words, strobes=15):
        axi = self.core.bus.axi

        async def job(ctx):
            for index, word in enumerate(np.atleast_1d(words)):
                ctx.set(axi.awaddr, offset + 4 * index)
                ctx.set(axi.wdata, int(word))
                ctx.set(axi.wstrb, strobes)
                early, late = (axi.awvalid, axi.wvalid)[:: self._rng.choice([1, -1])]
                ctx.set(early, 1)
                await self._handshake(ctx, late, axi.awready & axi.wready)
                ctx.set(early, 0)
                await self._handshake(ctx, axi.bready, axi.bvalid)

        self._do(job)

    def set(self, **values):
        for name, value in values.items():
            self.write(getattr(reg, name).offset, value)

    def finish(self, offset):
        """Run until the block that was commanded at ``offset`` is no longer busy."""
        for _ in range(400):
            if offset not in BUSY_BITS or not self.read(BUSY_BITS[offset].offset) & 1:
                return
            self.wait(30)
        raise TimeoutError

    def _do(self, job):
        with self._lock:
            self._job = job
            while self._job:
                self._simulator.advance()
            return self._result

    async def _handshake(self, ctx, ours, theirs, data=0):
        while self._rng.random() < 0.2:
            await ctx.tick()
        ctx.set(ours, 1)
        (value,) = await ctx.tick().sample(data).until(theirs)
        ctx.set(ours, 0)
        return value

    async def _processor(self, ctx):
        while True:
            if self._job:
                self._result = await self._job(ctx)
                self._job = None
            await ctx.tick()

    async def _converters(self, ctx):
        from amaranth import Cat

        core, position = self.core, 0
        inputs = Cat(*core.adc_data, *core.adc_valid, core.player.ready)
        output = core.combiner.output
        while True:
            await ctx.delay(self._rf_half_period)
            if not self.rf_running:
                continue
            ctx.set(core.rf.clk, 0)
            valid, ready = (int(bit) for bit in self._rng.random(2) < [self.adc_duty, self.dac_duty])
            parts = self._snapshots[position % len(self._snapshots)] if valid else [0x5A5A] * 8
            position += valid
            ctx.set(inputs, sum(part << 16 * n for n, part in enumerate([*parts, 0xFF * valid | ready << 8])))
            if ready:
                self.dac.append(ctx.get(core.player.dac))
            if ctx.get(output.valid):
                self.combined.append(ctx.get(output.data.as_value()))
            await ctx.delay(self._rf_half_period)
            ctx.set(core.rf.clk, 1)

    async def _dma(self, ctx):
        stream, beats = self.core.capture.stream, bytearray()
        taken = stream.tvalid & stream.tready
        async for _, _, moved, data, last in ctx.tick().sample(taken, stream.tdata, stream.tlast):
            if moved:
                beats += data.to_bytes(16, "little")
                if last:
                    self.packets.append(np.frombuffer(beats, np.int16).reshape(-1, 4, 2).transpose(1, 0, 2))
                    beats = bytearray()
            ctx.set(stream.tready, int(self._rng.random() < self.dma_duty))


@pytest.fixture
def make_rig():
    pytest.importorskip("amaranth")
    return Rig


@pytest.fixture
def rig(make_rig):
    return make_rig()


@pytest.fixture
def samples():
    """Every bit is random, and the extremes are there."""
    values = np.random.default_rng(1).integers(-32768, 32768, (4, 150, 2)).astype(np.int16)
    values[:, 10], values[:, 11], values[:, 12] = -32768, 32767, (32767, -32768)
    return values


@pytest.fixture
def start_of():
    """Finds where a run of samples begins in a loop of them, and fails if it is not one run."""

    def find(run, loop):
        for start in range(loop.shape[1]):
            if np.array_equal(run, loop.take(range(start, start + run.shape[1]), axis=1, mode="wrap")):
                return start
        pytest.fail("The samples are not a run of the loop.")

    return find
