"""The channels' sample covariance, in float64: float32 would bury the noise under a strong jammer."""

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from ..dsp.jit import kernel
from ..errors import JamEdgeError
from ..samples import AnyArray, ComplexArray, as_channels, interleaved

MAX_TAPS = 31

_BLOCK = 256


def covariance(iq: ArrayLike, taps: int = 1) -> ComplexArray:
    """Return the mean of ``x xᴴ`` as complex128, with integers scaled to ±1.

    With taps, row ``channel * taps + tap`` is that channel delayed by ``tap`` samples, and the mean is over
    the ``n - taps + 1`` full snapshots. Sums of up to 2²² int16 samples are exact.
    """
    channels = as_channels(iq)
    taps = check_taps(taps)
    if channels.shape[1] < taps:
        raise JamEdgeError(f"{taps} taps need more than {channels.shape[1]} samples.")
    values, scale = as_values(channels)
    return mean_products(values, scale, taps)


def check_taps(taps: int) -> int:
    """Return the number of taps, if it is within the limit."""
    if not isinstance(taps, (int, Integral)) or not 1 <= int(taps) <= MAX_TAPS:
        raise JamEdgeError(f"The number of taps must be a whole number from 1 to {MAX_TAPS}, not {taps!r}.")
    return int(taps)


def as_values(channels: AnyArray) -> tuple[AnyArray, float]:
    """Like ``interleaved``, but complex128 keeps its precision and is not copied."""
    if channels.dtype == np.complex128:
        return np.ascontiguousarray(channels).view(np.float64), 1.0
    return interleaved(channels)


@kernel
def mean_products(values: AnyArray, scale: float, taps: int) -> ComplexArray:
    """The covariance of I, Q, I, Q... rows, a cache-sized block at a time."""
    rows, snapshots = len(values) * taps, values.shape[1] // 2 - taps + 1
    total = np.zeros((rows, rows), np.complex128)
    planes = np.empty((2, rows, _BLOCK))
    for start in range(0, snapshots, _BLOCK):
        count = min(_BLOCK, snapshots - start)
        for row in range(rows):
            source = values[row // taps, 2 * (start + taps - 1 - row % taps) :]
            for n in range(count):
                planes[0, row, n], planes[1, row, n] = source[2 * n], source[2 * n + 1]
        for row in range(rows):
            for column in range(row + 1):
                real = imag = 0.0
                for n in range(count):
                    a, b = planes[0, row, n], planes[1, row, n]
                    c, d = planes[0, column, n], planes[1, column, n]
                    real += a * c + b * d
                    imag += b * c - a * d
                total[row, column] += complex(real, imag if column < row else 0.0)
    for row in range(rows):
        for column in range(row + 1):
            total[row, column] *= scale * scale / snapshots
            total[column, row] = total[row, column].conjugate()
    return total
