"""The transforms of one block, from which both the network's features and the measurements are read.

Besides a Welch spectrum there are spectra of lag products, ``x[n + lag] · conj(x[n])``. Lag 0 is the
envelope. At other lags a linear sweep becomes a tone, which shows far under the noise. They are taken over
the whole band, and over a sub-band around the strongest feature, which is also zoomed to full resolution.
"""

from typing import NamedTuple

import numpy as np

from ..dsp.decibels import decibels
from ..dsp.fft import plan
from ..dsp.jit import kernel
from ..dsp.spectrum import hann_pairs
from ..errors import JamEdgeError
from ..samples import NOT_FINITE, AnyArray, ComplexArray, FloatArray, interleaved
from .blocks import BLOCK, Block, Crest, extremes
from .lines import FREQUENCY, POWER, find_lines, noise_floor, rolled

BINS = 1024
WIDE_STEP, NARROW_STEP = 8, 32  # decimation of the whole band's products, and of the sub-band
WIDE_LAGS, NARROW_LAGS = (0, 1, 6, 40), (0, 1, 8)
ZOOM, CEPSTRUM = 3, 4  # the rows that follow the sub-band's lag products

_TILE, _ROW = 256, 272  # lag products made at once, and the room that their samples and lags take
_TAPS = 96
_LOW_PASS = np.sinc((np.arange(_TAPS) - 47.5) / NARROW_STEP * 1.1) * np.hanning(_TAPS + 2)[1:-1]
_LOW_PASS /= _LOW_PASS.sum()
_TURNS = np.exp(-2j * np.pi * np.arange(BINS) / BINS)
_HANN = hann_pairs(BINS)[::2].copy()


class Analysis(NamedTuple):
    """One block, without its mean and scaled to unit power. Spectra are in FFT order."""

    i: FloatArray
    q: FloatArray
    real: bool  # the block was converted from real samples
    scale: float  # its power before scaling, where full scale is 1
    crest: Crest
    averages: float  # independent frames in the Welch spectrum
    power: FloatArray  # the Welch spectrum, which sums to about 1
    kurtosis: FloatArray  # per bin: 0 for noise, -1 for a tone, positive for bursts
    floor: FloatArray
    lines: FloatArray
    focus: int  # the bin at the centre of the sub-band
    sidebands: FloatArray  # against the offset from the strongest line: 1 for AM, -1 for PM, 0 for noise
    narrow_envelope: FloatArray
    wide_envelope: FloatArray
    wide: FloatArray  # power spectra of the lag products, where white noise gives 1
    narrow: FloatArray  # the same in the sub-band, then its own spectrum, then the cepstrum


def analyze(block: Block) -> Analysis:
    """Transform a block of ``BINS`` to ``BLOCK`` complex samples."""
    values, unit = interleaved(block.samples)
    i, q, scale, crest = _normalize(values)
    if not scale < np.inf:
        raise JamEdgeError(NOT_FINITE)
    n = len(i)
    frames = min(32, 4 * n // BINS - 3)
    averages = min(frames, 1 + 1.9 * (n / BINS - 1))

    welch, wide, narrow = plan(frames, BINS), plan(4, BLOCK // WIDE_STEP), plan(5, BINS)
    wide_envelope = _fill_wide(i, q, _HANN, welch.rows, wide.rows)
    spectral = _fill_narrow(i, q, welch.run(), averages, block.real, narrow.rows)
    products = wide_envelope, squared(wide.run()), squared(narrow.run())
    return Analysis(i, q, block.real, scale * unit**2, block.crest or crest, averages, *spectral, *products)


@kernel
def _normalize(values: AnyArray) -> tuple[FloatArray, FloatArray, float, Crest]:
    n = len(values) // 2
    peak, crest = extremes(values)
    i, q = np.empty(n, np.float32), np.empty(n, np.float32)
    gain = np.float32(1 / peak if peak > 1e-36 else 0)
    sum_i = sum_q = np.float32(0)
    for k in range(n):
        i[k], q[k] = values[2 * k] * gain, values[2 * k + 1] * gain
        sum_i += i[k]
        sum_q += q[k]
    mean_i, mean_q, energy = sum_i / np.float32(n), sum_q / np.float32(n), np.float32(0)
    for k in range(n):
        energy += (i[k] - mean_i) ** 2 + (q[k] - mean_q) ** 2
    power = 0.0 if energy < 1e-11 * n else energy / n  # a constant leaves only rounding errors
    gain = np.float32(1 / np.sqrt(power) if power else 0)
    for k in range(n):
        i[k], q[k] = (i[k] - mean_i) * gain, (q[k] - mean_q) * gain
    return i, q, float(power * peak**2), crest


@kernel
def _fill_wide(
    i: FloatArray, q: FloatArray, window: FloatArray, frames: ComplexArray, products: ComplexArray
) -> FloatArray:
    """Fill in the Welch frames and the whole band's lag products. Return the envelope."""
    for row in range(len(frames)):
        start = row * (len(i) - BINS) // max(len(frames) - 1, 1)
        a, b, frame = i[start : start + BINS], q[start : start + BINS], frames[row].view(np.float32)
        for k in range(BINS):
            frame[2 * k], frame[2 * k + 1] = a[k] * window[k], b[k] * window[k]
    dealt_i, dealt_q = np.zeros(WIDE_STEP * _ROW, np.float32), np.zeros(WIDE_STEP * _ROW, np.float32)
    for first in range(0, len(i) // WIDE_STEP, _TILE):
        _deal(i[first * WIDE_STEP :], dealt_i)
        _deal(q[first * WIDE_STEP :], dealt_q)
        for row, lag in enumerate(WIDE_LAGS):
            _sum_products(dealt_i, dealt_q, lag, products[row, first:].view(np.float32))
    envelope, powers = np.empty(len(i) // WIDE_STEP, np.float32), products[0].view(np.float32)
    for m in range(len(envelope)):
        envelope[m] = powers[2 * m] * np.float32(1 / WIDE_STEP)
    for row, lag in enumerate(WIDE_LAGS):
        count = (len(i) - lag) // WIDE_STEP
        _centre(products[row].view(np.float32), count, 1 / np.sqrt(count * WIDE_STEP))
    return envelope


@kernel
def _deal(values: FloatArray, dealt: FloatArray) -> None:
    """Deal values in turn to ``WIDE_STEP`` rows, so that a sum of neighbours becomes a sum of vectors."""
    whole = min(len(values) // WIDE_STEP, _ROW - 1)
    for m in range(whole):
        for k in range(WIDE_STEP):
            dealt[k * _ROW + m] = values[m * WIDE_STEP + k]
    for k, value in enumerate(values[whole * WIDE_STEP :][:WIDE_STEP]):
        dealt[k * _ROW + whole] = value


@kernel
def _sum_products(i: FloatArray, q: FloatArray, lag: int, pairs: FloatArray) -> None:
    """Fill in ``_TILE`` sums of ``WIDE_STEP`` lag products, from samples that were dealt."""
    re, im = np.zeros(_TILE, np.float32), np.zeros(_TILE, np.float32)
    for k in range(WIDE_STEP):
        late = (k + lag) % WIDE_STEP * _ROW + (k + lag) // WIDE_STEP
        a, b, c, d = i[late:], q[late:], i[k * _ROW :], q[k * _ROW :]
        for m in range(_TILE):
            re[m] += a[m] * c[m] + b[m] * d[m]
            im[m] += b[m] * c[m] - a[m] * d[m]
    for m in range(_TILE):
        pairs[2 * m], pairs[2 * m + 1] = re[m], im[m]


@kernel
def _centre(pairs: FloatArray, count: int, gain: float) -> None:
    """Remove the mean of the first ``count`` complex values, scale them, and zero the rest."""
    re = im = np.float32(0)
    for m in range(count):
        re += pairs[2 * m]
        im += pairs[2 * m + 1]
    re, im, factor = re / np.float32(count), im / np.float32(count), np.float32(gain)
    for m in range(count):
        pairs[2 * m], pairs[2 * m + 1] = (pairs[2 * m] - re) * factor, (pairs[2 * m + 1] - im) * factor
    pairs[2 * count :] = 0


@kernel
def _fill_narrow(
    i: FloatArray, q: FloatArray, spectra: ComplexArray, averages: float, real: bool, rows: ComplexArray
) -> tuple[FloatArray, FloatArray, FloatArray, FloatArray, int, FloatArray, FloatArray]:
    """Read the Welch spectrum, choose the sub-band, and fill in its rows."""
    power, kurtosis = _moments(spectra)
    floor = noise_floor(power, averages)
    lines = find_lines(power, floor, averages, real)
    focus = _focus(power, floor, lines)
    z = _sub_band(i, q, focus)
    count = len(z)
    envelope = np.empty(count, np.float32)
    for m in range(count):
        envelope[m] = z[m].real ** 2 + z[m].imag ** 2
    mean = envelope.sum() / count + 1e-20
    for row, lag in enumerate(NARROW_LAGS):
        late, product = z[lag:], rows[row]
        for m in range(count - lag):
            product[m] = late[m] * np.conj(z[m])
        _centre(product.view(np.float32), count - lag, 1 / (mean * np.sqrt(count - lag)))
    rows[ZOOM, count:] = 0
    turn, step = np.exp(1j * np.pi / count), np.exp(2j * np.pi / count)
    for m in range(count):  # a Hann window, from a phasor
        rows[ZOOM, m] = z[m] * np.float32(0.5 - 0.5 * turn.real)
        turn *= step
    # Lines are capped, so that the cepstrum shows ripple: the mark of a cyclic prefix or of a fast sweep.
    ripple = decibels(power / floor)
    for k in range(BINS):
        rows[CEPSTRUM, k] = min(max(ripple[k], -10), 10) * np.sqrt(averages / BINS) / 4.34
    carrier = lines[0, FREQUENCY] * BINS if len(lines) else float(focus)
    return power, kurtosis, floor, lines, focus, _sidebands(spectra, power, carrier), envelope


@kernel
def _moments(spectra: ComplexArray) -> tuple[FloatArray, FloatArray]:
    frames = len(spectra)
    first, second = np.zeros(BINS, np.float32), np.zeros(BINS, np.float32)
    for row in range(frames):
        values = spectra[row].view(np.float32)
        for k in range(BINS):
            cell = values[2 * k] ** 2 + values[2 * k + 1] ** 2
            first[k] += cell
            second[k] += cell * cell
    for k in range(BINS):
        second[k] = np.float32(frames + 1) * second[k] / (first[k] ** 2 + np.float32(1e-20)) - np.float32(2)
        first[k] = first[k] * np.float32(8 / (3 * frames * BINS**2)) + np.float32(1e-16)
    return first, second


@kernel
def _sidebands(spectra: ComplexArray, power: FloatArray, carrier: float) -> FloatArray:
    """Correlate ``upper · lower`` with the carrier's square. Under AM their phases are equal."""
    half, centre, twice = BINS // 2, round(carrier) % BINS, round(2 * carrier)
    first = twice - twice // 2  # the bin of the upper side's first offset; the lower side's is twice // 2
    total = np.zeros(half, np.float32)
    upper, lower = np.empty(BINS, np.float32), np.empty(BINS, np.float32)
    for spectrum in spectra:
        _outward(spectrum, first % BINS, twice // 2 % BINS, upper.view(np.uint64), lower.view(np.uint64))
        line = np.conj(spectrum[centre])
        turn = np.complex64(line * line * ((1 - 2 * (twice % 2)) / (line.real**2 + line.imag**2 + 1e-20)))
        for k in range(half):
            a, b, c, d = upper[2 * k], upper[2 * k + 1], lower[2 * k], lower[2 * k + 1]
            total[k] += (a * c - b * d) * turn.real - (a * d + b * c) * turn.imag
    for k in range(half):
        pair = np.sqrt(power[(first + k) % BINS] * power[(twice // 2 - k) % BINS])
        total[k] *= np.float32(8 / (3 * len(spectra) * BINS**2)) / pair
    return total


@kernel
def _outward(spectrum: ComplexArray, above: int, below: int, upper: AnyArray, lower: AnyArray) -> None:
    """Copy the bins from ``above`` upward and from ``below`` downward, wrapping around, as whole words."""
    words = spectrum.view(np.uint64)
    rising, falling = min(len(upper), BINS - above), min(len(lower), below + 1)
    for k in range(rising):
        upper[k] = words[np.uint64(above + k)]
    for k in range(len(upper) - rising):
        upper[np.uint64(rising + k)] = words[k]
    for k in range(falling):
        lower[k] = words[np.uint64(below - k)]
    for k in range(len(lower) - falling):
        lower[np.uint64(falling + k)] = words[np.uint64(BINS - 1 - k)]


@kernel
def _focus(power: FloatArray, floor: FloatArray, lines: FloatArray) -> int:
    """The middle of the sub-band that holds most power over its surroundings, or the line that rules it."""
    width = BINS // NARROW_STEP
    excess = power - np.float32(0.7) * np.minimum(floor, np.minimum(rolled(floor, 96), rolled(floor, -96)))
    total = float(excess[-width:].sum())
    best, end = total, 0
    for k in range(BINS):
        total += excess[k] - excess[k - width]
        if total > best:
            best, end = total, k + 1
    if len(lines) and lines[0, POWER] > 0.15 * best:
        return round(lines[0, FREQUENCY] * BINS) % BINS  # type: ignore[no-any-return]
    moment = weight = 1e-30
    for k in range(width):
        weight += max(excess[end - width + k], 0)
        moment += max(excess[end - width + k], 0) * k
    return (end - width + round(moment / weight)) % BINS


@kernel
def _sub_band(i: FloatArray, q: FloatArray, focus: int) -> ComplexArray:
    """Filter around a bin and decimate. That bin lands at ``focus · NARROW_STEP`` of the zoomed spectrum."""
    taps_i, taps_q = np.empty(_TAPS, np.float32), np.empty(_TAPS, np.float32)
    for k in range(_TAPS):
        tap = _LOW_PASS[k] * _TURNS[focus * k % BINS]
        taps_i[k], taps_q[k] = tap.real, tap.imag
    z = np.empty((len(i) - _TAPS) // NARROW_STEP + 1, np.complex64)
    for m in range(len(z)):
        re = im = np.float32(0)
        for k in range(_TAPS):
            t = m * NARROW_STEP + k
            re += i[t] * taps_i[k] - q[t] * taps_q[k]
            im += i[t] * taps_q[k] + q[t] * taps_i[k]
        z[m] = complex(re, im)
    return z


@kernel
def squared(spectra: ComplexArray) -> FloatArray:
    values = spectra.reshape(-1).view(np.float32)
    power = np.empty(spectra.size, np.float32)
    for k in range(len(power)):
        power[k] = values[2 * k] ** 2 + values[2 * k + 1] ** 2
    return power.reshape(spectra.shape)
