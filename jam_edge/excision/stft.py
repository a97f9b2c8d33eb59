"""Short-time spectra, and the way back to samples. Arrays are float32, with I and Q interleaved."""

from collections.abc import Callable
from functools import cache

import numpy as np

from ..dsp.fft import plan
from ..dsp.jit import kernel
from ..samples import AnyArray

BATCH = 16384  # cells transformed at once: few enough to stay in cache
ROW = 256  # short frames are laid side by side in rows this long, so that loops vectorize


def tiled(per_bin: AnyArray) -> AnyArray:
    """Repeat one frame's values to fill a row."""
    return np.tile(per_bin.astype(np.float32), max(ROW // len(per_bin), 1))


def spectra_at(values: AnyArray, starts: AnyArray, size: int) -> AnyArray:
    """The spectra of a batch of frames, in rows, valid until the next transform.

    White noise has the same power in a cell as in a sample.
    """
    transform = plan(len(starts), size)
    _gather(values, starts, _windows(size, 2)[0][: 2 * size], transform.rows.view(np.float32))
    return transform.run().view(np.float32).reshape(-1, 2 * max(size, ROW))


def resynthesize(values: AnyArray, size: int, overlap: int, weigh: Callable[[AnyArray], None]) -> AnyArray:
    """Return the samples after ``weigh`` has weighted and conjugated their spectra, in rows and in place.

    Only whole frames count, so both ends fade: cutting a jammer off would spread it over the band.
    """
    analysis, synthesis = _windows(size, overlap)
    transform = plan(max(BATCH // size, 1), size)
    rows = transform.rows.view(np.float32).reshape(-1, len(analysis))
    result = np.zeros_like(values)
    for batch in range(0, len(values), rows.size):
        for start in range(batch, batch + 2 * size, 2 * size // overlap):
            stop = start + min(rows.size, (len(values) - start) // (2 * size) * (2 * size))
            if stop > start:
                _window(values[start:stop], analysis, rows)
                spectra = transform.run().view(np.float32).reshape(rows.shape)
                weigh(spectra)
                rows[:] = spectra
                _add(transform.run().view(np.float32).reshape(rows.shape), synthesis, result[start:stop])
    return result


@cache
def _windows(size: int, overlap: int) -> tuple[AnyArray, AnyArray]:
    """Hann, and the window that undoes it and conjugates, so that a forward FFT serves as the inverse."""
    hann = np.sin(np.pi * (np.arange(size) + 0.5) / size) ** 2
    hann /= np.linalg.norm(hann)
    dual = hann / (size * np.tile((hann**2).reshape(overlap, -1).sum(0), overlap))
    return np.repeat(tiled(hann), 2), np.outer(tiled(dual), np.array([1, -1], np.float32)).reshape(-1)


@kernel
def _gather(values: AnyArray, starts: AnyArray, window: AnyArray, frames: AnyArray) -> None:
    for row in range(len(starts)):
        start = np.uint64(2 * starts[row])
        for i in range(len(window)):
            frames[row, i] = values[start + np.uint64(i)] * window[i]


@kernel
def _window(values: AnyArray, window: AnyArray, rows: AnyArray) -> None:
    for r in range(len(rows)):
        row, part = rows[r], values[r * len(window) : (r + 1) * len(window)]
        for i in range(len(part)):
            row[i] = part[i] * window[i]
        row[len(part) :] = 0


@kernel
def _add(rows: AnyArray, window: AnyArray, result: AnyArray) -> None:
    for r in range(len(rows)):
        row, part = rows[r], result[r * len(window) : (r + 1) * len(window)]
        for i in range(len(part)):
            part[i] += row[i] * window[i]
