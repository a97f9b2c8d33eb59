"""A stand-in for PYNQ's xrfclk, which exists only on a board's image."""

# The frequencies for which the RFSoC4x2 image has a register file, in MHz.
_FILES = {"LMK04828": (245.76,), "LMX2594": (102.4, 204.8, 409.6, 491.52, 737.0)}


class ClockChips:
    """The board's clock chips, with the module's one call."""

    def __init__(self) -> None:
        self.reference_mhz: float | None = None  # what reaches the tiles

    def set_ref_clks(self, lmk_freq: float = 122.88, lmx_freq: float = 409.6) -> None:
        """Program both chips. As in xrfclk, the defaults are wrong for this board and lock is not checked."""
        for chip, mhz in zip(_FILES, (lmk_freq, lmx_freq), strict=True):
            if mhz not in _FILES[chip]:
                raise RuntimeError(f"Frequency {mhz} MHz is not valid for the {chip}.")
        self.reference_mhz = lmx_freq
