"""A stand-in for PYNQ's xrfclk, which exists only on a board's image."""

from ..design import RFSOC4X2, Board
from ..synchronization import SYSREF_HIGH, SYSREF_LOW

# The frequencies for which the images have a register file, in MHz.
_FILES = {"LMK04828": (245.76,), "LMK04208": (122.88,), "LMX2594": (102.4, 204.8, 409.6, 491.52, 737.0)}
_VCO_MHZ = 2457.6
_STOCK_SYSREF = (SYSREF_HIGH << 8 | 0x01, SYSREF_LOW << 8 | 0x40)  # 7.68 MHz


class ClockChips:
    """The board's clock chips, with the module's one call and its table of registers."""

    def __init__(self, board: Board = RFSOC4X2) -> None:
        self.reference_mhz: float | None = None  # what reaches the tiles
        self.sysref_mhz = _VCO_MHZ / 320
        self._lmk = board.lmk_chip
        self._Config: dict[str, dict[float, list[int]]] = {self._lmk.lower(): {}}

    @property
    def xrfclk(self) -> "ClockChips":
        """The package's inner module."""
        return self

    def set_ref_clks(self, lmk_freq: float = 122.88, lmx_freq: float = 409.6) -> None:
        """Program both chips. As in xrfclk, the defaults are wrong for this board and lock is not checked."""
        for chip, mhz in ((self._lmk, lmk_freq), ("LMX2594", lmx_freq)):
            if mhz not in _FILES[chip]:
                raise RuntimeError(f"Frequency {mhz} MHz is not valid for the {chip}.")
        high, low = self._Config[self._lmk.lower()].setdefault(lmk_freq, list(_STOCK_SYSREF))
        self.sysref_mhz = _VCO_MHZ / ((high & 0xFF) << 8 | low & 0xFF)
        self.reference_mhz = lmx_freq
