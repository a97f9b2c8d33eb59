"""What the two emulated overlays share: the bench, the .hwh, and a bus that another process can map."""

from collections.abc import Callable
from dataclasses import replace
from typing import ClassVar
from xml.etree.ElementTree import SubElement, fromstring, tostring

import numpy as np

from ....errors import JamEdgeError
from ....samples import AnyArray
from ....signals.bench import Bench, typical_channel
from ....signals.scenario import Scenario
from ...bring_up import Platform
from ...design import DMA, Block, Board
from ...emulator import hwh
from ...emulator.bus import Peripheral, Window
from ...emulator.device import EmulatedDevice
from ..designs import BRAM, Design


class PrebuiltDevice(EmulatedDevice):
    """An RFSoC4x2 with one of AMD's overlays. ``memory_file`` is a sparse stand-in for ``/dev/mem``."""

    design: ClassVar[Design]
    peripherals: dict[int, Peripheral]

    def __init__(self, board: Board, seed: int, scenario: Scenario | None) -> None:
        super().__init__(_bench(self.design, seed, scenario), board)
        self._platform = super().platform()
        self._platform.bitfile.with_suffix(".hwh").write_text(_handoff(self.design), encoding="utf-8")
        self.memory_file = self._platform.bitfile.with_name("mem")
        with self.memory_file.open("wb") as file:
            file.truncate(max(block.address + block.size for block in self.design.blocks))
        self._words = {
            block.address: np.asarray(
                np.memmap(self.memory_file, np.uint32, "r+", block.address, (block.size // 4,))
            )
            for block in self.design.blocks
        }

    def platform(self) -> Platform:
        return replace(self._platform, xrfclk=self.clocks)

    def words(self, block: Block) -> AnyArray:
        """A block's memory or registers."""
        return self._words[block.address]

    def mmap(self, base_addr: int, length: int) -> Window | AnyArray:
        if base_addr in self.peripherals:
            return Window(self.peripherals[base_addr])
        return self._words[base_addr] if base_addr in self._words else super().mmap(base_addr, length)


def _bench(design: Design, seed: int, scenario: Scenario | None) -> Bench:
    facts = design.capabilities
    if scenario and len(scenario.array) != facts.channels:
        raise JamEdgeError(
            f"The {design.title} overlay has {facts.channels} inputs, but the scenario's array has "
            f"{len(scenario.array)} elements: change the array, or use the sim radio."
        )
    rng = np.random.default_rng([seed, 1])
    channels = None if scenario else [typical_channel(rng) for _ in range(facts.channels)]
    return Bench(facts.sample_rate, facts.center_frequency, seed, channels, scenario)


def _handoff(design: Design) -> str:
    """Our overlay's .hwh, with the design's blocks in place of ours."""
    system = fromstring(hwh.hardware_handoff())
    (modules,) = system.iter("MODULES")
    (ranges,) = system.iter("MEMORYMAP")
    template = dict(ranges[0].attrib)
    del modules[1:], ranges[:]
    for block in design.blocks:
        instance = block.name.replace("/", "_")
        parameters = hwh._DMA_PARAMETERS if block.vlnv == DMA.vlnv else {}
        hwh._module(modules, instance, block.vlnv, parameters, "S_AXI", "SLAVE").set(
            "FULLNAME", f"/{block.name}"
        )
        SubElement(
            ranges,
            "MEMRANGE",
            template,
            INSTANCE=instance,
            MEMTYPE="MEMORY" if block.vlnv == BRAM else "REGISTER",
            BASEVALUE=hex(block.address),
            HIGHVALUE=hex(block.address + block.size - 1),
        )
    return tostring(system, encoding="unicode")


class Registers:
    """Plain words, which call ``changed`` with the offset and the old and new values of each write."""

    def __init__(self, changed: Callable[[int, int, int], None]) -> None:
        self._changed = changed
        self._values: dict[int, int] = {}

    def read(self, offset: int) -> int:
        return self._values.get(offset, 0)

    def write(self, offset: int, words: AnyArray) -> None:
        old, self._values[offset] = self.read(offset), int(words.item())
        self._changed(offset, old, self._values[offset])
