"""What a verdict says besides its label."""

import math
from dataclasses import dataclass, field

import numpy as np

from ..dsp.jit import kernel
from ..samples import FloatArray
from . import timing
from .analysis import BINS, NARROW_STEP, ZOOM, Analysis
from .band import noise_band, swept_band
from .blocks import BLOCK, clipped_share
from .features import zoom_peak
from .lines import FREQUENCY, POWER, hann_offset
from .verdict import Line, Verdict

_DC_REACH = 2 / BINS
_MAX_SPURS = 16

Tone = tuple[float, float]  # cycles per sample, and the share of the block's power


@dataclass
class _Measured:
    """In cycles per sample, samples, and shares of the block's power."""

    signal: float | None = None
    noise: float = 1.0
    centre: float | None = None
    width: float | None = None
    tones: list[Tone] = field(default_factory=list)
    sweep_period: float | None = None
    sweep_rate: float | None = None
    pulse_period: float | None = None
    duty_cycle: float | None = None


def near_dc(frequency: float) -> bool:
    """Whether a line is too close to DC to be told from its drift by level alone."""
    return not _DC_REACH < frequency % 1 < 1 - _DC_REACH


def outweighs_noise(a: Analysis) -> bool:
    """Whether the strongest line has over half the noise's power, which no drift of DC has."""
    return bool(len(a.lines) and a.lines[0, POWER] > _floor_power(a) / 2)


def strongest_line_db(a: Analysis) -> float:
    """The JNR of the strongest line away from DC."""
    for frequency, power, _ in a.lines[:8].tolist():
        if not near_dc(frequency) and _stands_out(a.power, round(frequency * BINS)):
            return _db(power / _floor_power(a))
    return -math.inf


@kernel
def _stands_out(power: FloatArray, centre: int) -> bool:
    """Whether a bin is well above most of its neighbours. The floor misses a sharp crest of noise."""
    rivals = 0
    for offset in range(3, 7):
        for side in (-offset, offset):
            rivals += 2.5 * power[(centre + side) % BINS] > power[centre % BINS]
    return rivals < 3


def measure(a: Analysis, label: str, confidence: float, sample_rate: float) -> Verdict:
    """Return the verdict for a block of that label, in Hz and seconds."""
    m = _MEASURES.get(label, _noise)(a)
    rate = sample_rate / 2 if a.real else sample_rate

    def hertz(frequency: float) -> float:
        return rate * float(frequency % 1 if a.real else (frequency + 0.5) % 1 - 0.5)

    def lines(tones: list[Tone]) -> tuple[Line, ...]:
        return tuple(Line(hertz(frequency), _db(power / m.noise)) for frequency, power in tones)

    return Verdict(
        label,
        confidence,
        jnr_db=None if m.signal is None else _db(m.signal / m.noise),
        frequency=None if m.centre is None else hertz(m.centre),
        bandwidth=None if m.width is None else m.width * rate,
        tones=lines(m.tones),
        sweep_period=m.sweep_period and m.sweep_period / rate,
        sweep_rate=m.sweep_rate and m.sweep_rate * rate**2,
        pulse_period=m.pulse_period and m.pulse_period / rate,
        duty_cycle=m.duty_cycle,
        spurs=lines(_spurs(a, m, label)),
        clipping=clipped_share(a.crest),
    )


def _db(ratio: float) -> float:
    return 10 * math.log10(min(max(ratio, 1e-10), 1e15))


def _distance(first: float, second: float) -> float:
    return abs((first - second + 0.5) % 1 - 0.5)


def _floor_power(a: Analysis) -> float:
    return _total(a.floor)


@kernel
def _total(power: FloatArray) -> float:
    return float(power.sum())


def _spurs(a: Analysis, m: _Measured, label: str) -> list[Tone]:
    """Lines that are neither the interferer nor DC."""
    if label in ("cw", "am", "multitone"):
        taken = [(frequency, _DC_REACH) for frequency, _ in m.tones]
    else:
        taken = [] if m.centre is None or m.width is None else [(m.centre, 0.6 * m.width + _DC_REACH)]
    taken.append((0, _DC_REACH))
    free = _outside(a.lines, np.array(taken)).tolist() if len(a.lines) else []
    return [(frequency, power) for frequency, power, _ in free[:_MAX_SPURS]]


@kernel
def _outside(lines: FloatArray, bands: FloatArray) -> FloatArray:
    """The lines that lie in none of the bands, each of which is a middle and a reach."""
    free = np.ones(len(lines), np.bool_)
    for k in range(len(lines)):
        for middle, reach in bands:
            free[k] &= abs((lines[k, FREQUENCY] - middle + 0.5) % 1 - 0.5) > reach
    return lines[free]


def _tones(a: Analysis) -> list[Tone]:
    """The lines, strongest first, with the one in focus resolved by the zoomed spectrum."""
    tones, lines = [], a.lines.tolist()
    for frequency, power, is_product in lines:
        if _distance(frequency, a.focus / BINS) < 1 / BINS:
            tones += [
                (f, share * power)
                for f, share in _resolve(a.narrow[ZOOM], a.focus, BLOCK / len(a.i)).tolist()
            ]
        elif not is_product or power > 0.05 * lines[0][POWER]:
            tones.append((frequency, power))
    return sorted(tones, key=lambda tone: -tone[1]) or [(a.focus / BINS, float(a.power[a.focus]))]


@kernel
def _resolve(zoom: FloatArray, focus: int, stretch: float) -> FloatArray:
    """Return the frequency and the share of each tone that the Welch spectrum shows as one line."""
    origin, reach, step = focus * NARROW_STEP, 5 * NARROW_STEP // 2, round(stretch)
    least = max(0.002 * zoom[(origin + zoom_peak(zoom, focus)) % BINS], 16 * np.median(zoom[::16]))
    found = np.zeros((reach + 1, 2))
    count = 0
    for k in range(origin - reach, origin + reach):
        peak = zoom[k % BINS]
        if peak > least and peak > zoom[(k - 1) % BINS] and peak >= zoom[(k + 1) % BINS]:
            below, above = zoom[(k - step) % BINS], zoom[(k + step) % BINS]
            if peak > max(below, above):
                found[count, 0] = (k + step * hann_offset(below, peak, above)) / (BINS * NARROW_STEP)
                found[count, 1] = below + peak + above
                count += 1
    if not count:
        return np.array([[(origin + zoom_peak(zoom, focus)) / (BINS * NARROW_STEP), 1.0]])
    found[:, 1] /= found[:, 1].sum()
    return found[:count]


def _of_tones(a: Analysis, tones: list[Tone]) -> _Measured:
    offsets = [(frequency + (0 if a.real else 0.5)) % 1 for frequency, _ in tones]
    centre = (min(offsets) + max(offsets)) / 2 - (0 if a.real else 0.5)
    return _Measured(
        sum(power for _, power in tones), _floor_power(a), centre, max(offsets) - min(offsets), tones
    )


def _cw(a: Analysis) -> _Measured:
    tones = _tones(a)
    frequency = tones[0][0]
    return _of_tones(
        a, [(frequency, sum(power for f, power in tones if _distance(f, frequency) < _DC_REACH))]
    )


def _multitone(a: Analysis) -> _Measured:
    tones = _tones(a)
    least = max(0.02 * tones[0][1], min(0.02 * _floor_power(a), 0.4 * tones[0][1]))
    return _of_tones(a, [tone for tone in tones if tone[1] > least])


def _am(a: Analysis) -> _Measured:
    carrier, *others = _tones(a)[:12]
    for index, first in enumerate(others):
        for second in others[index + 1 :]:
            tolerance = min(1 / BINS, _distance(first[0], carrier[0]) / 4)
            if _distance(first[0] + second[0], 2 * carrier[0]) < tolerance:
                m = _of_tones(a, [carrier, first, second])
                m.centre, m.width = (
                    carrier[0],
                    _distance(first[0], carrier[0]) + _distance(second[0], carrier[0]),
                )
                return m
    m = _of_tones(a, [carrier])
    m.width = None  # the sidebands show only in the envelope
    return m


def _noise(a: Analysis) -> _Measured:
    centre, width, share = noise_band(a, a.power)
    if share == 1:  # it fills the band, and leaves no noise to compare it with
        return _Measured(centre=centre, width=width)
    return _Measured(share, max(1 - share, 1e-9), centre, width)


def _noise_am(a: Analysis) -> _Measured:
    carrier = _cw(a)
    pedestal = _without_line(a.power, a.focus)
    _, width, share = noise_band(a, pedestal)
    noise = max((1 - share) * _total(pedestal), 1e-9)
    return _Measured(_total(a.power) - noise, noise, carrier.centre, width, carrier.tones)


@kernel
def _without_line(power: FloatArray, centre: int) -> FloatArray:
    """The spectrum with the five bins of a line replaced by the mean of their neighbours."""
    around, flattened = 0.0, power.copy()
    for offset in range(3, 6):
        around += (power[centre - offset] + power[(centre + offset) % BINS]) / 6
    for offset in range(-2, 3):
        flattened[(centre + offset) % BINS] = around
    return flattened


def _pulsed_noise(a: Analysis) -> _Measured:
    m = _noise(a)
    assert m.width is not None
    m.pulse_period = timing.pulse_period(a, m.width)
    m.duty_cycle, quiet = timing.gating(a, m.pulse_period)
    if m.width > 0.3 or quiet < m.noise / 2:  # too wide, or too strong, to see the noise beside it
        m.signal, m.noise = 1 - quiet, max(quiet, 1e-9)
    return m


def _chirp(a: Analysis) -> _Measured:
    steady, pulsed, repeating = _envelope_shares(a.wide)
    strong = repeating > 0.4 or steady > 0.7
    centre, width, share = swept_band(a, 1 - steady) if strong else noise_band(a, a.power)
    if not strong and not 0.6 * repeating < share < 0.7:  # that was one line of its comb, or the passband
        window = np.full(49, 1 / 49, np.float32)
        smooth = np.asarray(np.convolve(np.pad(a.power, 24, "wrap"), window, "valid"), np.float32)
        centre, width, _ = noise_band(a._replace(focus=int(smooth.argmax())), smooth)
        share = repeating
    share = max(share, steady) if steady > 0.95 else share  # the flyback's splatter is not noise
    m = _Measured(share, max(1 - share, 1e-9), centre, width)
    assert m.width is not None
    m.sweep_period = timing.sweep_period(a, m.width)
    crossing = m.sweep_period or len(a.i)
    if m.width > 0.3:
        share = steady if strong else repeating
        if pulsed > 0.4 * repeating:  # the sweep leaves the band
            m.duty_cycle, quiet = timing.gating(a, m.sweep_period)
            crossing *= m.duty_cycle
            share = max(1 - quiet, steady if repeating > 0.7 else 0)
        m.signal, m.noise = share, max(1 - share, 1e-9)
    m.sweep_rate = timing.sweep_rate(a, m.width, max(crossing, 4))
    return m


@kernel
def _envelope_shares(wide: FloatArray) -> tuple[float, float, float]:
    """Three readings of a sweep's share ``J`` of the power.

    Noise alone spreads the envelope's spectrum, to a level of ``1 - J²``. The lines of the envelope, and
    those of the best lag product, hold a power of about ``J²``.
    """
    lines = np.zeros(len(wide))
    steady = 0.0
    for row in range(len(wide)):
        level = np.median(wide[row, 1::41]) / np.log(2)
        threshold, total = np.float32(10 * level), np.float32(0)
        for value in wide[row]:
            total += value if value > threshold else np.float32(0)
        lines[row] = np.sqrt(total / BLOCK)
        if row == 0:
            steady = np.sqrt(max(1 - level, 0))
    return steady, lines[0], min(lines.max(), 1.0)


_MEASURES = {
    "clean": lambda a: _Measured(noise=_floor_power(a)),
    "cw": _cw,
    "am": _am,
    "noise_am": _noise_am,
    "multitone": _multitone,
    "chirp": _chirp,
    "pulsed_noise": _pulsed_noise,
}
