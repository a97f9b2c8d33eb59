"""The network's input, for training and inference alike: views of one block, each 128 values from 0 to 1.

None depends on the rate or the gain. Views across frequency are centred on the strongest feature. Views
across modulation frequency are in cycles per block, on an axis that is linear at first, then logarithmic.
"""

import numpy as np

from ..dsp.decibels import decibels
from ..dsp.jit import kernel
from ..samples import AnyArray, FloatArray, Scalar
from .analysis import BINS, CEPSTRUM, NARROW_STEP, ZOOM, Analysis
from .blocks import BLOCK
from .lines import FREQUENCY, IS_PRODUCT, POWER, rolled

VERSION = 1  # a model works only with the features that it was trained on
VIEWS, WIDTH = 25, 128
FREQUENCY_VIEWS = 7  # the first ones; no other tells a spectrum from its mirror image

_POOL = BINS // WIDTH


def _edges(last: int) -> AnyArray:
    """Edges of ``WIDTH`` cells that are one bin wide at first, and then grow in proportion."""
    growth = np.geomspace(last / 150, last, WIDTH + 1).astype(int)
    return np.maximum(np.arange(WIDTH + 1), np.where(np.arange(WIDTH + 1) < 4, 0, growth - last // 150))


_WIDE_EDGES, _NARROW_EDGES = _edges(2048), _edges(512)


@kernel
def features(a: Analysis) -> FloatArray:
    """Return float32 ``(VIEWS, WIDTH)``."""
    views = np.empty((VIEWS, WIDTH), np.float32)  # filled within ±1
    stretch = BLOCK / len(a.i)
    _across_frequency(a.power, a.kurtosis, a.floor, a.lines, a.focus, a.averages, views[:FREQUENCY_VIEWS])
    _zoom(a.narrow[ZOOM], a.focus, stretch, views[7:10])
    _across_modulation(a.wide, _WIDE_EDGES, stretch, views[10:15])
    _across_modulation(a.narrow[:ZOOM], _NARROW_EDGES, stretch, views[15:19])
    for k in range(WIDTH):
        views[19, k] = _soft(a.narrow[CEPSTRUM, 4 * k : 4 * k + 4].max(), 10) * 2 - 1
    _histogram(a.wide_envelope, views[20, : WIDTH // 2])
    _histogram(a.narrow_envelope, views[20, WIDTH // 2 :])
    _line_levels(a.lines, a.floor.sum(), views[21])
    views[22] = np.log2(len(a.i) / 8192) / 3
    views[23, ::2], views[23, 1::2] = a.real, _soft(a.crest[0], 0.05)
    for k in range(WIDTH):
        cell = a.sidebands[_NARROW_EDGES[k] : _NARROW_EDGES[k + 1]]
        views[24, k] = _soft(cell.sum() * np.sqrt(a.averages / len(cell)), 4)
    flat = views.reshape(-1)
    for k in range(len(flat)):
        flat[k] = min(max(np.float32(0.5) * (flat[k] + np.float32(1)), np.float32(0)), np.float32(1))
    return views


@kernel
def _soft(value: Scalar, knee: Scalar) -> Scalar:
    """Squeeze into ±1, keeping small values apart."""
    return value / (np.abs(value) + knee)  # type: ignore[no-any-return]


@kernel
def _across_frequency(
    power: FloatArray,
    kurtosis: FloatArray,
    floor: FloatArray,
    lines: FloatArray,
    focus: int,
    averages: float,
    views: FloatArray,
) -> None:
    shift = BINS // 2 + _POOL // 2 - focus
    centred, bursts = rolled(power, shift), rolled(kurtosis, shift)
    level, height = decibels(centred), decibels(centred / rolled(floor, shift))
    means = np.empty(WIDTH, np.float32)
    for k in range(WIDTH):
        means[k] = centred[k * _POOL : (k + 1) * _POOL].sum() / _POOL
    means = decibels(means)
    typical, top = np.median(means[::4]), level.max()
    mirror = BINS + _POOL
    if len(lines) and abs(lines[0, FREQUENCY] * BINS - focus) < 1:
        mirror += round(2 * (lines[0, FREQUENCY] * BINS - focus))
    for k in range(WIDTH):
        highest = tallest = paired = np.float32(-99)
        lowest, burst = np.float32(99), np.float32(0)
        for j in range(k * _POOL, (k + 1) * _POOL):
            highest, lowest, tallest = max(highest, level[j]), min(lowest, level[j]), max(tallest, height[j])
            paired = max(paired, min(height[j], height[(mirror - j) % BINS]))
            burst += bursts[j]
        views[0, k] = _soft(means[k] - typical, 6)
        views[1, k] = (highest - top) / 30 + 1
        views[2, k] = _soft(tallest, 8) * 2 - 1
        views[3, k] = _soft(paired, 8) * 2 - 1  # sidebands come in pairs about the strongest line
        views[4, k] = _soft(lowest - means[k], 6) * 2 + 1
        views[5, k] = _soft(burst / _POOL * np.sqrt(averages), 4)
        from_dc = (k * _POOL + _POOL // 2 - shift) % BINS
        views[6, k] = _soft(min(from_dc, BINS - from_dc), 60) * 2 - 1


@kernel
def _pool_sides(
    spectrum: FloatArray, centre: int, edges: AnyArray, stretch: float, cells: FloatArray
) -> None:
    """Fill three rows: each cell's peak above ``centre``, its peak below, and its mean; 0 past the end."""
    mask = len(spectrum) - 1
    for k in range(WIDTH):
        start, stop = (
            int(edges[k] * stretch + 0.5),
            min(int(edges[k + 1] * stretch + 0.5), len(spectrum) // 2),
        )
        above = below = total = np.float32(0)
        for j in range(start, stop):
            upper, lower = spectrum[np.uint64((centre + j) & mask)], spectrum[np.uint64((centre - j) & mask)]
            above, below, total = max(above, upper), max(below, lower), total + upper + lower
        cells[0, k], cells[1, k], cells[2, k] = above, below, total / (2 * max(stop - start, 1))


@kernel
def zoom_peak(zoom: FloatArray, focus: int) -> int:
    """Return the offset of the strongest zoomed bin within two Welch bins of the focus."""
    best, peak = np.float32(-1), 0
    for offset in range(-2 * NARROW_STEP, 2 * NARROW_STEP):
        if zoom[(focus * NARROW_STEP + offset) % BINS] > best:
            best, peak = zoom[(focus * NARROW_STEP + offset) % BINS], offset
    return peak


@kernel
def _zoom(zoom: FloatArray, focus: int, stretch: float, views: FloatArray) -> None:
    centre = (focus * NARROW_STEP + zoom_peak(zoom, focus)) % BINS
    cells = np.empty((3, WIDTH), np.float32)
    _pool_sides(zoom, centre, _NARROW_EDGES, stretch, cells)
    level = decibels(cells.reshape(-1) / (zoom[centre] + np.float32(1e-20))).reshape(3, WIDTH)
    for k in range(WIDTH):
        views[0, k] = max(level[0, k], level[1, k]) / 32 + 0.9
        views[1, k] = min(level[0, k], level[1, k]) / 32 + 0.9
        views[2, k] = level[2, k] / 32 + 0.9


@kernel
def _across_modulation(spectra: FloatArray, edges: AnyArray, stretch: float, views: FloatArray) -> None:
    """Fill in each lag product's peaks, and then the envelope's means."""
    cells = np.empty((3, WIDTH), np.float32)
    for row in range(len(spectra)):
        _pool_sides(spectra[row], 0, edges, stretch, cells)
        for k in range(WIDTH):
            views[row, k] = max(cells[0, k], cells[1, k])
        if row == 0:
            views[-1] = cells[2]
    for row in range(len(views)):
        level = decibels(views[row])
        for k in range(WIDTH):
            views[row, k] = np.float32(1.4) * _soft(level[k] - np.float32(5), np.float32(20))


@kernel
def _histogram(envelope: FloatArray, view: FloatArray) -> None:
    """How the envelope is spread about its mean: one level, Rayleigh, or on and off."""
    level = decibels(envelope / np.float32(envelope.sum() / len(envelope) + 1e-20))
    for k in range(len(level)):
        level[k] = np.float32(len(view) / 2) * (np.float32(1) + level[k] / (abs(level[k]) + np.float32(5)))
    counts = np.zeros(len(view), np.int32)
    for k in range(len(level)):
        counts[np.uint32(level[k])] += 1
    for k in range(len(view)):
        view[k] = _soft(counts[k] / len(level), 0.03) * 2 - 1


@kernel
def _line_levels(lines: FloatArray, noise: float, view: FloatArray) -> None:
    """The strongest lines: 12 against the noise, 12 against the first, and 8 of the receiver's products."""
    view[:] = -1
    own = products = 0
    for line in lines:
        relative = np.log10(line[POWER] / lines[0, POWER]) / 2 + 1
        if line[IS_PRODUCT] and products < 8:
            view[96 + 4 * products : 100 + 4 * products] = relative
            products += 1
        elif not line[IS_PRODUCT] and own < 12:
            view[4 * own : 4 * own + 4] = _soft(10 * np.log10(line[POWER] / noise) + 15, 8)
            view[48 + 4 * own : 52 + 4 * own] = relative
            own += 1
