"""The band that a wide interferer occupies, and the noise under it."""

import numpy as np

from ..dsp.jit import kernel
from ..samples import FloatArray
from .analysis import BINS, NARROW_STEP, ZOOM, Analysis

_NARROW = 14  # bins; anything narrower is measured in the zoomed spectrum


def occupied_band(a: Analysis, power: FloatArray, comb: bool = False) -> tuple[float, float, float]:
    """Return the centre and width in cycles per sample, and the share of the block's power above the noise.

    ``comb`` bridges the gaps in the spectrum of a strong repeating sweep, and ignores its ripple.
    """
    start, width = _extent(power, a.focus, comb)
    excess = _excess(power, start, width)
    if width < _NARROW and power is a.power:
        origin = a.focus * NARROW_STEP
        fine_start, fine_width = _extent(a.narrow[ZOOM], origin % BINS, comb)
        middle = (fine_start + (fine_width - 1) / 2 - origin + BINS / 2) % BINS - BINS / 2
        return (origin + middle) / (BINS * NARROW_STEP), fine_width / (BINS * NARROW_STEP), excess
    return (start + (width - 1) / 2) / BINS, width / BINS, excess


@kernel
def _extent(power: FloatArray, focus: int, comb: bool) -> tuple[int, int]:
    """The first bin and the length of the run around ``focus`` that stands above its surroundings."""
    half = len(power) // 2
    centred = np.roll(power, half - focus)
    coarse = centred.reshape(-1, 16).sum(axis=1) / 16
    plateau = centred[half - 16 : half + 16].mean()
    if not comb and centred[half - 2 : half + 3].mean() > 1.6 * plateau:
        plateau = centred[half - 2 : half + 3].mean()
    start, stop = 0, len(power)
    for attempt in range(2):
        inside = np.sort(coarse[start // 16 : (stop + 15) // 16])
        around = inside[len(inside) // 2]
        if attempt and (comb or stop - start < half // 2 or plateau < 1.5 * around):
            break  # the run is the signal, and not the receiver's passband with the signal inside
        if plateau < (3 if comb else 1.17) * around:
            around = inside[len(inside) // 16]
        if comb and plateau < 3 * around:
            break
        threshold = max(np.sqrt(plateau * around), plateau / 6)
        start, stop = _best_run(centred / np.float32(threshold), half, 20 if comb else 2.5)
    return (start + focus - half) % len(power), stop - start


@kernel
def _best_run(ratio: FloatArray, middle: int, cap: float) -> tuple[int, int]:
    """Reach out from ``middle``, to the left and then to the right, as far as pays."""
    reach = [0, 0]
    for side in range(2):
        total = best = 0.0
        for distance in range(1, middle):
            total += min(ratio[middle + (2 * side - 1) * distance], cap) - 1
            if total > best:
                best, reach[side] = total, distance
    return middle - reach[0], middle + reach[1] + 1


@kernel
def _excess(power: FloatArray, start: int, width: int) -> float:
    """The share of the power that stands above a line drawn between the noise on either side."""
    guard = min(3 + width // 6, (len(power) - width) // 4)
    span = width + 2 * guard
    shifted = np.roll(power, guard - start)
    side = min(24, (len(power) - span) // 2)
    if side < 2:
        return 1.0
    left, right = np.median(shifted[-side:]), np.median(shifted[span : span + side])
    noise = min((left + right) / 2, 2 * max(min(left, right), max(left, right) / 3))
    return float(max(shifted[:span].sum() - noise * span, 0) / power.sum())
