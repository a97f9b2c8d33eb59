"""The noise floor of a Welch spectrum, and the lines that stand above it.

Spectra are in FFT order and wrap around. Frequencies are in cycles per sample, from 0 up to 1.
"""

import numpy as np

from ..dsp.decibels import decibels
from ..dsp.jit import kernel
from ..samples import FloatArray

MAX_LINES = 64
FREQUENCY, POWER, IS_PRODUCT = range(3)  # the columns of a table of lines

_SEGMENT = 16
_HIGHEST_HARMONIC = 7


@kernel
def rolled(spectrum: FloatArray, shift: int) -> FloatArray:
    """``np.roll``, which numba would do with a division for each bin."""
    kept = len(spectrum) - shift % len(spectrum)
    result = np.empty_like(spectrum)
    head, tail, moved = result[:-kept], result[-kept:], spectrum[kept:]
    for k in range(len(head)):
        head[k] = moved[k]
    for k in range(kept):
        tail[k] = spectrum[k]
    return result


@kernel
def noise_floor(power: FloatArray, averages: float) -> FloatArray:
    """Return a floor that follows the receiver's filter, but nothing narrower than 40 bins."""
    level = decibels(power)
    count = len(power) // _SEGMENT
    means = np.empty(count, np.float32)
    for i in range(count):
        means[i] = level[i * _SEGMENT : (i + 1) * _SEGMENT].sum() / _SEGMENT
    # A mean of logarithms reads low, by the digamma function's series.
    bias = 1 / (2 * averages) + 1 / (12 * averages**2)
    knots = np.empty(count, np.float32)
    for i in range(count):
        a, b, c, d = means[i - 2], means[i - 1], means[(i + 1) % count], means[(i + 2) % count]
        low, high = max(min(a, b), min(c, d)), min(max(a, b), max(c, d))
        median = max(min(low, high), min(max(low, high), means[i]))
        knots[i] = np.exp(median * (np.log(10) / 10) + bias)
    floor = np.empty(len(power), np.float32)
    for i in range(count):
        for j in range(_SEGMENT):
            share = np.float32((j + 0.5) / _SEGMENT)
            floor[i * _SEGMENT + j - _SEGMENT // 2] = knots[i - 1] + share * (knots[i] - knots[i - 1])
    return floor


@kernel
def hann_offset(below: float, peak: float, above: float) -> float:
    """Return how far, in bins, a tone lies from its peak bin, given three powers under a Hann window."""
    a, b, c = np.sqrt(below), np.sqrt(peak), np.sqrt(above)
    return float(2 * (c - a) / (a + 2 * b + c + 1e-30))


@kernel
def find_lines(power: FloatArray, floor: FloatArray, averages: float, real: bool) -> FloatArray:
    """Return a row for each line, strongest first. Noise alone gives one in about a hundred spectra."""
    bins = len(power)
    threshold = np.float32(1 + 4.2 / np.sqrt(averages) + 7 / averages)
    found = np.zeros((bins // 2, 3))
    count = 0
    for i in range(bins):
        if power[i] <= threshold * floor[i]:
            continue
        below, above = power[i - 1], power[(i + 1) % bins]
        if power[i] > below and power[i] >= above and power[i] > max(power[i - 2], power[(i + 2) % bins]):
            sides = max(below - floor[i], 0), max(above - floor[i], 0)
            offset = hann_offset(sides[0], power[i] - floor[i], sides[1])
            found[count, FREQUENCY] = ((i + offset) / bins) % 1
            found[count, POWER] = (power[i] - floor[i] + sides[0] + sides[1]) * (1 + 0.08 * offset**2)
            count += 1
    lines: FloatArray = found[np.argsort(-found[:count, POWER])[:MAX_LINES]]
    for line in lines[1:]:
        weak = line[POWER] < 0.16 * lines[0, POWER]  # a square wave's third harmonic is 0.11
        line[IS_PRODUCT] = weak and _is_harmonic(line[FREQUENCY], lines[0, FREQUENCY], real, 0.7 / bins)
    return lines


@kernel
def _is_harmonic(frequency: float, fundamental: float, real: bool, tolerance: float) -> bool:
    """Whether a line lies on the fundamental's image or on an aliased harmonic."""
    span = 2 if real else 1
    for order in range(-_HIGHEST_HARMONIC, _HIGHEST_HARMONIC + 1):
        distance = (order * fundamental - frequency) % span
        if min(distance, span - distance) < tolerance:
            return True
    return False
