"""What the two drivers share: loading an overlay with plain pynq, and the DAC's switch."""

import time
from abc import ABC, abstractmethod
from contextlib import ExitStack
from pathlib import Path
from typing import Any, ClassVar

import pynq

from ...errors import JamEdgeError
from ..bring_up import Platform, claim
from ..design import Block
from .designs import Design
from .switch import DacSwitch


class PrebuiltBackend(ABC):
    """Loads an overlay without AMD's classes, whose calls retune every channel, transmit or wait forever.

    ``memory_file`` maps the bus by address, as ``/dev/mem`` does.
    """

    design: ClassVar[Design]

    def __init__(self, platform: Platform, memory_file: Path) -> None:
        self.platform = platform
        self.capabilities = self.design.capabilities
        with ExitStack() as resources:
            for path in (platform.bitfile, memory_file):  # the second keeps the other overlay out too
                claim(path, resources)
            try:
                self._overlay = self._load()
                self.switch = DacSwitch(memory_file, self._start(resources))
            except (RuntimeError, OSError) as error:
                raise JamEdgeError(f"The {self.design.title} overlay did not start ({error}).") from error
            resources.callback(self.switch.close)
            self.switch.off()
            self._resources = resources.pop_all()

    @property
    def playing(self) -> bool:
        return self.switch.is_on

    def mute(self) -> None:
        self.switch.off()

    def close(self) -> None:
        self._resources.close()

    @abstractmethod
    def _start(self, resources: ExitStack) -> list[tuple[Any, int]]:
        """Start the converters, and return the regions for the ``DacSwitch``."""

    def _load(self) -> Any:
        platform = self.platform
        overlay = pynq.Overlay(str(platform.bitfile), download=False, device=platform.device)
        listed = {**overlay.ip_dict, **overlay.mem_dict}
        if missing := [block.name for block in self.design.blocks if block.name not in listed]:
            raise JamEdgeError(
                f"{platform.bitfile} is not the {self.design.title} overlay for the {platform.board.name}: "
                f"it has no {missing[0]} block."
            )
        # Clocks come first: a tile that is running while they change can lock at the wrong rate.
        platform.xrfclk.set_ref_clks(lmk_freq=platform.board.lmk_mhz, lmx_freq=platform.board.reference_mhz)
        time.sleep(platform.clock_settling_seconds)
        overlay.download()
        return overlay

    def _map(self, block: Block) -> Any:
        entry = self._overlay.ip_dict.get(block.name) or self._overlay.mem_dict[block.name]
        return pynq.MMIO(entry["phys_addr"], entry["addr_range"], device=self.platform.device)

    def _rfdc(self, block: Block) -> Any:
        return self.platform.xrfdc.RFdc(self._overlay.ip_dict[block.name])
