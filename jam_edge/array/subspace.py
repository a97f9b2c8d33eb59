"""Splits a covariance into sources and noise, when the channels' noise may be unequal."""

import math

import numpy as np

from ..dsp.jit import kernel
from ..samples import AnyArray, ComplexArray, FloatArray
from .eigen import NOISE_FLOOR, abs_squared, jacobi

LEAST_EIGENVALUE = 1.4  # over the noise: a JNR of -10 dB on four elements

_SURE = 30.0  # an eigenvalue that unequal noise does not explain
_UNEVEN = 4.0  # between channels' powers
_BLIND_SPREAD = 1.25  # how far a channel's noise may move, when the covariance cannot confirm it
_ROUNDS = 8


@kernel
def split(
    covariance: ComplexArray, mean: ComplexArray, snapshots: int
) -> tuple[int, FloatArray, ComplexArray, ComplexArray, float]:
    """Take out the mean, level the channels' noise, and count the eigenvalues that stand over it.

    Return the count, the eigenvalues over the noise (descending), the eigenvectors as rows, the gains that
    levelled the channels, and the mean's power over all else from its direction.
    """
    size = len(covariance)
    matrix, noise = np.empty_like(covariance), np.ones(size)
    least, most = np.inf, 0.0
    for row in range(size):
        for column in range(size):
            matrix[row, column] = covariance[row, column] - (1 - 1e-12) * mean[row] * mean[column].conjugate()
        least, most = min(least, matrix[row, row].real), max(most, matrix[row, row].real)
    count, values, vectors, level = _count(matrix, noise, snapshots)

    if count and (values[count - 1] < _SURE or most > _UNEVEN * least):
        sure = 0
        while values[sure] >= _SURE:
            sure += 1
        for fewer in range(min(count, sure + 3)):
            # Unconfirmed, unequal noise could also hide more jammers than elements, which all look weak.
            if 0 < fewer < sure or (fewer > sure and not _confirmable(size, fewer)):
                continue
            tried = _noise_beside(matrix, fewer, snapshots)
            result = _count(matrix, tried, snapshots)
            if result[0] <= fewer or (result[0] < count and _confirmable(size, result[0])):
                (count, values, vectors, level), noise = result, tried
            if count <= fewer + 1:
                break

    gains, offset = np.empty(size, np.complex128), 0.0
    for channel in range(size):
        gains[channel] = 1 / math.sqrt(noise[channel])
    for index in range(size):
        along = 0j
        for channel in range(size):
            along += vectors[index, channel].conjugate() * gains[channel] * mean[channel]
        offset += abs_squared(along) / (values[index] * level)
    return count, values, vectors, gains, offset


@kernel
def _count(
    covariance: ComplexArray, noise: FloatArray, snapshots: int
) -> tuple[int, FloatArray, ComplexArray, float]:
    """The count, eigenvalues, eigenvectors and noise power, once each channel is divided by its ``noise``."""
    size, total = len(noise), 0.0
    matrix = np.empty_like(covariance)
    for row in range(size):
        for column in range(size):
            matrix[row, column] = covariance[row, column] * (1 / math.sqrt(noise[row] * noise[column]))
        total += matrix[row, row].real
    found, vectors = jacobi(matrix)
    values = np.empty(size)
    for index in range(size):
        rank = 0
        for other in range(size):
            rank += found[other] > found[index] or (found[other] == found[index] and other < index)
        values[rank] = max(found[index], NOISE_FLOOR)
        for channel in range(size):
            matrix[rank, channel] = vectors[index, channel]

    count, rest = size - 1, values[size - 1]
    while count:
        # Chance spreads the eigenvalues of noise to about (1 + √(dimensions / snapshots))².
        dimensions = size - count + 1
        edge = (1 + (math.sqrt(dimensions) + 0.7) / math.sqrt(snapshots - count)) ** 2
        chance = edge ** (dimensions / (dimensions - 1))
        if values[count - 1] * (size - count) > max(chance, LEAST_EIGENVALUE) * rest:
            break
        count -= 1
        rest += values[count]
    level = rest / (size - count)
    for index in range(size):
        values[index] /= level
    return count, values, matrix, level * total


@kernel
def _noise_beside(covariance: ComplexArray, sources: int, snapshots: int) -> FloatArray:
    """Each channel's noise if there are so many sources, by factor analysis."""
    size = len(covariance)
    noise = np.ones(size)
    if not sources:
        for channel in range(size):
            noise[channel] = covariance[channel, channel].real
        return noise
    spread = _SURE if _confirmable(size, sources) else _BLIND_SPREAD
    for _ in range(_ROUNDS):
        _, values, vectors, _ = _count(covariance, noise, snapshots)
        for channel in range(size):
            seen = share = 1e-12
            for index in range(sources, size):
                seen += values[index] * abs_squared(vectors[index, channel])
                share += abs_squared(vectors[index, channel])
            noise[channel] = min(max(noise[channel] * seen / share, 1 / spread), spread)
    return noise


@kernel
def _confirmable(size: int, sources: int) -> bool:
    """Whether the covariance has more equations than it takes to find every channel's noise."""
    return (size - sources) ** 2 > size


@kernel
def channel_means(values: AnyArray, scale: float) -> ComplexArray:
    """The mean of each I, Q, I, Q... row."""
    length = values.shape[1] // 2
    means = np.empty(len(values), np.complex128)
    for channel in range(len(values)):
        row = values[channel]
        real = imag = row[0] * 0  # 64 bits, and integers stay integers, which add faster
        for n in range(length):
            real += row[2 * n]
            imag += row[2 * n + 1]
        means[channel] = complex(real * scale / length, imag * scale / length)
    return means
