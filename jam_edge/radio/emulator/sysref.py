"""SYSREF, and what the two patches to xrfdc add to drive it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .xrfdc import Tile


@dataclass
class SyncConfig:
    """The fields of ``XRFdc_MultiConverter_Sync_Config`` that drivers use."""

    RefTile: int = 0
    Tiles: int = 0
    Target_Latency: int = -1
    SysRef_Enable: int = 1
    Latency: list[int] = field(default_factory=lambda: [0] * 4)


class Sysref:
    """Aligns the ADC tiles' FIFOs, and gates the edges that their mixers wait for."""

    def __init__(self, tiles: Sequence["Tile"], usable: Callable[[], bool]) -> None:
        self._tiles, self._usable = tiles, usable

    def align(self, config: SyncConfig) -> None:
        """``XRFdc_MultiConverter_Sync``. It leaves the NCOs' phases as they were."""
        group = self._group(config)
        if not (self._usable() and config.RefTile in group and all(t.at_rate for t in group.values())):
            raise RuntimeError("Function XRFdc_MultiConverter_Sync call failed")
        for index, tile in group.items():
            tile.lag, config.Latency[index] = 0, 96
            tile.gate_sysref(bool(config.SysRef_Enable), together=False)

    def gate(self, config: SyncConfig, is_open: bool) -> None:
        """``XRFdc_MTS_Sysref_Config``."""
        for tile in self._group(config).values():
            tile.gate_sysref(is_open and self._usable(), together=True)

    def patch(self, author: str) -> dict[str, Any]:
        """The attributes that ``"amd"`` or ``"strathclyde"`` adds to ``RFdc``, for the ADCs."""
        adc, dac = SyncConfig(), SyncConfig()
        if author == "amd":
            return {"mts_adc_config": adc, "mts_dac_config": dac, "mts_adc": lambda: self.align(adc)}
        return {
            "adc_mts_config": adc,
            "dac_mts_config": dac,
            "adc_mts_init": lambda RefTile: vars(adc).update(vars(SyncConfig(RefTile))),
            "adc_mts_sync": lambda: self.align(adc),
        }

    def _group(self, config: SyncConfig) -> dict[int, "Tile"]:
        return {index: tile for index, tile in enumerate(self._tiles) if config.Tiles >> index & 1}
