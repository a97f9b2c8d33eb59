"""Power inversion and loaded MVDR, in space alone and with taps.

Both return ``R⁻¹a / (aᴴR⁻¹a)``. MVDR's ``a`` steers at the wanted signal. Power inversion's selects the
reference element, and so needs neither directions nor calibration.
"""

import math

import numpy as np

from ..dsp.jit import kernel
from ..samples import AnyArray, ComplexArray
from .eigen import NOISE_FLOOR, decompose, recombine

_LOADING = 6.0
_STRONGEST_WANTED = 150.0  # SNR on one element; more from the look direction is taken for a jammer
_LEAST_SHARE = 0.25  # of the steering vector, on the wanted signal's eigenvector
_MISMATCH = 0.03  # the share that an imperfect array leaves on weaker eigenvectors
_FLATNESS = 1.0  # the output SNR of the imagined signal that keeps the taps' response flat


@kernel
def power_inversion(covariance: ComplexArray) -> ComplexArray:
    """Pass channel 0 and least of all else. GNSS signals survive below the noise.

    Elimination subtracts from each channel what the later ones predict of it.
    """
    size = len(covariance)
    matrix, weights = covariance.copy(), np.zeros(size, np.complex128)
    for pivot in range(size - 1, 0, -1):
        inverse = 1 / max(matrix[pivot, pivot].real, NOISE_FLOOR * covariance[pivot, pivot].real)
        for column in range(pivot):
            matrix[pivot, column] *= inverse
            for row in range(pivot):
                matrix[row, column] -= matrix[row, pivot] * matrix[pivot, column]
    weights[0] = 1
    for row in range(1, size):
        for column in range(row):
            weights[row] -= matrix[row, column] * weights[column]
    return weights


@kernel
def mvdr(covariance: ComplexArray, snapshots: int, steering: ComplexArray) -> ComplexArray:
    """Pass the look direction and least of all else."""
    ratios, shares, parts = decompose(covariance, steering)
    floor, load = _wanted_level(ratios, shares, snapshots), loading(len(ratios), snapshots)
    return recombine(1 / (np.maximum(ratios, floor) + load), parts, steering)


@kernel
def loading(size: int, snapshots: int) -> float:
    """The diagonal loading over the noise power. It follows the scatter of the noise's eigenvalues."""
    return _LOADING * math.sqrt(size / snapshots)


@kernel
def _wanted_level(ratios: AnyArray, shares: AnyArray, snapshots: int) -> float:
    """The wanted signal's eigenvalue, or 1 if it is below the noise.

    Its eigenvector takes nearly all of the steering vector that the jammers leave. The remainder is
    mismatch, by which MVDR would cancel the signal, so weaker eigenvalues are raised to this one.
    """
    level, weaker, size = 1.0, 0.0, len(ratios)
    for index in range(size):
        aligned = shares[index] > _LEAST_SHARE and weaker < _MISMATCH + min(size / snapshots, 0.05)
        if aligned and ratios[index] < _STRONGEST_WANTED * size:
            level = ratios[index]
        weaker += shares[index]
    return level


def centre_tap(taps: int) -> int:
    """The tap that is in step with the output."""
    return (taps - 1) // 2


def space_time(covariance: ComplexArray, snapshots: int, steering: ComplexArray, blind: bool) -> ComplexArray:
    """Return ``(channels, taps)`` weights, with unit gain at the centre frequency.

    They are the Wiener filter for an imagined white signal that arrives by ``steering``. Demanding a flat
    response outright would use up the freedom that cancels wideband jammers.
    """
    taps = len(covariance) // len(steering)
    values, vectors = np.linalg.eigh(covariance)
    values = np.maximum(values, NOISE_FLOOR * values.sum())
    if not blind:
        spatial = covariance[::taps, ::taps].copy()
        ratios, shares, _ = decompose(spatial, steering)
        if (level := _wanted_level(ratios, shares, snapshots)) > 1:
            values = np.maximum(values, spatial.trace().real * level / ratios.sum())
    values = values + values[0] * loading(len(steering), snapshots)
    arrivals = np.kron(steering[:, None], np.eye(taps))
    filters = (vectors / values) @ (vectors.conj().T @ arrivals)
    gains = arrivals.conj().T @ filters
    imagined = _FLATNESS * taps / gains.sum().real
    weights = filters @ np.linalg.inv(np.eye(taps) + imagined * gains)[centre_tap(taps)].conj()
    return np.asarray(weights / (arrivals.conj().T @ weights).sum()).reshape(-1, taps)
