"""A card that shows some samples and the verdict on them."""

import math

import numpy as np

from ..dsp.spectrum import psd, spectrogram
from ..recognition.verdict import Verdict
from ..recordings.recording import Recording
from ..samples import AnyArray, FloatArray
from .parts import Badge, Card, Picture
from .plots import spectrum_and_waterfall
from .wording import measurements

_PERIODS = 6  # of a sweep or pulse train, in a waterfall


def verdict_card(title: str, badge: Badge, excerpt: Recording, verdict: Verdict) -> Card:
    """The spectrum and waterfall of the first channel of a short recording, under its measurements."""
    picture = excerpt_picture(excerpt, verdict.sweep_period or verdict.pulse_period)
    return Card(title, picture, measurements(verdict), badge)


def excerpt_picture(excerpt: Recording, period: float | None = None) -> Picture:
    """The spectrum and waterfall of the first channel of a short recording."""
    rate = excerpt.sample_rate
    raw = excerpt.section(0, excerpt.samples, channel=0)
    frequencies, density = psd(raw, rate, bins=min(1024, len(raw) // 8), overlap=0.5)

    # A fast sweep blurs into a band unless the waterfall zooms in on a few periods.
    shown = min(max(round(_PERIODS * period * rate), 512), len(raw)) if period else len(raw)
    bins = 2 ** round(math.log2(math.sqrt(shown)) - 0.25)
    columns, waterfall = _waterfall(raw[:shown], rate, bins)
    if not excerpt.is_complex:
        waterfall, density = waterfall[:, columns >= 0], density[frequencies >= 0]
        columns, frequencies = columns[columns >= 0], frequencies[frequencies >= 0]
    return spectrum_and_waterfall(frequencies, decibels(density), columns, decibels(waterfall), shown / rate)


def _waterfall(raw: AnyArray, rate: float, bins: int) -> tuple[FloatArray, FloatArray]:
    """Frequencies, and a spectrogram whose frames overlap so that sweeps show as lines."""
    shifts = range(0, bins, bins // 4)
    layers = [spectrogram(raw[shift : len(raw) - shifts[-1] + shift], rate, bins) for shift in shifts]
    return layers[0][1], np.stack([density for _, _, density in layers], axis=1).reshape(-1, bins)


def decibels(density: FloatArray) -> FloatArray:
    """Down to 120 dB under the peak, so that silence can be drawn."""
    return np.asarray(10 * np.log10(np.maximum(density, 1e-12 * density.max() or 1e-30)))
