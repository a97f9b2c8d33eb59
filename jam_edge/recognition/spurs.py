"""Subtracting a known spur from the samples, while following its drift and the wander of its phase."""

from functools import lru_cache

import numpy as np

from ..dsp.fft import plan
from ..dsp.jit import kernel
from ..samples import AnyArray, ComplexArray
from .analysis import BINS

HEADROOM = 3.0  # a line with this many times the spur's power is something else, and stays

_STEP = 64  # samples between the points at which the spur is followed
_PADDED = 2048
_DRIFT = round(_PADDED * _STEP / BINS)  # the spur is sought within a Welch bin


def subtract_spur(x: ComplexArray, frequency: float, power: float, noise: float) -> None:
    """Remove, in place, a tone of about ``power`` near ``frequency`` cycles per sample."""
    track = _mix_down(x, frequency)
    fft = plan(1, _PADDED)
    fft.rows[0, : len(track)], fft.rows[0, len(track) :] = track, 0
    spectrum = fft.run()[0]
    nearby = np.abs(np.concatenate([spectrum[-_DRIFT:], spectrum[: _DRIFT + 1]]))
    frequency += (int(np.argmax(nearby)) - _DRIFT) / (_PADDED * _STEP)
    track = _mix_down(x, frequency)
    # Each term of the fit takes a bin of noise with it, so a weak spur gets few.
    terms = int(np.clip(np.log2(1 + power / noise * len(x)) - 4, 2, max(len(x) // 2048, 4)))
    basis = _basis(len(track), terms)
    fitted = basis @ (basis.T @ track)
    if np.mean(np.abs(fitted) ** 2) < HEADROOM * power + 4 * terms * noise / len(x):
        _subtract(x, frequency, fitted)


@lru_cache(maxsize=64)
def _basis(points: int, terms: int) -> AnyArray:
    """Orthonormal polynomials. Unlike a filter, a fit has no transient at the ends of the block."""
    cosines = np.cos(np.outer(np.arccos(np.linspace(-1, 1, points)), np.arange(terms)))  # Chebyshev's
    return np.asarray(np.linalg.qr(cosines)[0])


@kernel
def _mix_down(x: ComplexArray, frequency: float) -> ComplexArray:
    """The tone's complex amplitude at every ``_STEP`` samples, under triangular windows."""
    turns = np.exp(-2j * np.pi * frequency * np.arange(_STEP)).astype(np.complex64)
    points = (len(x) + _STEP - 1) // _STEP + 1
    track, weights = np.zeros(points, np.complex128), np.zeros(points)
    for m in range(points - 1):
        piece = x[m * _STEP : (m + 1) * _STEP]
        whole = late = np.complex64(0)
        for k in range(len(piece)):
            value = piece[k] * turns[k]
            whole += value
            late += value * np.float32((k + 0.5) / _STEP)
        start, ramp = np.exp(-2j * np.pi * frequency * m * _STEP), len(piece) ** 2 / (2 * _STEP)
        track[m] += (whole - late) * start
        track[m + 1] += late * start
        weights[m] += len(piece) - ramp
        weights[m + 1] += ramp
    track /= weights
    for m in range(points - 2, points):  # too few samples to measure these
        track[m] = track[m] if weights[m] > _STEP / 3 else track[m - 1]
    return track


@kernel
def _subtract(x: ComplexArray, frequency: float, track: ComplexArray) -> None:
    turns = np.exp(2j * np.pi * frequency * np.arange(_STEP)).astype(np.complex64)
    for m in range(len(track) - 1):
        piece, start = x[m * _STEP : (m + 1) * _STEP], np.exp(2j * np.pi * frequency * m * _STEP)
        first, slope = np.complex64(track[m] * start), np.complex64((track[m + 1] - track[m]) * start)
        for k in range(len(piece)):
            piece[k] -= (first + slope * np.float32((k + 0.5) / _STEP)) * turns[k]
