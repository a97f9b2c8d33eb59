"""Cleaning one segment: the filter that promises the most is applied, until none promises enough."""

import math
from dataclasses import dataclass

import numpy as np

from ..dsp.jit import kernel
from ..errors import JamEdgeError
from ..samples import NOT_FINITE, AnyArray, to_float
from .band import Band, Filter
from .masks import BLOCK, Mask, design_mask
from .notches import Notches, design_notches

_STAGES = 3
_FEWEST_FRAMES = 20  # in a record, since half a frame fades at each end
# The gain in dB that the first, second and third filter of a kind must promise.
# A mask leaves holes, which look like quiet moments to the next.
_WORTH_NOTCHES = (0.2, 0.5, 0.5)
_WORTH_MASK = (0.4, 2.0, math.inf)


@dataclass(frozen=True)
class Cleaned:
    """A cleaned segment, what was done to it, and its energy before and after."""

    samples: AnyArray
    notched: bool
    masked: bool
    energy_before: float
    energy_after: float


def clean_segment(stored: AnyArray, keep: slice, band: Band) -> Cleaned:
    """Return ``stored[keep]`` without interference. The samples around it let the filters settle."""
    samples = to_float(stored)
    values = np.require(samples, np.complex64, ["C", "A", "W"]).view(np.float32)
    level = math.sqrt(_energies(values).sum() / len(samples))
    if not level < 1e30:
        raise JamEdgeError(NOT_FINITE)
    before = _energy(values, keep)
    # Powers must fit float32.
    scale = 1.0 if 1e-6 < level < 1e6 or level < 1e-30 else 2.0 ** -round(math.log2(level))
    values = values if scale == 1 else values * np.float32(scale)

    notches, masks, floor = 0, 0, 0.0
    size = min(band.longest_frame, 1 << max(len(samples) // _FEWEST_FRAMES, 1).bit_length() - 1)
    while size >= 16 and notches + masks < _STAGES and (energies := _energies(values)).any():
        offers: list[tuple[Filter, float]] = [
            (
                design_notches(values, energies, band, size, floor * (0.4 if masks else 1)),
                _WORTH_NOTCHES[notches],
            ),
            (design_mask(values, energies, band, 1.5 * floor), _WORTH_MASK[masks]),
        ]
        worthwhile = [offer for offer, worth in offers if offer.gain_db >= worth]
        if not worthwhile:
            break
        best = max(worthwhile, key=_merit)
        values, floor = best.apply(values), max(floor, best.floor)
        notches += isinstance(best, Notches)
        masks += isinstance(best, Mask)

    if not notches + masks:
        return Cleaned(samples[keep], False, False, before, before)
    values = values if scale == 1 else values / np.float32(scale)
    result = values.view(np.complex64)[keep]
    return Cleaned(
        result.real if band.real else result, notches > 0, masks > 0, before, _energy(values, keep)
    )


def _merit(offer: Filter) -> float:
    """Notches win a near tie. A few narrow ones go first: they cost little, and free the mask."""
    if not isinstance(offer, Notches):
        return offer.snr
    return math.inf if offer.gain_db > 1.5 and not offer.floor else 1.1 * offer.snr


def _energy(values: AnyArray, keep: slice) -> float:
    return float(_energies(values[2 * keep.start : 2 * keep.stop]).sum())


@kernel
def _energies(values: AnyArray) -> AnyArray:
    energies = np.empty((len(values) + 2 * BLOCK - 1) // (2 * BLOCK))
    for block in range(len(energies)):
        part, total = values[2 * BLOCK * block : 2 * BLOCK * (block + 1)], 0.0
        for i in range(len(part)):
            total += float(np.float64(part[i]) ** 2)
        energies[block] = total
    return energies
