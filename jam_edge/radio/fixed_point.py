"""The integer models of the core's DSP blocks. The gateware equals them bit for bit.

Samples are int16 shaped ``(channels, n, 2)``.
"""

import numpy as np
from numpy.typing import ArrayLike

from ..errors import JamEdgeError
from ..samples import AnyArray, ComplexArray

WEIGHT_BITS = 24
WEIGHT_FRACTION_BITS = 18
LARGEST_WEIGHT = 2 ** (WEIGHT_BITS - 1 - WEIGHT_FRACTION_BITS)
SMALLEST_PEAK_WEIGHT = 2**-6  # any less, and rounding would fill a null 70 dB deep


def covariance_sums(samples: AnyArray) -> AnyArray:
    """Return ``Σ x xᴴ`` as a square of int64: real parts on and above the diagonal, imaginary parts below."""
    i, q = np.moveaxis(samples, -1, 0).astype(np.float64, order="C")  # exact for up to 2²² samples
    crossed = q @ i.T
    return np.asarray(np.triu(i @ i.T + q @ q.T) + np.tril(crossed - crossed.T), np.int64)


def mean_covariance(sums: AnyArray, snapshots: int) -> ComplexArray:
    """Return the Hermitian mean of ``x xᴴ`` that ``sums`` stand for, with samples scaled to ±1."""
    below = np.tril(sums, -1)
    return np.asarray((np.triu(sums) + np.triu(sums, 1).T + 1j * (below - below.T)) / (snapshots * 2.0**30))


def integer_weights(weights: ArrayLike, channels: int) -> AnyArray:
    """Return complex weights as the combiner holds them: int64 ``(channels, 2)``."""
    try:
        values = np.array(weights, np.complex128)
    except (TypeError, ValueError, OverflowError) as error:
        raise JamEdgeError("Weights must be an array of numbers, as null_weights returns.") from error
    if values.shape not in ((channels,), (channels, 1)):
        raise JamEdgeError(
            f"The combiner takes one weight for each of {channels} channels, not an array shaped "
            f"{values.shape}: for taps, capture and call combine()."
        )
    parts = values.reshape(channels, 1).view(np.float64)
    if not np.isfinite(peak := np.abs(parts).max()):
        raise JamEdgeError("The weights are not finite: make new ones.")
    if not SMALLEST_PEAK_WEIGHT <= peak <= LARGEST_WEIGHT - 2**-WEIGHT_FRACTION_BITS:
        raise JamEdgeError(
            f"The weights' largest real or imaginary part must be at least {SMALLEST_PEAK_WEIGHT:g} and "
            f"under {LARGEST_WEIGHT}, not {peak:g}: scale them all alike, which keeps the nulls."
        )
    return np.asarray(np.rint(parts * 2**WEIGHT_FRACTION_BITS), np.int64)


def weighted_sum(samples: AnyArray, weights: AnyArray) -> AnyArray:
    """Return ``wᴴx`` as int16 ``(1, n, 2)``, for integer weights. Halves round up, and the sum saturates."""
    total = np.zeros(samples.shape[1:])  # float64 holds these 43 bits exactly
    for channel, (real, imag) in zip(samples, weights, strict=True):
        total += channel @ np.array([[real, -imag], [imag, real]], np.float64)
    rounded = np.floor(total / 2**WEIGHT_FRACTION_BITS + 0.5)
    return np.asarray(np.clip(rounded, -32768, 32767), np.int16)[None]
