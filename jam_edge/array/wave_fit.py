"""Fits plane waves to a covariance's leading eigenvectors: weighted subspace fitting.

The cost is the part of the eigenvectors that the waves' steering vectors do not span. With each eigenvector
weighted by the inverse of its variance it is the negative log-likelihood, its minimum meets the Cramér-Rao
bound, and its size tells whether the waves explain the data. The search uses nearly equal weights, so that a
strong source's mismatch cannot hide a weak source.
"""

import math

import numpy as np

from ..dsp.jit import kernel
from ..samples import AnyArray, ComplexArray, FloatArray
from .eigen import _power
from .sky_grid import Grid

LIKELY = 7.0  # a fit that costs this much more is a thousandth as likely

_SEARCH_VARIANCE = 0.01
_PEAKS, _MOST_RIVALS = 16, 64
_RIVAL = 0.8  # of a source's score: the grid loses less than the rest
_RESTARTS, _PASSES, _STEPS = 3, 4, 30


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

    signal = _weighted(vectors, variances, _SEARCH_VARIANCE)
    spread = np.empty((count, 2))
    start, rough = _search(grid, gains, signal, count, spread, chance * noise / _SEARCH_VARIANCE + 0.1)
    rough, others, replaced = _improve(grid, gains, signal, start, rough, spread)
    left = rough * (_SEARCH_VARIANCE + noise)

    points, exact, cost = start.copy(), left < chance * noise * rank, 0.0
    if exact:
        signal = _weighted(vectors, variances, 0.0)
        cost = _refine(grid.slopes, grid.step, gains, signal, points, spread, 1e-3)
        exact = cost < chance
    if not exact:  # the array is not as described: count that as noise on every eigenvector
        signal, points = _weighted(vectors, variances, 2 * left / freedom), start
        cost = _refine(grid.slopes, grid.step, gains, signal, points, spread, 1e-3)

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
        extra = _refine(grid.slopes, grid.step, gains, signal, other, spread, 1e-3) - cost
        if extra < LIKELY and _distance(other[wave], points) > grid.step:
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
def _search(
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
            cost = _refine(grid.slopes, grid.step, gains, signal, points[: wave + 1], spread, 0.01)
        if cost < least:
            best, least = points, cost
        if least < enough + (LIKELY if restart >= _RESTARTS else 0):
            break
    return best, least


@kernel
def _improve(
    grid: Grid, gains: ComplexArray, signal: ComplexArray, points: FloatArray, cost: float, spread: FloatArray
) -> tuple[float, FloatArray, AnyArray]:
    """Move each wave to every other peak that the rest leave, and keep what is better.

    Return the cost, the sets of points that cost little more, and the wave that was moved in each.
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
                if _distance(grid.points[peak], points[wave : wave + 1]) < 1.5 * grid.step:
                    continue
                trial = others[kept]
                for index in range(count):
                    _place(trial[index], grid.points[peak] if index == wave else points[index])
                extra = _refine(grid.slopes, grid.step, gains, signal, trial, spread, 0.25) - cost
                if extra < 2 * (LIKELY + cost):
                    extra = _refine(grid.slopes, grid.step, gains, signal, trial, spread, 0.01) - cost
                if extra < -0.02 * cost - 1e-9 and turn < _PASSES - 1:
                    for index in range(count):
                        _place(points[index], trial[index])
                    cost, moved = cost + extra, True
                    break
                if (
                    extra < LIKELY + cost
                    and kept < _MOST_RIVALS
                    and _distance(trial[wave], points) > grid.step
                ):
                    replaced[kept] = wave
                    kept += 1
        if not moved:
            break
    return cost, others[:kept], replaced[:kept]


@kernel
def _peaks(grid: Grid, gains: ComplexArray, signal: ComplexArray, known: FloatArray, cost: float) -> AnyArray:
    """The grid's peaks for one more wave, best first: those that might reach ``cost``, or any if it is NaN."""
    size, length, count = len(gains), len(grid.points), len(known)
    rows, _, left = _project(grid.slopes, gains, signal, known, np.empty((0, 0, 0)))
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
        norm += np.float32(1.001 * _power(gains[channel]))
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
def _project(
    slopes: FloatArray, gains: ComplexArray, signal: ComplexArray, points: FloatArray, tangents: FloatArray
) -> tuple[ComplexArray, ComplexArray, float]:
    """Take the waves out of the signal, and out of their own derivatives along ``tangents``.

    Return rows (a basis of the waves, what is left of the signal, what is left of the derivatives), each
    wave's amplitude in each row of the signal (from column ``len(points)``), and the cost.
    """
    (count, axes), (rank, size), free = points.shape, signal.shape, min(points.shape[1], 2)
    rows = np.empty((count + rank + free * len(tangents), size), np.complex128)
    parts = np.empty((count, len(rows)), np.complex128)
    for channel in range(size):
        for index in range(rank):
            rows[count + index, channel] = signal[index, channel]
        for wave in range(count):
            phase = 0.0
            for axis in range(axes):
                phase += slopes[channel, axis] * points[wave, axis]
            value = gains[channel] * complex(math.cos(phase), math.sin(phase))
            rows[wave, channel] = value
            for way in range(free if len(tangents) else 0):
                slope = 0.0
                for axis in range(axes):
                    slope += slopes[channel, axis] * tangents[wave, way, axis]
                rows[count + rank + free * wave + way, channel] = value * complex(0, slope)

    for wave in range(count):  # Gram-Schmidt
        norm = 1e-18
        for channel in range(size):
            norm += _power(rows[wave, channel])
        inverse = 1 / math.sqrt(norm)
        parts[wave, wave] = inverse
        for channel in range(size):
            rows[wave, channel] *= inverse
        for row in range(wave + 1, len(rows)):
            part = _dot(rows, wave, row)
            parts[wave, row] = part
            for channel in range(size):
                rows[row, channel] -= part * rows[wave, channel]
    cost = 0.0
    for row in range(count, count + rank):
        cost += _dot(rows, row, row).real
        for wave in range(count - 1, -1, -1):
            for later in range(wave + 1, count):
                parts[wave, row] -= parts[wave, later] * parts[later, row]
            parts[wave, row] *= parts[wave, wave]
    return rows, parts, cost


@kernel
def _refine(
    slopes: FloatArray,
    pitch: float,
    gains: ComplexArray,
    signal: ComplexArray,
    points: FloatArray,
    spread: FloatArray,
    tolerance: float,
) -> float:
    """Move all the points by Gauss-Newton steps, put their variances in ``spread``, and return the cost.

    No step is much longer than the grid's ``pitch``. The last one saves under ``tolerance`` of the cost.
    """
    (count, axes), rank, free = points.shape, len(signal), min(points.shape[1], 2)
    unknowns, first = count * free, count + rank
    tangents, moves = np.zeros((count, 2, axes)), np.zeros((2, count, axes))
    system = np.empty((unknowns + 2, unknowns))
    before, move, gradient, step = moves[0], moves[1], system[unknowns], system[unknowns + 1]
    least, shrink = np.inf, 1.0
    for turn in range(_STEPS):
        _tangents(points, tangents)
        rows, parts, cost = _project(slopes, gains, signal, points, tangents)
        if cost <= least:
            least, shrink = cost, 1.0
            for p in range(unknowns):
                gradient[p] = 0
                for row in range(count, first):
                    gradient[p] += (parts[p // free, row].conjugate() * _dot(rows, first + p, row)).real
                for q in range(p + 1):
                    shared = 0j
                    for row in range(count, first):
                        shared += parts[p // free, row].conjugate() * parts[q // free, row]
                    system[p, q] = system[q, p] = (shared * _dot(rows, first + p, first + q)).real
            gain = _step(system, points, spread, 2 * pitch)
            for wave in range(count):
                for axis in range(axes):
                    before[wave, axis], move[wave, axis] = points[wave, axis], 0
                    for way in range(free):
                        move[wave, axis] += step[free * wave + way] * tangents[wave, way, axis]
            if gain < tolerance * cost + 1e-12:
                _advance(points, before, move, 1.0 if _length(step) < 0.1 * pitch else 0.0)
                return max(cost - max(gain, 0.0), 0.0)
        else:
            shrink /= 4
        if shrink < 0.01 or turn == _STEPS - 1:
            break
        _advance(points, before, move, shrink)
    _advance(points, before, move, 0.0)
    return least


@kernel
def _step(system: FloatArray, points: FloatArray, spread: FloatArray, longest: float) -> float:
    """Solve for a step that stays above the horizon, and return about how much it will save.

    ``system`` holds the Hessian, then the gradient, and gets the step as its last row.
    """
    size, free = system.shape[1], min(points.shape[1], 2)
    gradient, step = system[size], system[size + 1]
    for p in range(size):
        system[p, p] = system[p, p] * (1 + 1e-10) + 1e-6
    for p in range(size):  # Gauss-Jordan inversion, in place
        pivot = 1 / max(system[p, p], 1e-6)
        system[p, p] = 1
        for q in range(size):
            system[p, q] *= pivot
        for row in range(size):
            if row != p:
                factor, system[row, p] = system[row, p], 0
                for q in range(size):
                    system[row, q] -= factor * system[p, q]
    for p in range(size):
        spread[p // free, 1], step[p] = 0, 0
        spread[p // free, p % free] = abs(system[p, p]) / 2
        for q in range(size):
            step[p] += system[p, q] * gradient[q]
    for wave in range(len(points) if points.shape[1] < 3 else 0):
        p = free * wave
        over = step[p] + _length(points[wave]) - 1
        if over > 0:  # hold this wave on the rim, and let the others make up for it
            for row in range(size):
                if row != p:
                    factor = system[row, p] / system[p, p]
                    step[row] -= factor * over
                    for q in range(size):
                        system[row, q] -= factor * system[p, q]
            step[p] -= over
    scale, gain = min(longest / max(_length(step), 1e-300), 1.0), 0.0
    for p in range(size):
        step[p] *= scale
        gain += step[p] * gradient[p]
    return gain


@kernel
def _tangents(points: FloatArray, tangents: FloatArray) -> None:
    """The ways that each point can move: outward and around, or on a sphere two at right angles."""
    for wave in range(len(points)):
        x, y = points[wave, 0], points[wave, 1] if points.shape[1] > 1 else 0.0
        radius = math.sqrt(x * x + y * y)
        x, y = (x / radius, y / radius) if radius else (1.0, 0.0)
        tangents[wave, 0, 0] = x
        if points.shape[1] > 1:
            tangents[wave, 0, 1], tangents[wave, 1, 0], tangents[wave, 1, 1] = y, -y, x
        if points.shape[1] > 2:
            z = points[wave, 2]
            tangents[wave, 0, 0], tangents[wave, 0, 1], tangents[wave, 0, 2] = x * z, y * z, -radius


@kernel
def _advance(points: FloatArray, before: FloatArray, move: FloatArray, share: float) -> None:
    """Take a share of a move, and return to the disc or the sphere."""
    for wave in range(len(points)):
        for axis in range(points.shape[1]):
            points[wave, axis] = before[wave, axis] + share * move[wave, axis]
        radius = _length(points[wave])
        if radius > 1 or points.shape[1] == 3:
            for axis in range(points.shape[1]):
                points[wave, axis] /= radius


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
    _, parts, _ = _project(slopes, gains, vectors[:rank], points, np.empty((0, 0, 0)))
    for channel in range(len(gains)):
        gain += _power(gains[channel]) / len(gains)
    powers = np.zeros(count)
    for wave in range(count):
        for index in range(rank):
            powers[wave] += gain * _power(parts[wave, count + index]) * max(values[index] - 1, 1e-6)
    return powers


@kernel
def _uncertainty(point: FloatArray, radial: float, across: float) -> float:
    """Degrees on the sky. Near the rim of a line or a plane, a small step in the point is a large angle."""
    error = math.sqrt(radial)
    if len(point) < 3:
        radius = min(_length(point), 1.0)
        span = math.asin(min(radius + error, 1.0)) - math.asin(max(radius - 2 * error, -1.0))
        error = max(error, span / 3)
    return min(math.degrees(math.sqrt(error**2 + across)), 180.0)


@kernel
def _dot(rows: ComplexArray, first: int, second: int) -> complex:
    total = 0j
    for channel in range(rows.shape[1]):
        total += rows[first, channel].conjugate() * rows[second, channel]
    return total


@kernel
def _length(vector: FloatArray) -> float:
    total = 0.0
    for index in range(len(vector)):
        total += vector[index] * vector[index]
    return math.sqrt(total)


@kernel
def _distance(point: FloatArray, points: FloatArray) -> float:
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
