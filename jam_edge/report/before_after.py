"""Drawings that set a record beside its cleaned self."""

from collections.abc import Mapping

import numpy as np
from matplotlib import style
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from ..samples import FloatArray
from .look import BLUE, STYLE, WIDTH, as_picture
from .parts import Picture
from .wording import prefix

_COLOURS = ("#d9822b", BLUE)  # the last series is blue


def cn0_bars(series: Mapping[str, Mapping[int, float]]) -> Picture:
    """Bars of C/N0 by PRN, for one or two named series."""
    prns = sorted({prn for levels in series.values() for prn in levels})
    values = [level for levels in series.values() for level in levels.values()]
    width = 0.8 / len(series)
    with style.context(STYLE):
        figure = Figure((WIDTH, 2.6), layout="tight")
        axes = figure.subplots()
        for i, (name, levels) in enumerate(series.items()):
            places = [prns.index(prn) + (i + 0.5) * width - 0.4 for prn in levels]
            bars = axes.bar(places, list(levels.values()), width, color=_COLOURS[i - len(series)], label=name)
            axes.bar_label(bars, fmt="%.0f", fontsize=8)
        axes.set_xticks(range(len(prns)), [str(prn) for prn in prns])
        limits = min([30.0, *values]) - 2, max([48.0, *values]) + 4
        axes.set(xlim=(-0.6, max(len(prns), 6) - 0.4), ylim=limits, xlabel="PRN", ylabel="C/N0 (dB-Hz)")
        axes.grid(axis="y")
        if not prns:
            axes.text(0.5, 0.5, "No satellites", ha="center", transform=axes.transAxes)
        elif len(series) > 1:
            swatches = [
                Patch(color=colour, label=name) for name, colour in zip(series, _COLOURS, strict=True)
            ]
            axes.legend(handles=swatches, frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
        return as_picture(figure, "The C/N0 of each satellite")


def spectra(frequencies: FloatArray, before_db: FloatArray, after_db: FloatArray) -> Picture:
    """Two spectra in dBFS/Hz, on one pair of axes."""
    hertz, letter = prefix(np.abs(frequencies).max())
    with style.context(STYLE):
        figure = Figure((WIDTH, 2.9), layout="tight")
        axes = figure.subplots()
        for name, levels, colour in zip(("Before", "After"), (before_db, after_db), _COLOURS, strict=True):
            axes.plot(frequencies / hertz, levels, color=colour, linewidth=0.9, label=name)
        axes.margins(x=0)
        axes.set(xlabel=f"Frequency ({letter}Hz)", ylabel="dBFS/Hz")
        axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
        axes.grid()
        return as_picture(figure, "The spectrum before and after")
