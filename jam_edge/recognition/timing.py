"""How an interferer repeats: its period, duty cycle and sweep rate, in samples."""

import numpy as np

from ..dsp.fft import plan
from ..dsp.jit import kernel
from ..samples import ComplexArray, FloatArray
from .analysis import NARROW_LAGS, NARROW_STEP, WIDE_LAGS, WIDE_STEP, Analysis, squared
from .blocks import BLOCK

_LENGTH = 2048  # of the transforms made here
_CELLS = 64  # per period


def pulse_period(a: Analysis, width: float) -> float | None:
    """The envelope's period, if the block holds more than one."""
    envelopes = a.narrow[:1] if width < 1 / NARROW_STEP else a.wide[:1]
    frequency = _fundamental(envelopes, BLOCK / len(a.i))[0] / BLOCK
    return _refined(a, frequency, 0)


def sweep_period(a: Analysis, width: float) -> float | None:
    """The period of a sweep that occupies ``width``, if the block holds more than one."""
    # At these lags the product turns about once in a sweep, so its lines are the first harmonics.
    spectra = a.wide[: max(sum(lag * width <= 1.5 for lag in WIDE_LAGS), 2)]
    if width < 0.5 / NARROW_STEP:
        spectra = a.narrow[: sum(lag * NARROW_STEP * width <= 1.5 for lag in NARROW_LAGS)]
    frequency = _fundamental(spectra, BLOCK / len(a.i))[0] / BLOCK
    if width > 0.3:  # decimation aliases the very fastest sweeps
        fast, significance = _fundamental(_product_spectra(a, (0, 1), 1), max(_LENGTH / len(a.i), 1))
        if significance > 30 and fast / _LENGTH > 0.3 / WIDE_STEP:
            return _LENGTH / fast
    return _refined(a, frequency, max(round(1 / width), 1))


def sweep_rate(a: Analysis, width: float, crossing: float) -> float:
    """Cycles per sample², for a sweep that takes about ``crossing`` samples to cross ``width``."""
    lag = max(round(min(crossing / 4, 12 / width)), 1)
    step = max(int(crossing / (8 * lag * width)), 1)
    spectrum = _product_spectra(a, (lag,), step)[0]
    return _centroid(spectrum, 1.5 * _LENGTH * step / crossing) / (_LENGTH * step * lag)


def gating(a: Analysis, period: float | None) -> tuple[float, float]:
    """Return the duty cycle, and the power between pulses as a share of the block's."""
    cycle = len(a.i) if period is None or len(a.i) / period < 8 else period
    cells = _CELLS if cycle == period else int(min(_CELLS * 2 * cycle / (period or cycle), 256, cycle / 32))
    return _two_levels(a.wide_envelope, cycle / WIDE_STEP, cells, (period or cycle) / WIDE_STEP)


def _product_spectra(a: Analysis, lags: tuple[int, ...], step: int) -> FloatArray:
    fft = plan(len(lags), _LENGTH)
    for row, lag in zip(fft.rows, lags, strict=True):
        _lag_product(a.i, a.q, lag, step, row)
    return squared(fft.run())


def _refined(a: Analysis, frequency: float, lag: int) -> float | None:
    """A line places a period well only if there are many. For few, match the signal with itself."""
    cycles = frequency * len(a.i)
    if cycles >= 24:
        return 1 / frequency
    step = max(int(len(a.i) / max(cycles, 1.5) / _CELLS), 1)
    product = np.empty(_LENGTH, np.complex64)
    count = _lag_product(a.i, a.q, lag, step, product)
    longest = min(len(a.i) / max(cycles - 0.6, 1) / step, 0.8 * count)
    shift = _best_shift(product[:count], int(len(a.i) / (max(cycles, 1) + 0.7) / step) - 1, int(longest) + 2)
    return shift * step if shift else 1 / frequency if cycles > 2.5 else None


@kernel
def _lag_product(i: FloatArray, q: FloatArray, lag: int, step: int, product: ComplexArray) -> int:
    """Fill in sums of ``step`` products, less their mean, then zeros. Return how many there are."""
    count = min((len(i) - lag) // step, len(product))
    late_i, late_q = i[lag:], q[lag:]
    for m in range(count):
        re = im = np.float32(0)
        for k in range(step):
            t = np.uint64(m * step + k)
            re += late_i[t] * i[t] + late_q[t] * q[t]
            im += late_q[t] * i[t] - late_i[t] * q[t]
        product[m] = complex(re, im)
    product[:count] -= product[:count].mean()
    product[count:] = 0
    return count


@kernel
def _folded(spectrum: FloatArray) -> FloatArray:
    """Power against the magnitude of frequency."""
    folded = np.zeros(len(spectrum) // 2, np.float32)
    for k in range(1, len(folded)):
        folded[k] = spectrum[k] + spectrum[len(spectrum) - k]
    return folded


@kernel
def _fundamental(spectra: FloatArray, resolution: float) -> tuple[float, float]:
    """Return the bin of the strongest line's fundamental, and that line's height over the noise."""
    total = np.zeros(spectra.shape[1] // 2, np.float32)
    for spectrum in spectra:
        folded = _folded(spectrum)
        level = folded * np.float32(1 / (np.median(folded[1::16]) + 1e-3 * folded.max() + 1e-20))
        total = np.maximum(total, level)
    peak = np.argmax(total[1:-1]) + 1
    # Without a window, a line's amplitude is shared between two bins in proportion to its nearness.
    below, top, above = np.sqrt(total[peak - 1 : peak + 2])
    offset = above / (top + above) if above > below else -below / (top + below + 1e-20)
    line = peak + (offset if resolution < 1.3 else 0.5 * (above - below) / (2 * top - above - below + 1e-20))
    for order in range(min(int(line / (1.5 * resolution)), 16), 1, -1):
        step = line / order
        beyond = max(_height(total, line + step, resolution), _height(total, line + 2 * step, resolution))
        if _height(total, step, resolution) > max(8, 0.06 * total[peak]) and beyond > 0.01 * total[peak]:
            return step, total[peak]
    return line, total[peak]


@kernel
def _height(spectrum: FloatArray, position: float, resolution: float) -> float:
    """The height of a line at ``position``, or 0 on the mere slope of another."""
    k, reach = int(position), round(resolution)
    if k < reach or k + 1 + reach >= len(spectrum):
        return 0.0
    height = max(spectrum[k], spectrum[k + 1])
    return float(height) if height > max(spectrum[k - reach], spectrum[k + 1 + reach]) else 0.0


@kernel
def _best_shift(series: ComplexArray, first: int, last: int) -> float:
    """The shift that best maps a series onto itself, or 0 if none stands out inside the range."""
    values = series.view(np.float32)
    errors = np.empty(max(last - first, 3))
    for k in range(len(errors)):
        late, error = values[2 * (first + k) :], np.float32(0)
        for m in range(len(late)):
            error += (late[m] - values[m]) ** 2
        errors[k] = error / max(len(late), 1)
    k = int(np.argmin(errors))
    if k == 0 or k == len(errors) - 1 or errors[k] > 1.5 * np.mean(values**2):
        return 0.0
    below, least, above = errors[k - 1 : k + 2]
    return float(first + k + 0.5 * (below - above) / (below + above - 2 * least + 1e-20))


@kernel
def _centroid(spectrum: FloatArray, reach: float) -> float:
    """The middle, in bins from DC, of the strongest cluster of lines."""
    folded = _folded(spectrum)
    peak = int(np.argmax(folded))
    start, stop = max(peak - int(reach) - 1, 0), min(peak + int(reach) + 2, len(folded))
    weights = np.maximum(folded[start:stop] - 0.04 * folded[peak], 0)
    return float((weights * np.arange(start, stop)).sum() / (weights.sum() + 1e-20))


@kernel
def _two_levels(envelope: FloatArray, cycle: float, cells: int, period: float) -> tuple[float, float]:
    """Average the envelope over each ``cycle``, and split that profile into on and off."""
    cells = max(min(cells, int(2 * cycle)), 2)
    sums, counts = np.zeros(cells), np.zeros(cells)
    position, advance = 0.0, cells / cycle
    for value in envelope[: max(round(int(len(envelope) / period + 0.02) * period), cells)]:
        sums[np.uint32(position)] += value
        counts[np.uint32(position)] += 1
        position += advance
        while position >= cells:
            position -= cells
    profile = sums[counts > 0] / counts[counts > 0]
    low, high = profile.min(), profile.max()
    if high <= low:
        return 1.0, low
    for _ in range(4):
        split = low + (high - low) * min(0.15 + low / high, 0.5)  # strong noise pulses are speckled
        low, high = np.median(profile[profile <= split]), profile[profile > split].mean()
    on = profile[profile > split]
    return float(
        len(on) / len(profile) * min(high / np.median(on), 1.0)
    ), low  # cells on an edge count in part
