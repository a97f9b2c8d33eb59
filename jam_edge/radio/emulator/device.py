"""The emulated ``pynq.Device``: Overlay, MMIO, allocate and DMA run on it unchanged."""

import shutil
import tempfile
import weakref
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pynq
from numpy.typing import DTypeLike
from pynqmetadata.frontends import Metadata
from pynqmetadata.views.runtime import RuntimeMetadataParser

from ...samples import AnyArray
from ...signals.bench import Bench
from ..bring_up import Platform
from ..design import CORE, DMA, RFSOC4X2, Board
from . import xrfdc
from .axi_dma import AxiDma
from .bus import Peripheral, Window
from .core import Core
from .faults import Faults
from .hwh import hardware_handoff
from .memory import Allocation, Memory
from .xrfclk import ClockChips

_CLOCK_CONTROL = 0xFF5E_0000
_IOPLL_WORD, _IOPLL_1500_MHZ = 0x20 // 4, 45 << 8


class EmulatedDevice(pynq.Device):  # type: ignore[misc]
    """An RFSoC cabled to a bench. It never becomes pynq's active device, so several can be open."""

    arch = "aarch64"

    def __init__(self, bench: Bench, board: Board = RFSOC4X2, faults: Iterable[str] = ()) -> None:
        super().__init__("jam_edge emulator")
        self.capabilities = {"MEMORY_MAPPED": True}
        self.bench, self.board = bench, board
        self.clocks = ClockChips(board)
        self.faults = Faults(board, faults)
        self.memory = Memory(self.faults)
        self._reset_fabric()

    def platform(self) -> Platform:
        """Return what the driver needs, with an overlay whose files last as long as this device."""
        folder = Path(tempfile.mkdtemp(prefix="jam_edge-"))
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        (folder / "jam_edge.hwh").write_text(hardware_handoff(), encoding="utf-8")
        (folder / "jam_edge.bit").touch()
        return Platform(
            self, xrfdc, self.clocks, folder / "jam_edge.bit", self.board, clock_settling_seconds=0
        )

    def get_bitfile_metadata(self, bitfile_name: str) -> Any:
        _release_clocks()
        if pynq.__version__.startswith("3.0"):  # its Clocks knows only the active device
            with patch.object(pynq.Device, "_active_device", self, create=True):
                pynq.Clocks._real_instance = pynq.ps._ClocksUltrascale()
        return RuntimeMetadataParser(Metadata(input=str(Path(bitfile_name).with_suffix(".hwh"))))

    def download(self, bitstream: Any, parser: Any = None) -> None:
        _release_clocks()
        self._reset_fabric()
        self.post_download(bitstream, parser, self.tag)

    def mmap(self, base_addr: int, length: int) -> Window | AnyArray:
        peripherals: dict[int, Peripheral] = {CORE.address: self.core, DMA.address: self.dma}
        if base_addr in peripherals:
            return Window(peripherals[base_addr])
        words = np.zeros(length // 4, np.uint32)
        if base_addr == _CLOCK_CONTROL:
            words[_IOPLL_WORD] = _IOPLL_1500_MHZ
        return words

    def allocate(self, shape: int | tuple[int, ...], dtype: DTypeLike, **_: object) -> Any:
        return self.memory.allocate(shape, dtype, self)

    def flush(self, bo: Allocation, offset: int, vaddr: int, nbytes: int) -> None:
        bo.dram[offset : offset + nbytes] = bo.cache[offset : offset + nbytes]

    def invalidate(self, bo: Allocation, offset: int, vaddr: int, nbytes: int) -> None:
        if not self.faults.has("stale_cache"):
            bo.cache[offset : offset + nbytes] = bo.dram[offset : offset + nbytes]

    def _reset_fabric(self) -> None:
        self.converters = xrfdc.Converters(self.board, self.clocks, self.faults)
        self.dma = AxiDma(self.memory)
        self.core = Core(self.bench, self.converters, self.dma)


def _release_clocks() -> None:
    """pynq's ``Clocks`` keeps the first device that it sees, which would mix a board up with its emulator."""
    if "_real_instance" in vars(pynq.Clocks):
        del pynq.Clocks._real_instance
    pynq.Clocks.device = None
