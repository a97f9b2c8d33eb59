"""Fits plane waves to a covariance's leading eigenvectors: weighted subspace fitting.

The cost is the part of the eigenvectors that the waves' steering vectors do not span. With each eigenvector
weighted by the inverse of its variance it is the negative log-likelihood, its minimum meets the Cramér-Rao
bound, and its size tells whether the waves explain the data. The search uses nearly equal weights, so that a
strong source's mismatch cannot hide a weak source.
"""

import math

import numpy as np

from ..dsp.jit import kernel
from ..samples import ComplexArray, FloatArray
from .eigen import abs_squared
from .sky_grid import Grid
from .wave_refine import length_of, project, refine
from .wave_search import LIKELY, SEARCH_VARIANCE, distance, improve, search


@kernel
def fit_waves(
    grid: Grid,
    gains: ComplexArray,
    values: FloatArray,
    vectors: ComplexArray,
    snapshots: int,
    rank: int,
    count: int,
) -> tuple[FloatArray, FloatArray, bool, float, float]:
    """Fit ``count`` waves, seen through ``gains``, to the first ``rank`` eigenvectors.

    Return a row for each wave: its JNR, its error in degrees, its point's variance, and its point. Then a
    row for each rival that fits about as well: the wave that it would replace, its extra cost, and its point.
    Then whether noise explains what is left of the eigenvectors, its power, and the part that noise does not.
    """
    size, axes = grid.slopes.shape
    variances = _variances(values, snapshots, rank)
    freedom = max(rank * (size - count) - count * min(axes, 2) / 2, 0.5)
    chance, noise = freedom + 4 * math.sqrt(freedom) + LIKELY, 0.0
    for variance in variances:
        noise += variance / rank

    signal = _weighted(vectors, variances, SEARCH_VARIANCE)
    spread = np.empty((count, 2))
    start, rough = search(grid, gains, signal, count, spread, chance * noise / SEARCH_VARIANCE + 0.1)
    rough, others, replaced = improve(grid, gains, signal, start, rough, spread, rank * noise)
    left = rough * (SEARCH_VARIANCE + noise)

    points, exact, cost = start.copy(), left < chance * noise * rank, 0.0
    if exact:
        signal = _weighted(vectors, variances, 0.0)
        cost = refine(grid.slopes, grid.step, gains, signal, points, spread, 1e-3)
        exact = cost < chance
    if not exact:  # the array is not as described: count that as noise on every eigenvector
        signal, points = _weighted(vectors, variances, 2 * left / freedom), start
        cost = refine(grid.slopes, grid.step, gains, signal, points, spread, 1e-3)

    waves = np.empty((count, 3 + axes))
    powers = _powers(grid.slopes, gains, values, vectors, rank, points)
    for wave in range(count):
        radial, across = spread[wave, 0], spread[wave, 1]
        waves[wave, 0], waves[wave, 2] = powers[wave], radial + across
        waves[wave, 1] = _uncertainty(points[wave], radial, across)
        for axis in range(axes):
            waves[wave, 3 + axis] = points[wave, axis]

    rivals, kept = np.empty((len(replaced), 2 + axes)), 0
    for index in range(len(replaced)):
        wave, other = replaced[index], others[index]
        extra = refine(grid.slopes, grid.step, gains, signal, other, spread, 1e-3) - cost
        if extra < LIKELY and distance(other[wave], points) > grid.step:
            rivals[kept, 0], rivals[kept, 1] = wave, extra
            for axis in range(axes):
                rivals[kept, 2 + axis] = other[wave, axis]
            kept += 1
    return waves, rivals[:kept], exact, left, 0.0 if exact else max(left - freedom * noise, 0.0)


@kernel
def _variances(values: FloatArray, snapshots: int, rank: int) -> FloatArray:
    """Each eigenvector's error in one dimension: from noise, and from the sources that are left out."""
    size, rest = len(values), 0.0
    for index in range(rank, size):
        rest += values[index] / (size - rank)
    variances = np.empty(rank)
    for index in range(rank):
        noise = values[index] * rest / ((snapshots - size) * max(values[index] - rest, 1e-3) ** 2)
        leak = (values[rank] - 1) / values[index] if rest > 1.01 else 0.0
        variances[index] = noise + leak**2 / (size - rank) + 1e-14
    return variances


@kernel
def _weighted(vectors: ComplexArray, variances: FloatArray, extra: float) -> ComplexArray:
    signal = np.empty((len(variances), vectors.shape[1]), np.complex128)
    for index in range(len(variances)):
        weight = 1 / math.sqrt(variances[index] + extra)
        for channel in range(vectors.shape[1]):
            signal[index, channel] = vectors[index, channel] * weight
    return signal


@kernel
def _powers(
    slopes: FloatArray,
    gains: ComplexArray,
    values: FloatArray,
    vectors: ComplexArray,
    rank: int,
    points: FloatArray,
) -> FloatArray:
    """Each wave's power over the noise, in the mean channel."""
    count, gain = len(points), 0.0
    _, parts, _ = project(slopes, gains, vectors[:rank], points, np.empty((0, 0, 0)))
    for channel in range(len(gains)):
        gain += abs_squared(gains[channel]) / len(gains)
    powers = np.zeros(count)
    for wave in range(count):
        for index in range(rank):
            powers[wave] += gain * abs_squared(parts[wave, count + index]) * max(values[index] - 1, 1e-6)
    return powers


@kernel
def _uncertainty(point: FloatArray, radial: float, across: float) -> float:
    """Degrees on the sky. Near the rim of a line or a plane, a small step in the point is a large angle."""
    error = math.sqrt(radial)
    if len(point) < 3:
        radius = min(length_of(point), 1.0)
        span = math.asin(min(radius + error, 1.0)) - math.asin(max(radius - 2 * error, -1.0))
        error = max(error, span / 3)
    return min(math.degrees(math.sqrt(error**2 + across)), 180.0)
