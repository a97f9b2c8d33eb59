"""How samples are cut into the complex blocks that the network judges."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..dsp.fft import plan
from ..dsp.jit import kernel
from ..errors import JamEdgeError
from ..samples import NOT_FINITE, AnyArray, to_float

BLOCK = 32768
MIN_SAMPLES = 2048

Crest = tuple[float, float]  # the shares of values within 1% of the peak, and within the next 2%


class Block(NamedTuple):
    """Complex samples or integer pairs. Real samples are converted, and then span 0 to half their rate."""

    samples: AnyArray
    real: bool = False
    crest: Crest | None = None  # measured before that conversion, which hides clipping


def cut(channel: AnyArray) -> Iterator[Block]:
    """Cut one channel into equal blocks that are as long as they can be."""
    n = len(channel)
    if n < MIN_SAMPLES:
        raise JamEdgeError(f"{n:,} samples are too few to classify: at least {MIN_SAMPLES:,} are needed.")
    channel = _without_empty_q(channel)
    real = channel.ndim == 1 and channel.dtype.kind != "c"
    count = -(-n // (2 * BLOCK if real else BLOCK))
    for index in range(count):
        piece = channel[index * n // count : (index + 1) * n // count]
        yield _from_real(piece) if real else Block(piece)


def _without_empty_q(channel: AnyArray) -> AnyArray:
    """Return real samples that were stored as complex ones as they really are."""
    if channel.ndim == 1 and channel.dtype.kind != "c":
        return channel
    i, q = (channel[:, 0], channel[:, 1]) if channel.ndim == 2 else (channel.real, channel.imag)
    return channel if q[0] or q[-1] or q.any() else i


def _from_real(samples: AnyArray) -> Block:
    """Keep the positive frequencies, at half the rate. DC stays at DC."""
    half = len(samples) // 2
    values = np.ascontiguousarray(to_float(samples))
    peak, crest = extremes(values)
    if not peak < 1e30:
        raise JamEdgeError(NOT_FINITE)
    forward, back = plan(1, 2 * half), plan(1, half)
    forward.rows[0] = values[: 2 * half] - np.float32(values.mean(dtype=float))
    np.conjugate(forward.run()[0, :half], out=back.rows[0])
    return Block(back.run()[0].conj() * np.float32(0.5**0.5 / half), True, crest)


@kernel
def extremes(values: AnyArray) -> tuple[float, Crest]:
    """Return the largest magnitude, and the shares of values near it (0 if only a few reach it)."""
    top = np.int32(0)
    for k in range(len(values)):  # integer maxima vectorize, and order floats rightly
        top = max(top, np.int32(np.float32(values[k]).view(np.int32) & 0x7FFFFFFF))
    peak = np.int32(top).view(np.float32)
    rail, shoulder = peak * np.float32(0.99), peak * np.float32(0.97)
    count = near = np.int32(0)
    for k in range(len(values)):
        count = np.int32(count + (abs(np.float32(values[k])) >= rail))
        near = np.int32(near + (abs(np.float32(values[k])) >= shoulder))
    each = 1 / len(values) if count > 8 and peak > 0 else 0.0
    return float(peak), (int(count) * each, int(near - count) * each)


def clipped_share(crest: Crest) -> float:
    """The share of values that pile up at the peak. A clean tone dwells there too, but at a ratio of 1.36."""
    return crest[0] if crest[0] > 2 * crest[1] else 0.0
