"""The cost of a set of waves, and the Gauss-Newton steps that take it to the nearest minimum."""

import math

import numpy as np

from ..dsp.jit import kernel
from ..samples import ComplexArray, FloatArray
from .eigen import abs_squared

_STEPS = 30


@kernel
def project(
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
            norm += abs_squared(rows[wave, channel])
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
def refine(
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
        rows, parts, cost = project(slopes, gains, signal, points, tangents)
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
                _advance(points, before, move, 1.0 if length_of(step) < 0.1 * pitch else 0.0)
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
        over = step[p] + length_of(points[wave]) - 1
        if over > 0:  # hold this wave on the rim, and let the others make up for it
            for row in range(size):
                if row != p:
                    factor = system[row, p] / system[p, p]
                    step[row] -= factor * over
                    for q in range(size):
                        system[row, q] -= factor * system[p, q]
            step[p] -= over
    scale, gain = min(longest / max(length_of(step), 1e-300), 1.0), 0.0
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
        radius = length_of(points[wave])
        if radius > 1 or points.shape[1] == 3:
            for axis in range(points.shape[1]):
                points[wave, axis] /= radius


@kernel
def _dot(rows: ComplexArray, first: int, second: int) -> complex:
    total = 0j
    for channel in range(rows.shape[1]):
        total += rows[first, channel].conjugate() * rows[second, channel]
    return total


@kernel
def length_of(vector: FloatArray) -> float:
    total = 0.0
    for index in range(len(vector)):
        total += vector[index] * vector[index]
    return math.sqrt(total)
