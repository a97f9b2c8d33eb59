"""Checks on an array's channels, which weights and directions share.

A dead channel is left out. Every other fault raises. One compiled pass clears healthy samples, and only
what it suspects is examined in NumPy.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..dsp.jit import kernel
from ..errors import JamEdgeError
from ..samples import NOT_FINITE, AnyArray, ComplexArray, as_channels
from .covariance import as_values, check_taps, mean_products
from .geometry import MAX_ELEMENTS, Array

_WEAK = 0.1  # of the median channel's power
_RELATED = 0.5  # the squared coherence of channels that share a strong signal
_COPY = 1 - 1e-12  # a squared coherence that receiver noise rules out
_PILE = 0.004  # the share of a channel's values, at its two extremes, that suggests clipping
_LEAST_PILE = 8
_INT16 = np.dtype(np.int16)


class Measured(NamedTuple):
    """The covariance of the live channels."""

    covariance: ComplexArray  # of the live channels alone, with their taps
    snapshots: int
    live: AnyArray | None  # their indices, or None if every channel is live
    channels: int  # live or not
    taps: int = 1


def measure(
    iq: ArrayLike,
    array: Array | None = None,
    taps: int = 1,
    most: int = MAX_ELEMENTS,
    clipping_ok: bool = False,
) -> Measured:
    """Check samples of at ``most`` so many channels, and return their covariance."""
    values, scale = complex_values(iq)
    channels, length, taps = len(values), values.shape[1] // 2, check_taps(taps)
    _check_sizes(channels, length - taps + 1, array, taps, most)
    bits = values if values.itemsize == 2 else values.view(f"i{values.itemsize}")
    matrix, suspect = _scan(values, bits, scale, taps)
    if not suspect:
        return Measured(matrix, length - taps + 1, None, channels, taps)
    if not np.isfinite(matrix).all():
        raise JamEdgeError(NOT_FINITE)
    stuck = np.array([(row.reshape(-1, 2) == row[:2]).all() for row in values])
    measured = _live_part(matrix, length - taps + 1, taps, stuck)
    if not clipping_ok:
        shared = _coherence(measured.covariance[::taps, ::taps]).max(axis=1)
        for channel, coherence in zip(
            np.arange(channels) if measured.live is None else measured.live, shared, strict=True
        ):
            _check_clipping(values[channel], channel, coherence)
    return measured


def measured_from(
    covariance: ArrayLike, snapshots: int, array: Array | None = None, most: int = MAX_ELEMENTS
) -> Measured:
    """Check a covariance that was measured elsewhere, without taps."""
    try:
        matrix = np.array(covariance, np.complex128, order="C")
    except (TypeError, ValueError) as error:
        raise JamEdgeError("A covariance must be a square matrix of numbers.") from error
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise JamEdgeError(f"A covariance must be shaped (channels, channels), not {matrix.shape}.")
    if not isinstance(snapshots, (int, np.integer)):
        raise JamEdgeError(f"The number of snapshots must be a whole number, not {snapshots!r}.")
    _check_sizes(len(matrix), int(snapshots), array, 1, most)
    if not np.isfinite(matrix).all():
        raise JamEdgeError("The covariance holds NaN or infinite values: check how it was measured.")
    tolerance = 1e-5 * np.abs(matrix).max()
    if np.abs(matrix - matrix.conj().T).max() > tolerance or np.linalg.eigvalsh(matrix)[0] < -tolerance:
        raise JamEdgeError("The matrix is not Hermitian and positive: pass the whole mean of x xᴴ.")
    return _live_part((matrix + matrix.conj().T) / 2, int(snapshots), 1, np.zeros(len(matrix), bool))


def complex_values(iq: ArrayLike) -> tuple[AnyArray, float]:
    """Return a row of I, Q, I, Q... for each channel, and the factor that scales it to ±1."""
    if type(iq) is np.ndarray and iq.dtype is _INT16 and iq.ndim == 3:  # the ADC's samples take a short cut
        channels, length, parts = iq.shape
        if parts == 2 and 0 < channels <= length:
            return np.ascontiguousarray(iq).reshape(channels, -1), 1 / 32768
    samples = as_channels(iq)
    if samples.ndim == 2 and samples.dtype.kind != "c":
        raise JamEdgeError("The samples are real, but an array needs I and Q: pass complex or integer pairs.")
    return as_values(samples)


def _check_sizes(channels: int, snapshots: int, array: Array | None, taps: int, most: int) -> None:
    if array is not None:
        if not isinstance(array, Array):
            raise JamEdgeError(f"The array must be a jam_edge.Array, not {type(array).__name__}.")
        if channels != (elements := len(array.positions)):
            if snapshots + taps - 1 == elements:
                raise JamEdgeError(
                    f"Samples shaped {channels, elements} look transposed: pass (channels, n)."
                )
            raise JamEdgeError(
                f"The array has {elements} elements, so it needs as many channels, not {channels}."
            )
    if not 2 <= channels <= most:
        hint = ": if they are transposed, pass (channels, n)" if channels > snapshots else ""
        raise JamEdgeError(f"This needs 2 to {most} channels, not {channels}{hint}.")
    if snapshots < 2 * channels * taps:  # fewer lose over 3 dB (Reed, Mallett and Brennan)
        raise JamEdgeError(
            f"{snapshots + taps - 1} samples are too few snapshots for {channels * taps} weights:"
            f" give at least {2 * channels * taps + taps - 1}."
        )


@kernel
def _scan(values: AnyArray, bits: AnyArray, scale: float, taps: int) -> tuple[ComplexArray, bool]:
    """Return the covariance, and whether a channel may be faulty. ``bits`` views ``values`` as integers."""
    matrix = mean_products(values, scale, taps)
    unrelated = _unrelated(values.shape[1] // 2 - taps + 1)
    suspect, most = not np.isfinite(np.trace(matrix).real), 0.0
    least = 1.0  # over the channels, of each one's greatest coherence with another
    for row in range(0, len(matrix), taps):
        power, closest = matrix[row, row].real, 0.0
        for other in range(0, len(matrix), taps):
            if other != row:
                cross, its = matrix[row, other], matrix[other, other].real
                closest = max(closest, (cross.real**2 + cross.imag**2) / (power * its))
                suspect |= power <= _WEAK * its
        least, most = min(least, closest), max(most, closest)
        suspect |= _at_extremes(bits[row // taps]) >= max(_LEAST_PILE, _PILE * values.shape[1])
    suspect |= most > _COPY or (least < unrelated and most > _RELATED)
    return matrix, suspect


@kernel
def _unrelated(snapshots: int) -> float:
    """A squared coherence that independent noise stays below."""
    return min(0.02 + 8 / snapshots, _RELATED)


@kernel
def _at_extremes(bits: AnyArray) -> int:
    """Count the values that equal the highest or the lowest.

    Integer comparisons vectorize and floating ones do not. A float's bits, read as an integer, are highest
    for the highest float; with the sign bit flipped they are highest for the lowest.
    """
    word = bits.dtype.type
    flip = word(-1) if bits.itemsize == 2 else word(np.iinfo(bits.dtype).min)
    high, low = bits[0], word(bits[0] ^ flip)
    for n in range(len(bits)):
        high, low = max(high, bits[n]), max(low, word(bits[n] ^ flip))
    low, count = word(low ^ flip), np.int32(0)
    for n in range(len(bits)):
        count = np.int32(count + ((bits[n] == high) | (bits[n] == low)))
    return int(count)


def _coherence(matrix: ComplexArray) -> AnyArray:
    """The squared coherence of each pair of channels, with 0 on the diagonal."""
    size = np.sqrt(np.maximum(matrix.diagonal().real, 1e-300))
    return np.asarray(np.abs(matrix / size / size[:, None]) ** 2 * (1 - np.eye(len(matrix))))


def _live_part(matrix: ComplexArray, snapshots: int, taps: int, stuck: AnyArray) -> Measured:
    """Leave out the dead channels.

    One that has lost its antenna shares nothing with the others, and is either weak or alone in that.
    """
    spatial = matrix[::taps, ::taps]
    power, closest = spatial.diagonal().real, _coherence(spatial).max(axis=1)
    odd = (power < _WEAK * np.sort(power)[len(power) // 2]) | (np.mean(closest > _RELATED) > 0.5)
    dead = stuck | (power <= 0) | (odd & (closest < _unrelated(snapshots)))
    live = np.flatnonzero(~dead)
    if len(live) < 2:
        names = ", ".join(map(str, np.flatnonzero(dead)))
        raise JamEdgeError(
            f"Fewer than two channels carry a signal (dead: {names}): check the antennas and cables."
        )
    _check_copies(spatial[np.ix_(live, live)], live)
    rows = np.repeat(~dead, taps)
    return Measured(matrix[np.ix_(rows, rows)], snapshots, live if dead.any() else None, len(dead), taps)


def _check_copies(matrix: ComplexArray, names: AnyArray) -> None:
    """Refuse a copied channel: nothing tells which of the two antennas it came from."""
    copies = np.argwhere(np.triu(_coherence(matrix) > _COPY))
    one_noiseless_wave = len(copies) == len(matrix) * (len(matrix) - 1) // 2
    if len(copies) and (not one_noiseless_wave or np.allclose(matrix / matrix[0, 0], 1, rtol=1e-9, atol=0)):
        first, second = names[copies[0]]
        raise JamEdgeError(
            f"Channels {first} and {second} are duplicates: record each antenna on its own channel."
        )


def _check_clipping(values: AnyArray, channel: int, coherence: float) -> None:
    """Refuse values that pile up at an extreme, as those of a coarse converter or a tone do not."""
    counts = np.unique(values, return_counts=True)[1]
    if len(counts) < 6:
        return
    piled = sum(int(end[0]) for end in (counts[:3], counts[:-4:-1]) if end[0] > 2 * end[1:].sum())
    # With no strong signal to cancel, light clipping does no harm.
    limit = _PILE if coherence > 0.1 else 0.05
    if piled >= max(_LEAST_PILE, limit * len(values)):
        raise JamEdgeError(
            f"Channel {channel} is clipped in {piled / len(values):.1%} of its values:"
            " lower the gain and record again."
        )
