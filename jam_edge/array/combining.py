"""Apply weights: ``y = wᴴx``, at once or to a stream."""

import numpy as np
from numpy.typing import ArrayLike

from ..dsp.jit import kernel
from ..errors import JamEdgeError
from ..samples import NOT_FINITE, AnyArray, ComplexArray, as_channels, interleaved
from .beamformers import centre_tap
from .channels import check_complex
from .covariance import check_taps

_BLOCK = 1024


def combine(iq: ArrayLike, weights: ArrayLike) -> ComplexArray:
    """Return ``wᴴx`` as complex64, as long as the input and in step with it.

    With taps, ``y[n] = Σ conj(w[c, t]) x[c, n + (taps - 1) // 2 - t]``. The ``taps - 1`` outputs at the two
    ends are 0, because half-filled taps would let the jammer through.
    """
    w = _checked(weights)
    values, scale = _values(iq, len(w))
    output = np.empty(values.shape[1] // 2, np.complex64)
    start = w.shape[1] - 1 - centre_tap(w.shape[1])
    stop = max(start, len(output) - centre_tap(w.shape[1]))
    output[:start] = output[stop:] = 0
    _fill(output[start:stop], values, scale, w)
    return output


class Combiner:
    """``combine`` for a stream: its outputs, joined, equal those of one call."""

    def __init__(self, weights: ArrayLike) -> None:
        self._weights = _checked(weights).copy()
        self._restart()

    def process(self, chunk: ArrayLike) -> ComplexArray:
        """Return the outputs that this chunk completes. They lag the input by ``(taps - 1) // 2`` samples."""
        if isinstance(chunk, np.ndarray) and not chunk.size:
            return np.zeros(0, np.complex64)
        values, scale = _values(chunk, len(self._weights))
        taps, length = self._weights.shape[1], values.shape[1] // 2
        reach = 2 * (taps - 1)
        seam = np.concatenate([self._tail, values[:, :reach] * np.float32(scale)], axis=1)
        across, within = max(seam.shape[1] - reach, 0) // 2, max(length - taps + 1, 0)
        output = np.empty(max(self._owed + length - centre_tap(taps), 0), np.complex64)
        blank = len(output) - across - within
        output[:blank] = 0
        _fill(output[blank : blank + across], seam, 1.0, self._weights)
        _fill(output[blank + across :], values, scale, self._weights)
        latest = values[:, 2 * within :] * np.float32(scale) if within else seam
        self._tail = latest[:, max(latest.shape[1] - reach, 0) :]
        self._owed += length - len(output)
        return output

    def flush(self) -> ComplexArray:
        """Return the last outputs, and start a new stream."""
        output = np.zeros(self._owed, np.complex64)
        self._restart()
        return output

    def _restart(self) -> None:
        self._tail: AnyArray = np.zeros((len(self._weights), 0), np.float32)
        self._owed = 0  # samples that have come in and not yet gone out


def _checked(weights: ArrayLike) -> ComplexArray:
    """The weights as ``(channels, taps)``."""
    try:
        w = np.asarray(weights, np.complex128, order="C")
    except (TypeError, ValueError) as error:
        raise JamEdgeError("Weights must be an array of numbers, as null_weights returns.") from error
    if w.ndim not in (1, 2) or not w.size:
        raise JamEdgeError(f"Weights must be shaped (channels,) or (channels, taps), not {w.shape}.")
    check_taps(w.size // len(w))
    return w.reshape(len(w), -1)


def _values(iq: ArrayLike, channels: int) -> tuple[AnyArray, float]:
    samples = as_channels(iq)
    if len(samples) != channels:
        hint = (
            "pass (channels, n), as they look transposed"
            if samples.shape[1] == channels
            else "make new weights"
        )
        raise JamEdgeError(
            f"The weights are for {channels} channels, but the samples have {len(samples)}: {hint}."
        )
    check_complex(samples)
    return interleaved(samples)


def _fill(output: ComplexArray, values: AnyArray, scale: float, weights: ComplexArray) -> None:
    if len(output) and not _weighted_sum(output.view(np.float32), values, scale, weights):
        raise JamEdgeError(
            NOT_FINITE if np.isfinite(weights).all() else "The weights are not finite: make new ones."
        )


@kernel
def _weighted_sum(output: AnyArray, values: AnyArray, scale: float, weights: ComplexArray) -> bool:
    """Fill I, Q, I, Q... from the full snapshots, and return whether it is finite."""
    channels, taps = weights.shape
    # x·Re(w) and x·Im(w) are summed apart, so that the inner loop need not tell I from Q.
    sums, check = np.empty((2, _BLOCK), np.float32), np.float32(0)
    for start in range(0, len(output), _BLOCK):
        count = min(_BLOCK, len(output) - start)
        for n in range(count):
            sums[0, n] = sums[1, n] = 0
        for channel in range(channels):
            for tap in range(taps):
                weight, source = weights[channel, tap], values[channel, start + 2 * (taps - 1 - tap) :]
                real, imag = np.float32(weight.real * scale), np.float32(weight.imag * scale)
                for n in range(count):
                    value = np.float32(source[n])
                    sums[0, n] += real * value
                    sums[1, n] += imag * value
        target = output[start:]
        for n in range(count // 2):
            i, q = sums[0, 2 * n] + sums[1, 2 * n + 1], sums[0, 2 * n + 1] - sums[1, 2 * n]
            target[2 * n], target[2 * n + 1] = i, q
            check += i + q
    return bool(np.isfinite(check))
