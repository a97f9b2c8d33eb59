"""Searches the sky's grid for the waves that best span a signal, and for their rivals."""

import math

import numpy as np

from ..dsp.jit import kernel
from ..samples import AnyArray, ComplexArray, FloatArray
from .eigen import abs_squared
from .sky_grid import Grid
from .wave_refine import project, refine

LIKELY = 7.0  # a fit that costs this much more is a thousandth as likely
SEARCH_VARIANCE = 0.01  # added to each eigenvector's, so that their weights are nearly equal

_PEAKS, _MOST_RIVALS = 16, 64
_RIVAL = 0.88  # of a source's score: the grid loses less than the rest
_RESTARTS, _PASSES = 3, 4


@kernel
def search(
    grid: Grid, gains: ComplexArray, signal: ComplexArray, count: int, spread: FloatArray, enough: float
) -> tuple[FloatArray, float]:
    """Add the best wave, one at a time. If that costs more than ``enough``, start from another peak."""
    points = np.zeros((count, grid.points.shape[1]))
    best, least, first = points, np.inf, _peaks(grid, gains, signal, points[:0], np.nan)
    for restart in range(len(first) if 1 < count <= _PEAKS // 2 else 1):
        points, cost = np.empty_like(best), 0.0
        for wave in range(count):
            peak = _peaks(grid, gains, signal, points[:wave], np.nan)[0] if wave else first[restart]
            _place(points[wave], grid.points[peak])
            cost = refine(grid.slopes, grid.step, gains, signal, points[: wave + 1], spread, 0.01)
        if cost < least:
            best, least = points, cost
        if least < enough + (LIKELY if restart >= _RESTARTS else 0):
            break
    return best, least


@kernel
def improve(
    grid: Grid,
    gains: ComplexArray,
    signal: ComplexArray,
    points: FloatArray,
    cost: float,
    spread: FloatArray,
    noise: float,
) -> tuple[float, FloatArray, AnyArray]:
    """Move each wave to every other peak that the rest leave, and keep what is better.

    Return the cost, the sets of points that ``noise`` or the misfit might explain as well, and the wave that
    was moved in each.
    """
    count, axes = points.shape
    others, replaced = np.empty((_MOST_RIVALS + 1, count, axes)), np.empty(_MOST_RIVALS + 1, np.int64)
    rest, kept = np.empty((count - 1, axes)), 0
    for turn in range(_PASSES):
        kept, moved = 0, False
        for wave in range(count):
            for index in range(count - 1):
                _place(rest[index], points[index + (index >= wave)])
            for peak in _peaks(grid, gains, signal, rest, cost):
                if distance(grid.points[peak], points[wave : wave + 1]) < 1.5 * grid.step:
                    continue
                trial = others[kept]
                for index in range(count):
                    _place(trial[index], grid.points[peak] if index == wave else points[index])
                extra = refine(grid.slopes, grid.step, gains, signal, trial, spread, 0.25) - cost
                slack = cost + LIKELY * min(noise / SEARCH_VARIANCE + 4 * cost, 1.0)
                if extra > 3 * slack:
                    continue
                extra = refine(grid.slopes, grid.step, gains, signal, trial, spread, 0.01) - cost
                if extra < -0.02 * cost - 1e-9 and turn < _PASSES - 1:
                    for index in range(count):
                        _place(points[index], trial[index])
                    cost, moved = cost + extra, True
                    break
                if extra < slack and kept < _MOST_RIVALS and distance(trial[wave], points) > grid.step:
                    replaced[kept] = wave
                    kept += 1
        if not moved:
            break
    return cost, others[:kept], replaced[:kept]


@kernel
def _peaks(grid: Grid, gains: ComplexArray, signal: ComplexArray, known: FloatArray, cost: float) -> AnyArray:
    """The grid's peaks for one more wave, best first: those that might reach ``cost``, unless it is NaN."""
    size, length, count = len(gains), len(grid.points), len(known)
    rows, _, left = project(grid.slopes, gains, signal, known, np.empty((0, 0, 0)))
    sums = np.zeros((4, length), np.float32)  # real, imaginary, on the known waves, on what they leave
    real, imag, shared, scores = sums[0], sums[1], sums[2], sums[3]
    for row in range(len(rows)):
        for channel in range(size):
            weight = rows[row, channel].conjugate() * gains[channel]
            a, b = np.float32(weight.real), np.float32(weight.imag)
            cos, sin = grid.steering[0, channel], grid.steering[1, channel]
            for n in range(length):
                real[n] += a * cos[n] - b * sin[n]
                imag[n] += a * sin[n] + b * cos[n]
        total = shared if row < count else scores
        for n in range(length):
            total[n] += real[n] * real[n] + imag[n] * imag[n]
            real[n] = imag[n] = 0
    norm = np.float32(0)
    for channel in range(size):
        norm += np.float32(1.001 * abs_squared(gains[channel]))
    for n in range(length):
        scores[n] /= norm - shared[n]

    peaks, found = np.zeros(_PEAKS + 1, np.int64), 0
    least = 0.0 if math.isnan(cost) else _RIVAL * (left - cost)
    for n in range(length):
        if scores[n] < least:
            continue
        for index in range(grid.neighbours.shape[1]):
            if scores[grid.neighbours[n, index]] > scores[n]:
                break
        else:
            place = found
            while place and scores[peaks[place - 1]] < scores[n]:
                peaks[place] = peaks[place - 1]
                place -= 1
            peaks[place], found = n, min(found + 1, _PEAKS)
            if math.isnan(cost):
                least = max(least, _RIVAL * scores[n])
    return peaks[:found]


@kernel
def distance(point: FloatArray, points: FloatArray) -> float:
    """To the nearest of ``points``."""
    least = np.inf
    for index in range(len(points)):
        total = 0.0
        for axis in range(len(point)):
            total += (point[axis] - points[index, axis]) ** 2
        least = min(least, total)
    return math.sqrt(least)


@kernel
def _place(target: FloatArray, point: FloatArray) -> None:
    for axis in range(len(point)):
        target[axis] = point[axis]
