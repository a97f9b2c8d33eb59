"""Our method's input: what an engineer would measure on a narrowband interferer in white noise.

Nothing here knows a class or its parameters. Most values are detection statistics that saturate, so that
a record at one JNR looks like the same signal at a higher one.
"""

from typing import NamedTuple

import numpy as np
import scipy.fft

from jam_edge.samples import AnyArray, ComplexArray, FloatArray
from jam_edge.signals.formulas import mean_power, phasor

_WIDTHS = np.unique(np.geomspace(1, 256, 25).astype(int))  # of the bands that are tried, in cells
_CELL = 16  # bins


class Descriptors(NamedTuple):
    """Frequencies are in cycles per sample. Detections run from 0, for noise, to 1."""

    frequency: float  # of the carrier, or else of the band's centre
    level: float  # log10 of the interferer's absolute power
    carrier: float  # the strongest line stands out of its surroundings
    second_line: float  # so does another, which is not a sideband
    second_level: float  # its amplitude against the first
    tone_am: float  # a tone modulates the carrier's amplitude
    noise_am: float  # noise does
    am_balance: float  # which of the two comes nearer, even if neither is certain
    am_reach: float  # the carrier is strong enough to show faint modulation
    band: float  # something remains without the carrier
    band_share: float  # its share of the power
    bandwidth: float  # log10 of its width in cells
    bursts: float  # its envelope swells and fades
    repetition: float  # its waveform repeats
    steadiness: float  # its fourth moment: low for a constant envelope, high for pulses


def noise_power(record: ComplexArray) -> float:
    """The white noise's power, from the median of the spectrum."""
    window = np.hanning(len(record)).astype(np.float32)
    return float(np.median(_power(scipy.fft.fft(record * window))) / (np.log(2) * (window @ window)))


def describe(record: ComplexArray) -> FloatArray:
    """Return the ``Descriptors`` of a record as float32."""
    n, noise = len(record), noise_power(record)
    frequency, amplitude, rest = _remove_carrier(record * np.float32(noise**-0.5))
    spectrum = scipy.fft.fft(rest, norm="ortho")  # the carrier was at bin 0, and noise gives 1
    power, line = _power(spectrum), n * amplitude**2

    second = int(power.argmax())
    unpaired = max(power[second] - 2 * power[-second], 0) / _surroundings(power, second)
    tone_am, noise_am = _modulation(spectrum)

    score, centre, width = _strongest_band(power)
    bins = np.arange(centre - width // 2, centre + width // 2) % n
    excess = max(float(power[bins].sum()) - width, 0) * _detection(score, 6)
    comb = _detection(excess / line, 12)  # a sweep's lines are many and weak
    carrier = _detection(line / _surroundings(power, 0), 16) * (1 - comb)
    second_line = carrier * _detection(unpaired, 16)
    band = _detection(score, 6) * (1 - carrier)
    bursts, repetition, moment = _band_in_time(spectrum[bins], excess / width)
    return np.array(
        Descriptors(
            frequency=(frequency + (carrier < 0.5) * centre / n) % 1,
            level=np.log10((line + excess) * noise / n),
            carrier=carrier,
            second_line=second_line,
            second_level=second_line * np.sqrt(power[second] / line),
            tone_am=carrier * (1 - second_line) * _detection(tone_am, 30),
            noise_am=carrier * _detection(max(noise_am, 0), 3),
            am_balance=carrier * np.tanh((noise_am - max(tone_am - 20, 0) / 2) / 3),
            am_reach=carrier * _detection(np.log10(line), 4.5),
            band=band,
            band_share=excess / (excess + line),
            bandwidth=band * np.log10(width / _CELL),
            bursts=band * _detection(bursts, 12),
            repetition=band * _detection(repetition, 14),
            steadiness=band * np.tanh(moment),
        ),
        np.float32,
    )


def _power(values: AnyArray) -> FloatArray:
    return np.asarray(values.real**2 + values.imag**2)


def _detection(statistic: float, threshold: float) -> float:
    """A soft step, which is 0.5 at the threshold."""
    ratio = (max(float(statistic), 0) / threshold) ** 4
    return float(ratio / (1 + ratio))


def _surroundings(power: FloatArray, centre: int) -> float:
    """The mean power near a bin, on its stronger side, and no less than the noise's."""
    offsets = np.arange(3, 60)
    sides = (np.median(power[(centre + sign * offsets) % len(power)]) for sign in (-1, 1))
    return max(1.0, float(max(sides) / np.log(2)))


def _remove_carrier(x: ComplexArray) -> tuple[float, float, ComplexArray]:
    """Return the strongest line's frequency and amplitude, and the rest, turned so that the line is real."""
    n = len(x)
    times = np.arange(n)
    frequency = float(_power(scipy.fft.fft(x, 2 * n)).argmax()) / (2 * n)
    blocks = (x * phasor(-frequency * times)).reshape(64, -1).mean(1)
    offsets = np.linspace(-0.3, 0.3, 601) / n
    fits = phasor(-np.outer(offsets, times[:: n // 64])) @ blocks
    frequency += float(offsets[_power(fits).argmax()])
    x = x * phasor(-frequency * times)
    carrier = x.mean()
    return frequency, float(abs(carrier)), (x - carrier) * (carrier.conj() / abs(carrier))


def _modulation(spectrum: ComplexArray) -> tuple[float, float]:
    """Return the evidence for AM by a tone (χ²) and by low-pass noise (in standard deviations).

    AM is in phase with the carrier, and anything else is as strong in quadrature.
    """
    half = len(spectrum) // 2
    upper, lower = spectrum[1:half], spectrum[:half:-1].conj()
    in_phase, quadrature = _power(upper + lower) / 2, _power(upper - lower) / 2
    tone = 2 * float((in_phase / np.maximum(quadrature / 4, 1)).max())
    ends = _WIDTHS[_WIDTHS >= 4] * _CELL
    excess = np.cumsum(np.minimum(in_phase, 12) - 1)[ends]
    rival = np.maximum(np.cumsum(np.minimum(quadrature, 12) - 1)[ends] - np.sqrt(ends), 0)
    return tone, float(((excess - rival) / np.sqrt(ends)).max())


def _strongest_band(power: FloatArray) -> tuple[float, int, int]:
    """Return the likeliest flat band: its excess in standard deviations, and its centre and width in bins."""
    cells = scipy.fft.fftshift(power).reshape(-1, _CELL).mean(1)
    sums = np.concatenate([[0], np.cumsum(cells, dtype=float)])
    best = 0.0, 0, 1
    for width in _WIDTHS.tolist():
        totals = sums[width:] - sums[:-width]
        start = int(totals.argmax())
        mean = max(totals[start] / width, 1)
        best = max(best, (width * _CELL * (mean - 1 - np.log(mean)), start, width))
    likelihood, start, width = best
    return float(np.sqrt(2 * likelihood)), (2 * start + width) * _CELL // 2 - len(power) // 2, width * _CELL


def _band_in_time(bins: ComplexArray, snr: float) -> tuple[float, float, float]:
    """Return the peaks of a band's envelope spectrum and autocorrelation, and its excess kurtosis."""
    n = len(bins)
    x = scipy.fft.ifft(bins / np.float32(mean_power(bins) ** 0.5), norm="ortho")
    envelope = _power(x)
    bursts = _power(scipy.fft.rfft(envelope, 2 * n))[4 : max(n // 16, 8)].max() / n
    lags = np.arange(max(n // 16, 2), 3 * n // 4)
    correlation = _power(scipy.fft.ifft(_power(scipy.fft.fft(x, 2 * n))))[lags] / (n - lags)
    share = (snr / (1 + snr)) ** 2  # noise dilutes the kurtosis by this much
    kurtosis = (float(np.mean(envelope**2)) - 2) * share / (share**2 + 16 / n)
    return float(bursts), float(correlation.max() / max(np.median(correlation) / np.log(2), 1)), kurtosis
