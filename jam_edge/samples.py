"""The array conventions of the public API.

``iq`` is ``(n,)`` or ``(channels, n)``. Integers with a last axis of 2 are I and Q.
Integers are scaled to ±1, and unsigned ones are offset binary.
"""

import math
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import JamEdgeError

AnyArray = NDArray[Any]
ComplexArray = NDArray[np.complexfloating[Any, Any]]
FloatArray = NDArray[np.floating[Any]]
Scalar = float | np.floating[Any]

NOT_FINITE = "The samples hold NaN, infinite or absurdly large values: check their format."


def check_rate(sample_rate: float | None) -> float:
    """Return the rate as a float, if it is a positive number."""
    if not isinstance(sample_rate, Real) or not 0 < float(sample_rate) < math.inf:
        raise JamEdgeError(f"The sample rate must be a positive number of Hz, not {sample_rate!r}.")
    return float(sample_rate)


def is_paired(iq: AnyArray) -> bool:
    """Whether the last axis holds integer I and Q."""
    return iq.dtype.kind in "iu" and iq.ndim > 1 and iq.shape[-1] == 2


def has_channel_axis(iq: AnyArray) -> bool:
    """Whether the first axis counts channels."""
    return iq.ndim - is_paired(iq) == 2


def as_channels(iq: ArrayLike) -> AnyArray:
    """Return a view shaped ``(channels, n)``, or ``(channels, n, 2)`` for integer pairs."""
    try:
        array = np.asarray(iq)
    except ValueError as error:
        raise JamEdgeError("The channels must all have the same length.") from error
    if array.dtype.kind not in "iufc":
        raise JamEdgeError(f"Samples must be an array of numbers, not {type(iq).__name__} of {array.dtype}.")
    if array.ndim - is_paired(array) not in (1, 2):
        raise JamEdgeError(f"Samples must be shaped (n,) or (channels, n), not {array.shape}.")
    if not array.size:
        raise JamEdgeError("There are no samples.")
    array = array if has_channel_axis(array) else array[None]
    if len(array) > max(array.shape[1], 64):
        raise JamEdgeError(f"Samples shaped {array.shape} look transposed: pass (channels, n).")
    return array


def full_scale(dtype: np.dtype[Any]) -> float:
    """The stored value that stands for 1."""
    return float(2 ** (8 * dtype.itemsize - 1)) if dtype.kind in "iu" else 1.0


def to_float(iq: AnyArray) -> AnyArray:
    """Return complex64, or float32 for real samples, with integers scaled to ±1."""
    if iq.dtype.kind in "fc":
        with np.errstate(over="ignore"):
            return np.asarray(iq, np.complex64 if iq.dtype.kind == "c" else np.float32)
    scaled = np.array(iq, np.float32, order="C")
    scaled *= np.float32(1 / full_scale(iq.dtype))
    if iq.dtype.kind == "u":
        scaled -= 1
    return scaled.view(np.complex64)[..., 0] if is_paired(iq) else scaled


def interleaved(iq: AnyArray) -> tuple[AnyArray, float]:
    """Return I, Q, I, Q... along the last axis, for kernels, and the factor that scales it to ±1.

    The result is int16 or float32, and a view where ``iq`` is contiguous int16 pairs or complex64.
    """
    if iq.dtype == np.int16 and is_paired(iq):
        return np.ascontiguousarray(iq).reshape(*iq.shape[:-2], -1), 1 / 32768
    return np.ascontiguousarray(to_float(iq), np.complex64).view(np.float32), 1.0
