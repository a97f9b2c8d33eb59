"""A logarithm that vectorizes, for kernels that need thousands of them."""

import numpy as np

from ..samples import FloatArray
from .jit import kernel


@kernel
def decibels(power: FloatArray) -> FloatArray:
    """Return ``10 log10`` of contiguous, non-negative float32 values, within 0.01 dB. Zero gives -382 dB."""
    bits = power.view(np.int32)
    result = np.empty(len(bits), np.float32)
    for i in range(len(bits)):
        whole = np.float32(np.int32(bits[i] >> 23)) - np.float32(127)
        part = np.float32(np.int32(bits[i] & 0x7FFFFF)) * np.float32(2.0**-23)
        bend = part * (np.float32(1) - part) * (np.float32(0.4229) - np.float32(0.1564) * part)
        result[i] = np.float32(3.0103) * (whole + part + bend)
    return result
