"""Apply weights: ``y = wᴴx``, at once or to a stream."""

import numpy as np
from numpy.typing import ArrayLike

from ..dsp.jit import kernel
from ..errors import JamEdgeError
from ..samples import NOT_FINITE, AnyArray, ComplexArray
from .beamformers import centre_tap
from .channels import complex_values
from .covariance import MAX_TAPS

_BLOCK = 4096


def combine(iq: ArrayLike, weights: ArrayLike) -> ComplexArray:
    """Return ``wᴴx`` as complex64, as long as the input and in step with it.

    With taps, ``y[n] = Σ conj(w[c, t]) x[c, n + (taps - 1) // 2 - t]``. The ``taps - 1`` outputs at the two
    ends are 0, because half-filled taps would let the jammer through.
    """
    w = _checked(weights)
    values, scale = _values(iq, len(w))
    return _apply(values, scale, w)


class Combiner:
    """``combine`` for a stream: its outputs, joined, equal those of one call."""

    _tail: AnyArray  # the latest taps - 1 samples, scaled
    _owed: int  # samples that have come in and not yet gone out

    def __init__(self, weights: ArrayLike) -> None:
        self._weights = _checked(weights).copy()
        self._restart()

    def process(self, chunk: ArrayLike) -> ComplexArray:
        """Return the outputs that this chunk completes. They lag the input by ``(taps - 1) // 2`` samples."""
        if isinstance(chunk, np.ndarray) and not chunk.size:
            return np.zeros(0, np.complex64)
        values, scale = _values(chunk, len(self._weights))
        taps, length = self._weights.shape[1], values.shape[1] // 2
        reach, lag = 2 * (taps - 1), centre_tap(taps)
        output = _apply(values, scale, self._weights)
        if taps == 1:
            return output
        seam = np.concatenate([self._tail, values[:, :reach] * np.float32(scale)], axis=1, dtype=np.float32)
        across = _apply(seam, 1.0, self._weights)
        across = across[self._tail.shape[1] // 2 - self._owed : max(len(across) - lag, 0)]
        output = np.concatenate([across, output[taps - 1 - lag : max(length - lag, 0)]])
        self._tail = np.concatenate([self._tail, values[:, -reach:] * np.float32(scale)], axis=1)[:, -reach:]
        self._owed += length - len(output)
        return output

    def flush(self) -> ComplexArray:
        """Return the last outputs, and start a new stream."""
        output = np.zeros(self._owed, np.complex64)
        self._restart()
        return output

    def _restart(self) -> None:
        self._tail = np.zeros((len(self._weights), 0), np.float32)
        self._owed = 0


def _checked(weights: ArrayLike) -> ComplexArray:
    """The weights as ``(channels, taps)``."""
    try:
        w = np.asarray(weights, np.complex128, "C")
    except (TypeError, ValueError) as error:
        raise JamEdgeError("Weights must be an array of numbers, as null_weights returns.") from error
    if w.ndim == 1:
        return w[:, None]
    if w.ndim != 2 or not 1 <= w.shape[1] <= MAX_TAPS:
        raise JamEdgeError(
            f"Weights must be shaped (channels,) or (channels, 1 to {MAX_TAPS} taps), not {w.shape}."
        )
    return w


def _values(iq: ArrayLike, channels: int) -> tuple[AnyArray, float]:
    values, scale = complex_values(iq)
    if len(values) != channels:
        hint = (
            "if they are transposed, pass (channels, n)"
            if values.shape[1] == 2 * channels
            else "make new weights"
        )
        raise JamEdgeError(
            f"The weights are for {channels} channels, but the samples have {len(values)}: {hint}."
        )
    return values, scale


def _apply(values: AnyArray, scale: float, weights: ComplexArray) -> ComplexArray:
    output = np.empty(values.shape[1] // 2, np.complex64)
    if not _weighted_sum(output, values, scale, weights):
        raise JamEdgeError(
            NOT_FINITE if np.isfinite(weights).all() else "The weights are not finite: make new ones."
        )
    return output


@kernel
def _weighted_sum(output: ComplexArray, values: AnyArray, scale: float, weights: ComplexArray) -> bool:
    """Fill the output, and return whether it is finite. Four terms at a time stay in registers."""
    taps = weights.shape[1]
    first, last, check = taps // 2, len(output) - (taps - 1) // 2, np.float32(0)
    output[:first] = 0
    output[max(last, 0) :] = 0
    for start in range(first, last, _BLOCK):
        target = output[start : min(start + _BLOCK, last)].view(np.float32)
        for term in range(0, weights.size, 4):
            a, wa = _term(values, scale, weights, term, start)
            b, wb = _term(values, scale, weights, term + 1, start)
            c, wc = _term(values, scale, weights, term + 2, start)
            d, wd = _term(values, scale, weights, term + 3, start)
            if not term:  # a test inside the loop would halve its speed
                for n in range(len(target) // 2):
                    y = wa * _sample(a, n) + wb * _sample(b, n) + wc * _sample(c, n) + wd * _sample(d, n)
                    target[2 * n], target[2 * n + 1] = y.real, y.imag
                    check += y.real + y.imag
                continue
            for n in range(len(target) // 2):
                y = wa * _sample(a, n) + wb * _sample(b, n) + wc * _sample(c, n) + wd * _sample(d, n)
                target[2 * n] += y.real
                target[2 * n + 1] += y.imag
                check += y.real + y.imag
    return bool(np.isfinite(check))


@kernel
def _term(
    values: AnyArray, scale: float, weights: ComplexArray, term: int, start: int
) -> tuple[AnyArray, np.complex64]:
    """A tap's values from output ``start`` on, and their factor, which is 0 past the last tap."""
    channel, tap = divmod(min(term, weights.size - 1), weights.shape[1])
    factor = weights[channel, tap].conjugate() * (scale if term < weights.size else 0.0)
    return values[channel, 2 * (start + (weights.shape[1] - 1) // 2 - tap) :], np.complex64(factor)


@kernel
def _sample(values: AnyArray, n: int) -> np.complex64:
    return np.complex64(complex(np.float32(values[2 * n]), np.float32(values[2 * n + 1])))
