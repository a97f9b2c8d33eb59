"""Drawing. Every function takes finished numbers, and returns a picture."""

from collections.abc import Mapping, Sequence
from io import BytesIO
from typing import Any

import numpy as np
from matplotlib import style
from matplotlib.figure import Figure

from ..samples import FloatArray
from .parts import Picture
from .wording import prefix

_BLUE, _MUTED = "#1f6fb2", "#5a6778"
_WIDTH = 11.0  # inches
_STYLE: list[Any] = [
    "default",
    {
        "font.size": 9,
        "text.parse_math": False,  # labels may be users' text
        "figure.dpi": 130,
        "axes.edgecolor": "#c3cbd7",
        "axes.labelcolor": _MUTED,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "grid.color": "#e9edf3",
        "xtick.color": _MUTED,
        "ytick.color": _MUTED,
    },
]


def spectrum_and_waterfall(
    frequencies: FloatArray,
    spectrum_db: FloatArray,
    columns: FloatArray,
    waterfall_db: FloatArray,
    duration: float,
) -> Picture:
    """A spectrum beside ``waterfall_db[time, column]``, which lasts ``duration``. Columns are in Hz."""
    hertz, hertz_prefix = prefix(np.abs(frequencies).max())
    seconds, seconds_prefix = prefix(duration)
    band = frequencies[0] / hertz, frequencies[-1] / hertz
    half = (columns[1] - columns[0]) / 2
    floor = float(np.percentile(waterfall_db, 30))
    with style.context(_STYLE):
        figure = Figure((_WIDTH, 2.9))
        left, right, scale = (
            figure.add_axes((x, 0.16, width, 0.8)) for x, width in ((0.06, 0.39), (0.52, 0.39), (0.92, 0.01))
        )
        left.plot(frequencies / hertz, spectrum_db, color=_BLUE, linewidth=0.9)
        low, high = left.get_ylim()
        low, high = min(low, spectrum_db.min() - 3), max(high, low + 25)
        left.fill_between(frequencies / hertz, spectrum_db, low, color=_BLUE, alpha=0.1, linewidth=0)
        left.set(xlim=band, ylim=(low, high), xlabel=f"Frequency ({hertz_prefix}Hz)", ylabel="dBFS/Hz")
        left.grid()
        image = right.imshow(
            waterfall_db,
            cmap="magma",
            aspect="auto",
            interpolation="bilinear",
            extent=((columns[0] - half) / hertz, (columns[-1] + half) / hertz, duration / seconds, 0),
            vmin=floor,
            vmax=max(float(waterfall_db.max()), floor + 25),
        )
        right.set(xlabel=f"Frequency ({hertz_prefix}Hz)", ylabel=f"Time ({seconds_prefix}s)")
        figure.colorbar(image, scale, label="dBFS/Hz")
        return _picture(figure, "The spectrum, and a waterfall of the same samples")


def timeline(spans: Mapping[str, Sequence[tuple[float, float]]], duration: float) -> Picture:
    """A row for each label, with a bar for each ``(start, duration)``."""
    seconds, seconds_prefix = prefix(min(duration, 1))
    with style.context(_STYLE):
        figure = Figure((_WIDTH, 0.7 + 0.35 * len(spans)), layout="tight")
        axes = figure.subplots()
        for row, bars in enumerate(spans.values()):
            scaled = [(start / seconds, length / seconds) for start, length in bars]
            axes.broken_barh(scaled, (row - 0.3, 0.6), color=_BLUE, linewidth=0.8)
        axes.set_yticks(range(len(spans)), list(spans))
        axes.set(
            xlim=(0, duration / seconds), ylim=(len(spans) - 0.5, -0.5), xlabel=f"Time ({seconds_prefix}s)"
        )
        axes.grid(axis="x")
        return _picture(figure, "When each kind of interference was present")


def _picture(figure: Figure, description: str) -> Picture:
    png = BytesIO()
    figure.savefig(png, format="png", metadata={"Software": None})
    return Picture(png.getvalue(), description)
