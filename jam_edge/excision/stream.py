"""Cleaning an array, a recording or a stream. All three cut it into the same independent segments."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from ..errors import JamEdgeError
from ..samples import NOT_FINITE, AnyArray, as_channels, check_rate, has_channel_axis, is_paired, to_float
from .band import Band
from .segment import Cleaned, clean_segment

_WORKERS = min(os.cpu_count() or 1, 8)
_IN_FLIGHT = 2**22  # samples being cleaned at once, which bounds the memory


def excise(iq: ArrayLike, sample_rate: float) -> AnyArray:
    """Return the samples without tones, sweeps and pulses: as long, aligned, and at the same scale.

    The result is complex64, or float32 for real samples. Each channel is cleaned on its own.
    """
    channels = as_channels(iq)
    band = Band(check_rate(sample_rate), real=channels.dtype.kind != "c" and not is_paired(np.asarray(iq)))
    result = np.empty(channels.shape[:2], np.float32 if band.real else np.complex64)
    for channel, row in zip(channels, result, strict=True):
        done = 0
        for cleaned in clean_segments(_reader(channel), len(channel), band):
            row[done : done + len(cleaned.samples)] = cleaned.samples
            done += len(cleaned.samples)
    return result if has_channel_axis(np.asarray(iq)) else result[0]


class Exciser:
    """Cleans one channel as it arrives. However it is cut up, the joined output equals ``excise``'s."""

    def __init__(self, sample_rate: float) -> None:
        self._band = Band(check_rate(sample_rate), real=False)
        self._chunks: list[AnyArray] = []
        self._held = self._start = 0  # the samples held, and how many of them were already returned

    @property
    def latency(self) -> int:
        """The most samples that are held back."""
        length, _, shortest = _sizes(self._band)
        return length + shortest

    def process(self, iq: ArrayLike) -> AnyArray:
        """Take the next samples, and return those that are ready: often none."""
        if np.size(iq):
            self._hold(iq)
        return self._release(final=False)

    def flush(self) -> AnyArray:
        """End the stream, and return the rest. The next samples start a new stream."""
        rest = self._release(final=True)
        self._chunks, self._held, self._start = [], 0, 0
        return rest

    def _hold(self, iq: ArrayLike) -> None:
        channels = as_channels(iq)
        if len(channels) > 1:
            raise JamEdgeError(f"An Exciser cleans one channel, not {len(channels)}: make one for each.")
        chunk = np.array(to_float(channels[0]))  # a copy, because the caller may reuse its buffer
        if not np.isfinite(chunk).all():
            raise JamEdgeError(NOT_FINITE)
        if self._chunks and chunk.dtype != self._chunks[0].dtype:
            raise JamEdgeError("A stream cannot mix real and IQ samples: flush it first.")
        self._band = Band(self._band.sample_rate, real=chunk.dtype.kind != "c")
        self._chunks.append(chunk)
        self._held += len(chunk)

    def _release(self, final: bool) -> AnyArray:
        if self._held - self._start < (1 if final else self.latency):
            return np.empty(0, np.float32 if self._band.real else np.complex64)
        held = np.concatenate(self._chunks)
        segments = clean_segments(_reader(held), len(held), self._band, self._start, final)
        ready = np.concatenate([cleaned.samples for cleaned in segments])
        _, margin, _ = _sizes(self._band)
        self._chunks = [held[max(self._start + len(ready) - margin, 0) :].copy()]
        self._held, self._start = len(self._chunks[0]), margin
        return ready


def clean_segments(
    read: Callable[[int, int], AnyArray], samples: int, band: Band, start: int = 0, final: bool = True
) -> Iterator[Cleaned]:
    """Clean ``read(first, last)`` from ``start`` on, in order and on all cores.

    The last segment takes the remainder, so it is left out unless no more samples will come.
    """
    length, margin, shortest = _sizes(band)
    running: deque[Future[Cleaned]] = deque()
    while start < samples:
        is_last = samples - start < length + shortest
        if is_last and not final:
            break
        stop = samples if is_last else start + length
        first = max(start - margin, 0)
        stored, keep = read(first, min(stop + margin, samples)), slice(start - first, stop - first)
        running.append(_pool(os.getpid()).submit(clean_segment, stored, keep, band))
        if len(running) > min(2 * _WORKERS, _IN_FLIGHT // length):
            yield running.popleft().result()
        start = stop
    while running:
        yield running.popleft().result()


def _sizes(band: Band) -> tuple[int, int, int]:
    """A segment's length, the margin on each side of it, and the least length of the last one."""
    length = min(max(64 * band.longest_frame, 2**17), 2**20)
    return length, 2 * band.longest_frame, length // 2


def _reader(samples: AnyArray) -> Callable[[int, int], AnyArray]:
    return lambda first, last: samples[first:last]


@cache
def _pool(_process: int) -> ThreadPoolExecutor:
    """Lasting threads keep their FFT plans. A forked process needs its own."""
    return ThreadPoolExecutor(_WORKERS, "excision")
