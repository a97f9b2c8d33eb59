"""Weights as a gain on each of the covariance's eigenvectors: ``w = Σ gᵢ vᵢ (vᵢᴴa)``."""

import math

import numpy as np

from ..dsp.jit import kernel
from ..samples import AnyArray, ComplexArray

NOISE_FLOOR = 1e-13  # of the total power: smaller eigenvalues are rounding error

_SWEEPS = 30
_SETTLED = 1e-20  # the squared coherence that is left between eigenvectors


@kernel
def decompose(covariance: ComplexArray, steering: ComplexArray) -> tuple[AnyArray, AnyArray, AnyArray]:
    """Return eigenvalues over the least, ascending; the share of ``a`` on each; and rows ``vᵢ (vᵢᴴa)``."""
    values, vectors = jacobi(covariance)
    size = len(values)
    ratios, shares, parts = np.empty(size), np.empty(size), np.empty_like(vectors)
    for index in range(size):
        rank, projection, norm = 0, 0j, 0.0
        for other in range(size):
            rank += values[other] < values[index] or (values[other] == values[index] and other < index)
            projection += vectors[index, other].conjugate() * steering[other]
            norm += abs_squared(steering[other])
        ratios[rank], shares[rank] = max(values[index], NOISE_FLOOR), abs_squared(projection) / norm
        for channel in range(size):
            parts[rank, channel] = vectors[index, channel] * projection
    for rank in range(size - 1, -1, -1):
        ratios[rank] /= ratios[0]
    return ratios, shares, parts


@kernel
def recombine(gains: AnyArray, parts: AnyArray, steering: ComplexArray) -> ComplexArray:
    """Return the sum of the parts times their gains, scaled so that ``wᴴa = 1``."""
    weights, passed = np.zeros(len(steering), np.complex128), 0j
    for channel in range(len(steering)):
        for index in range(len(gains)):
            weights[channel] += gains[index] * parts[index, channel]
        passed += weights[channel] * steering[channel].conjugate()
    for channel in range(len(steering)):
        weights[channel] *= passed.conjugate() * (1 / abs_squared(passed))
    return weights


@kernel
def abs_squared(value: complex) -> float:
    """``|value|²``, without the square root."""
    return value.real * value.real + value.imag * value.imag


@kernel
def jacobi(covariance: ComplexArray) -> tuple[AnyArray, AnyArray]:
    """Eigenvalues that sum to 1, and eigenvectors as rows. At these sizes, rotations beat LAPACK."""
    size, total = len(covariance), 0.0
    matrix, vectors, values = covariance.copy(), np.zeros_like(covariance), np.empty(len(covariance))
    for p in range(size):
        total += covariance[p, p].real
    for p in range(size):
        values[p], vectors[p, p] = covariance[p, p].real / total, 1
        for q in range(size):
            matrix[p, q] *= 1 / total
    for _ in range(_SWEEPS):
        settled = True
        for gap in range(1, size):  # neighbouring rotations share no row, so they overlap in the processor
            for p in range(size - gap):
                q = p + gap
                cross = abs_squared(matrix[p, q])
                if cross <= _SETTLED * abs(values[p] * values[q]) + 1e-60:
                    continue
                settled, half = False, (values[q] - values[p]) / 2
                step = 1 / (half + math.copysign(math.sqrt(half * half + cross), half))
                cos = 1 / math.sqrt(1 + cross * step * step)
                sin = matrix[p, q] * (step * cos)
                values[p], values[q] = values[p] - step * cross, values[q] + step * cross
                matrix[p, q] = matrix[q, p] = 0
                for k in range(size):
                    vectors[p, k], vectors[q, k] = _rotate(vectors[p, k], vectors[q, k], cos, sin)
                    if k != p and k != q:
                        matrix[k, p], matrix[k, q] = _rotate(matrix[k, p], matrix[k, q], cos, sin)
                        matrix[p, k], matrix[q, k] = matrix[k, p].conjugate(), matrix[k, q].conjugate()
        if settled:
            break
    return values, vectors


@kernel
def _rotate(x: complex, y: complex, cos: float, sin: complex) -> tuple[complex, complex]:
    return (
        complex(cos * x.real, cos * x.imag) - sin.conjugate() * y,
        complex(cos * y.real, cos * y.imag) + sin * x,
    )
