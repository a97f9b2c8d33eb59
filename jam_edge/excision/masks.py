"""Masks for what moves: sweeps, hops and pulses. Each time-frequency cell is weighted by its own power."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..dsp.jit import kernel
from ..samples import AnyArray
from .band import Band, near_carrier, signal_shares
from .stft import BATCH, resynthesize, spectra_at, tiled

BLOCK = 1024  # samples whose energy is measured together
SHORTEST, LONGEST = 8, 4096
_FIRST_SIZES = (16, 128, 1024)
_PROBES = 4  # places in the segment where each size is tried
_KNEES = np.array([2.5, 4, 7, 14], np.float32)  # the power, over the floor, at which a cell is halved
_PARTS = 16  # of the band, each with its own floor
_TENTH = 0.105  # the tenth percentile of a cell's power in noise, over its mean


@dataclass(frozen=True)
class Mask:
    """Weights a cell of power ``P`` by ``1 / (1 + (P · scale)⁴)``, with a scale for each bin of a row."""

    size: int
    scales: AnyArray
    snr: float
    gain_db: float
    floor: float

    def apply(self, values: AnyArray) -> AnyArray:
        """Return the cleaned samples. A dense jammer is worth the time that more overlap takes."""
        overlap = 4 if self.size <= 64 else 2
        return resynthesize(values, self.size, overlap, lambda spectra: _weigh(spectra, self.scales))


def design_mask(values: AnyArray, energies: AnyArray, band: Band, least: float) -> Mask:
    """Try a few frame sizes, then climb from the best. ``energies`` are those of the segment's blocks."""
    probes = _probes(energies)
    longest = min(LONGEST, band.longest_frame, max(len(values) // 64, _FIRST_SIZES[0]))
    tried: dict[int, Mask] = {}
    sizes = list(_FIRST_SIZES)
    while sizes := [size for size in sizes if SHORTEST <= size <= longest and size not in tried]:
        tried |= {size: _try(values, band, size, probes, least) for size in sizes}
        best = max(tried.values(), key=lambda mask: (mask.gain_db > 0.1, mask.snr))
        sizes = [best.size // 2, best.size * 2] if best.gain_db > 0.1 else []
    return best


def _probes(energies: AnyArray) -> tuple[AnyArray, AnyArray]:
    """Weak, middling, strong and the strongest blocks, and the share of the segment that each stands for."""
    order = np.argsort(energies, kind="stable")[np.count_nonzero(energies == 0) :]
    chosen = order[[len(order) // 6, len(order) // 2, 5 * len(order) // 6, -1]]
    top = min(np.count_nonzero(energies >= energies[chosen[2:]].mean()) / len(order), 1 / 6)
    return chosen * BLOCK + BLOCK // 2, np.array([1 / 3, 1 / 3, 1 / 3 - top, top])


def _try(values: AnyArray, band: Band, size: int, probes: tuple[AnyArray, AnyArray], least: float) -> Mask:
    centres, probe_shares = probes
    offsets, parts, near, shares = _layout(band, size)
    starts = _frame_starts(centres, offsets, len(values) // 2 - size)
    power = _power(spectra_at(values, starts, size))
    scales = _inverse_floors(power, parts, near, least)
    before, snrs = _predict(power, scales, shares, probe_shares)
    best = int(snrs.argmax())
    gain_db = 10 * math.log10(snrs[best] * before + 1e-30)
    return Mask(size, scales / _KNEES[best], snrs[best], gain_db, 1 / float(scales.max()))


@lru_cache(maxsize=64)
def _layout(band: Band, size: int) -> tuple[AnyArray, AnyArray, AnyArray, AnyArray]:
    """Where a probe's frames start; and along a row, each bin's part, nearness and share of the signal."""
    frames = BATCH // _PROBES // size
    parts = tiled(np.arange(size) * _PARTS // size).astype(np.uint8)
    shares = tiled(signal_shares(band, size))
    offsets = (2 * np.arange(frames) - frames - 1) * size // 4
    return offsets, parts, tiled(near_carrier(band, size)) > 0, shares / shares.sum()


@kernel
def _frame_starts(centres: AnyArray, offsets: AnyArray, last: int) -> AnyArray:
    starts = np.empty(len(centres) * len(offsets), np.int64)
    for probe in range(len(centres)):
        centre = max(min(centres[probe], last - offsets[-1]), -offsets[0])
        for i in range(len(offsets)):
            starts[probe * len(offsets) + i] = min(centre + offsets[i], last)
    return starts


@kernel
def _power(spectra: AnyArray) -> AnyArray:
    power = np.empty((len(spectra), spectra.shape[1] // 2), np.float32)
    for r in range(len(spectra)):
        row, out = spectra[r], power[r]
        for i in range(len(out)):
            out[i] = row[2 * i] * row[2 * i] + row[2 * i + 1] * row[2 * i + 1]
    return power


@kernel
def _inverse_floors(power: AnyArray, parts: AnyArray, near: AnyArray, least: float) -> AnyArray:
    """1 / the noise in each bin's part of the band, or near the carrier if it is higher there.

    So a stop band is never taken for the floor. The histograms' bins are the floats' leading bits.
    """
    counts = np.zeros((_PARTS + 1, 512), np.int32)
    bits = power.view(np.uint32)
    for r in range(len(bits)):
        for i in range(len(parts)):
            level = np.uint64(bits[r, i] >> 22 & 511)
            counts[parts[i], level] += 1
            if near[i]:
                counts[_PARTS, level] += 1
    floors = np.zeros(_PARTS + 1, np.uint32)
    for part in range(_PARTS + 1):
        left = 0.1 * counts[part, 1:].sum()  # gaps filled with zeros say nothing about the noise
        for step in range(1, 510):
            if left < counts[part, step]:
                floors[part] = (step + left / counts[part, step]) * 2**22
                break
            left -= counts[part, step]
    tenths, scales = floors.view(np.float32), np.empty(len(parts), np.float32)
    for i in range(len(parts)):
        scales[i] = _TENTH / max(tenths[parts[i]], tenths[_PARTS], _TENTH * least, 1e-35)
    return scales


@kernel
def _weight(ratio: np.float32) -> np.float32:
    ratio = ratio if ratio < np.float32(1e3) else np.float32(1e3)
    return np.float32(1) / (np.float32(1) + (ratio * ratio) * (ratio * ratio))


@kernel
def _predict(
    power: AnyArray, scales: AnyArray, shares: AnyArray, probe_shares: AnyArray
) -> tuple[float, AnyArray]:
    """The noise that a correlator sees without a mask, and the SNR with each knee.

    A weight follows its cell's power, so a weak signal's gain is ``w + P dw/dP``, which is ``w (4w − 3)``.
    """
    rows = len(power) // _PROBES
    snrs, before = np.empty(len(_KNEES)), 0.0
    for k in range(len(_KNEES)):
        inverse, gain, noise, before = np.float32(1) / _KNEES[k], 0.0, 1e-35, 0.0
        for r in range(len(power)):
            row = power[r]
            row_gain = row_noise = row_before = np.float32(0)
            for i in range(len(row)):
                weight = _weight(row[i] * scales[i] * inverse)
                row_gain += shares[i] * weight * (np.float32(4) * weight - np.float32(3))
                row_noise += shares[i] * row[i] * weight * weight
                row_before += shares[i] * row[i]
            share = probe_shares[r // rows] / rows
            gain += share * row_gain
            noise += share * row_noise
            before += share * row_before
        snrs[k] = max(gain, 0.0) ** 2 / noise
    return before, snrs


@kernel
def _weigh(spectra: AnyArray, scales: AnyArray) -> None:
    for r in range(len(spectra)):
        row = spectra[r]
        for i in range(len(scales)):
            re, im = row[2 * i], row[2 * i + 1]
            weight = _weight((re * re + im * im) * scales[i])
            row[2 * i], row[2 * i + 1] = re * weight, -im * weight
