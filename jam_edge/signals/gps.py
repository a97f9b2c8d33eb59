"""GPS L1 C/A codes and signals (IS-GPS-200). They are only ever added in software, never sent to a DAC."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from ..array.geometry import L1_FREQUENCY as L1_FREQUENCY
from ..errors import JamEdgeError
from ..samples import check_rate

CHIP_RATE = 1.023e6
CODE_CHIPS = 1023
CODE_PERIOD = 1e-3
PRNS = range(1, 33)

# Chips by which each satellite delays the G2 sequence: IS-GPS-200, table 3-Ia.
_G2_DELAYS = (
    *(5, 6, 7, 8, 17, 18, 139, 140, 141, 251, 252, 254, 255, 256, 257, 258),
    *(469, 470, 471, 472, 473, 474, 509, 512, 513, 514, 515, 516, 859, 860, 861, 862),
)


@cache
def _sequence(*taps: int) -> NDArray[np.int8]:
    """One period of a ten-stage shift register that starts full of ones."""
    bits = [1] * 10
    while len(bits) < CODE_CHIPS:
        bits.append(sum(bits[-tap] for tap in taps) % 2)
    return np.array(bits, np.int8)


def ca_code(prn: int) -> NDArray[np.int8]:
    """Return a satellite's 1,023 chips, as +1 for a logical 0 and −1 for a logical 1."""
    if prn not in PRNS:
        raise JamEdgeError(f"A GPS PRN is a whole number from 1 to 32, not {prn!r}.")
    bits = _sequence(3, 10) ^ np.roll(_sequence(2, 3, 6, 8, 9, 10), _G2_DELAYS[int(prn) - 1])
    return np.asarray(1 - 2 * bits, np.int8)


def ca_signal(
    prn: int, sample_rate: float, n: int, doppler: float = 0.0, code_phase: float = 0.0, start: int = 0
) -> NDArray[np.complex64]:
    """Return samples ``start`` to ``start + n`` of a satellite at unit power, without navigation data.

    A code period begins ``code_phase`` samples after sample 0. Doppler, in Hz, moves carrier and code alike.
    """
    rate = check_rate(sample_rate)
    index = np.arange(start, start + n, dtype=np.float64)
    chips = np.floor((index - code_phase) * (CHIP_RATE * (1 + doppler / L1_FREQUENCY)) / rate)
    turns = index * (doppler / rate)
    angle = (2 * np.pi * (turns - np.rint(turns))).astype(np.float32)
    code = ca_code(prn)[chips.astype(np.int64) % CODE_CHIPS]
    signal = np.empty(n, np.complex64)
    signal.real, signal.imag = code * np.cos(angle), code * np.sin(angle)
    return signal
