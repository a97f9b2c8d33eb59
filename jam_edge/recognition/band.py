"""The band that a wide interferer occupies, and the noise under it."""

import numpy as np

from ..dsp.jit import kernel
from ..samples import FloatArray
from .analysis import BINS, NARROW_STEP, ZOOM, Analysis
from .lines import rolled

_NARROW = 14  # bins; anything narrower is measured in the zoomed spectrum


def noise_band(a: Analysis, power: FloatArray) -> tuple[float, float, float]:
    """Return the centre and width in cycles per sample, and the share of the power above the noise."""
    start, width = _plateau(power, a.focus)
    zoomed = _plateau(a.narrow[ZOOM], a.focus * NARROW_STEP % BINS) if width < _NARROW else None
    return *_in_cycles(a, (start, width), zoomed if power is a.power else None), _excess(power, start, width)


def swept_band(a: Analysis, noise: float) -> tuple[float, float, float]:
    """The same for a strong sweep, whose spectrum has gaps and horns. ``noise`` is a rough share."""
    start, width = _span(a.power, noise / BINS)
    zoomed = _span(a.narrow[ZOOM], float(np.median(a.narrow[ZOOM, ::8]))) if width < _NARROW else None
    if width == BINS:
        return 0.5 * a.real, 1.0, 1 - noise
    return *_in_cycles(a, (start, width), zoomed), _excess(a.power, start, width)


def _in_cycles(a: Analysis, run: tuple[int, int], zoomed: tuple[int, int] | None) -> tuple[float, float]:
    start, width = zoomed or run
    middle = start + (width - 1) / 2
    if zoomed is None:
        return middle / BINS, width / BINS
    origin = a.focus * NARROW_STEP
    middle = origin + (middle - origin + BINS / 2) % BINS - BINS / 2
    return middle / (BINS * NARROW_STEP), width / (BINS * NARROW_STEP)


@kernel
def _span(power: FloatArray, noise: float) -> tuple[int, int]:
    """The first bin and the length of what is left after the longest quiet stretch."""
    bins = len(power)
    typical = (power * power).sum() / power.sum()
    threshold = max(typical / 6, min(2.5 * noise, (noise + typical) / 2))
    run = longest = second = end = 0
    first = int(np.argmax(power))
    for k in range(first + 1, first + bins + 1):
        if power[k % bins] > threshold and power[(k - 1) % bins] + power[(k + 1) % bins] > threshold / 4:
            second = max(second, min(run, longest))
            if run > longest:
                longest, end = run, k
            run = 0
        else:
            run += 1
    return (0, bins) if longest < 1.5 * second + 8 else (end % bins, bins - longest)


@kernel
def _plateau(power: FloatArray, focus: int) -> tuple[int, int]:
    """The first bin and the length of the run around ``focus`` that stands above its surroundings."""
    half = len(power) // 2
    centred = rolled(power, half - focus)
    coarse = centred.reshape(-1, 16).sum(axis=1) / 16
    plateau = centred[half - 16 : half + 16].mean()
    if centred[half - 2 : half + 3].mean() > 1.6 * plateau:
        plateau = centred[half - 2 : half + 3].mean()
    start, stop = 0, len(power)
    for attempt in range(2):
        inside = np.sort(coarse[start // 16 : (stop + 15) // 16])
        around = inside[len(inside) // 2]
        if attempt and (stop - start < half // 2 or plateau < 1.5 * around):
            break  # the run is the signal, and not the receiver's passband with the signal inside
        if plateau < 1.25 * around:
            around = inside[len(inside) // 16]
        threshold = max(np.sqrt(plateau * around), plateau / 6)
        start, stop = _best_run(centred / np.float32(threshold), half)
    return (start + focus - half) % len(power), stop - start


@kernel
def _best_run(ratio: FloatArray, middle: int) -> tuple[int, int]:
    """Reach out from ``middle``, to the left and then to the right, as far as pays."""
    reach = [0, 0]
    for side in range(2):
        total = best = 0.0
        for distance in range(1, middle):
            total += min(ratio[middle + (2 * side - 1) * distance], 2.5) - 1
            if total > best:
                best, reach[side] = total, distance
    return middle - reach[0], middle + reach[1] + 1


@kernel
def _excess(power: FloatArray, start: int, width: int) -> float:
    """The share of the power that stands above a line drawn between the noise on either side."""
    guard = min(3 + width // 6, (len(power) - width) // 4)
    span = width + 2 * guard
    shifted = rolled(power, guard - start)
    side = min(24, (len(power) - span) // 2)
    if side < 2:
        return 1.0
    left, right = np.median(shifted[-side:]), np.median(shifted[span : span + side])
    noise = min((left + right) / 2, 2 * max(min(left, right), max(left, right) / 3))
    return float(max(shifted[:span].sum() - noise * span, 0) / power.sum())
