"""Contiguous memory behind a cache, so that a missing flush or invalidate shows as stale data."""

from dataclasses import dataclass
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import DTypeLike
from pynq.buffer import PynqBuffer

from ...samples import AnyArray
from .faults import Faults

_PAGE = 4096


@dataclass
class Allocation:
    """A buffer's bytes, as the processor sees them and as the DMA does."""

    cache: AnyArray
    dram: AnyArray


class Memory:
    """Hands out buffers, each of which lasts as long as its ``PynqBuffer``."""

    def __init__(self, faults: Faults | None = None) -> None:
        self.faults = faults or Faults()
        self._allocations: WeakValueDictionary[int, Allocation] = WeakValueDictionary()
        self._next_address = 0x7000_0000

    def allocate(self, shape: int | tuple[int, ...], dtype: DTypeLike, device: Any) -> Any:
        """Return a zeroed ``PynqBuffer``, whose ``bo`` is its ``Allocation``."""
        if self.faults.has("no_cma"):
            raise RuntimeError("Allocate failed")
        size = int(np.prod(shape)) * np.dtype(dtype).itemsize
        address, allocation = (
            self._next_address,
            Allocation(np.zeros(size, np.uint8), np.zeros(size, np.uint8)),
        )
        self._allocations[address] = allocation
        self._next_address += (size // _PAGE + 1) * _PAGE
        return PynqBuffer(
            shape,
            dtype,
            allocation.cache,
            device=device,
            device_address=address,
            bo=allocation,
            coherent=False,
        )

    def store(self, address: int, data: AnyArray) -> bool:
        """Write bytes as a DMA does, past the cache. Return whether they fall inside a buffer."""
        for base, allocation in self._allocations.items():
            if base <= address and address + len(data) <= base + len(allocation.dram):
                allocation.dram[address - base :][: len(data)] = data
                return True
        return False
