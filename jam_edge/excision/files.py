"""Cleaning a recording of any size into a new one."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from ..files import PathLike
from ..recordings.recording import Recording
from ..recordings.writing import write_sigmf
from ..samples import AnyArray
from .band import Band
from .stream import clean_segments, excise

_LEVEL = 1 / 32  # the rms, over full scale, at which floats are stored as integers
_LOOKS, _LOOK = 8, 2**17  # the places and the samples that set that level


@dataclass(frozen=True)
class Cleaning:
    """What cleaning did. ``notched`` and ``masked`` are the shares of the recording that had each filter."""

    path: Path
    removed_db: float  # the power before, over the power after
    notched: float
    masked: float
    strongest: float  # when the most was removed, in seconds
    gain: float  # applied so that integers hold the samples
    clipped: int  # values that they could not hold


def clean_recording(
    recording: Recording,
    output: PathLike,
    channel: int = 0,
    integers: bool = False,
    advance: Callable[[int], None] = lambda samples: None,
) -> Cleaning:
    """Write a channel without its interference as SigMF: 32-bit floats, or 16-bit ``integers``."""
    read = partial(recording.section, channel=channel)
    band = Band(recording.sample_rate, real=not recording.is_complex)
    gain = _gain(recording, read) if integers and read(0, 1).dtype.kind in "fc" else 1.0
    done = notched = masked = clipped = strongest = 0
    before = after = most = 0.0

    def blocks() -> Iterator[AnyArray]:
        nonlocal done, notched, masked, clipped, strongest, before, after, most
        for cleaned in clean_segments(read, recording.samples, band):
            block, count = cleaned.samples, len(cleaned.samples)
            if (removed := (cleaned.energy_before - cleaned.energy_after) / count) > most:
                most, strongest = removed, done
            done += count
            notched += count * cleaned.notched
            masked += count * cleaned.masked
            before += cleaned.energy_before
            after += cleaned.energy_after
            if integers:
                block, over = _to_int16(block, gain)
                clipped += over
            yield block
            advance(count)

    description = "Cleaned of interference" + (f", then scaled by {gain:g}" if gain != 1 else "")
    path = write_sigmf(
        output,
        blocks(),
        recording.sample_rate,
        recording.center_frequency,
        description=description,
        inputs=recording.files,
    )
    removed_db = 10 * math.log10(before / after) if after else 0.0
    return Cleaning(
        path, removed_db, notched / done, masked / done, strongest / band.sample_rate, gain, clipped
    )


def _gain(recording: Recording, read: Callable[[int, int], AnyArray]) -> float:
    """Floats have no full scale, so choose a power of two from the loudest of a few cleaned places."""
    starts = np.unique(np.linspace(0, max(recording.samples - _LOOK, 0), _LOOKS).astype(np.int64)).tolist()
    looks = (excise(read(start, start + _LOOK), recording.sample_rate) for start in starts)
    level = max(float(np.linalg.norm(look.astype(complex))) / math.sqrt(len(look)) for look in looks)
    return float(2.0 ** round(math.log2(_LEVEL / level))) if level > 1e-30 else 1.0


def _to_int16(block: AnyArray, gain: float) -> tuple[AnyArray, int]:
    """The block as integers, paired if it is complex, and how many of them clipped."""
    scaled = block * np.float32(32768 * gain)
    values = scaled.view(np.float32).reshape(-1, 2) if block.dtype.kind == "c" else scaled
    clipped = np.count_nonzero(np.abs(np.rint(values, out=values)) > 32768)
    return np.clip(values, -32768, 32767, out=values).astype(np.int16), int(clipped)
