"""Turns a waveform into the integers that a DAC plays."""

import math
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from ..errors import JamEdgeError
from ..samples import NOT_FINITE, AnyArray, as_channels, is_paired, to_float

FULL_SCALE = 32767
MIN_LEVEL_DBFS = -80.0  # three counts RMS: any less and rounding changes the waveform
MAX_LEVEL_DBFS = -6.0  # so that a cable with no attenuator stays short of full drive


def dac_samples(waveform: ArrayLike, level_dbfs: float, max_loop: int) -> AnyArray:
    """Return int16 ``(n, 2)`` at an RMS level, where 0 dBFS is a full-scale complex tone.

    The limit is on the magnitude and not on I and Q, because the mixer turns every sample.
    """
    if not isinstance(level_dbfs, Real) or not MIN_LEVEL_DBFS <= float(level_dbfs) <= MAX_LEVEL_DBFS:
        raise JamEdgeError(
            f"The level must be from {MIN_LEVEL_DBFS:g} to {MAX_LEVEL_DBFS:g} dBFS, not {level_dbfs!r}."
        )
    channels = as_channels(waveform)
    if len(channels) != 1:
        raise JamEdgeError(f"A waveform must be shaped (n,), not {np.shape(waveform)}.")
    if channels.shape[1] > max_loop:
        raise JamEdgeError(
            f"The waveform has {channels.shape[1]:,} samples, but this radio loops at most {max_loop:,}."
        )
    signal = (to_float(channels) if is_paired(channels) else channels)[0].astype(np.complex128)
    peak = np.abs(signal).max()
    if not np.isfinite(peak):
        raise JamEdgeError(NOT_FINITE)
    if peak < np.finfo(float).tiny:
        raise JamEdgeError("The waveform is all zeros, so it has no level: call stop() for silence.")
    signal /= peak
    highest_dbfs = 10 * math.log10(np.mean(np.abs(signal) ** 2)) + 1e-4  # float32 tones ripple this much
    if level_dbfs > highest_dbfs:
        raise JamEdgeError(
            f"At {level_dbfs:g} dBFS the waveform's peaks would clip the DAC: "
            f"play it at {math.floor(10 * highest_dbfs) / 10:g} dBFS or less."
        )
    signal *= FULL_SCALE * 10 ** ((level_dbfs - highest_dbfs) / 20)
    return np.rint(signal.view(np.float64)).astype(np.int16).reshape(-1, 2)
