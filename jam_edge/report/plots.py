"""Drawing. Every function takes finished numbers, and returns a picture."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib import style
from matplotlib.figure import Figure

from ..samples import FloatArray
from .look import BLUE, STYLE, WIDTH, as_picture
from .parts import Picture
from .wording import prefix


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
    with style.context(STYLE):
        figure = Figure((WIDTH, 2.9))
        left, right, scale = (
            figure.add_axes((x, 0.16, width, 0.8)) for x, width in ((0.06, 0.39), (0.52, 0.39), (0.92, 0.01))
        )
        left.plot(frequencies / hertz, spectrum_db, color=BLUE, linewidth=0.9)
        low, high = left.get_ylim()
        low, high = min(low, spectrum_db.min() - 3), max(high, low + 25)
        left.fill_between(frequencies / hertz, spectrum_db, low, color=BLUE, alpha=0.1, linewidth=0)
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
        return as_picture(figure, "The spectrum, and a waterfall of the same samples")


def timeline(spans: Mapping[str, Sequence[tuple[float, float]]], duration: float) -> Picture:
    """A row for each label, with a bar for each ``(start, duration)``."""
    seconds, seconds_prefix = prefix(min(duration, 1))
    with style.context(STYLE):
        figure = Figure((WIDTH, 0.7 + 0.35 * len(spans)), layout="tight")
        axes = figure.subplots()
        for row, bars in enumerate(spans.values()):
            scaled = [(start / seconds, length / seconds) for start, length in bars]
            axes.broken_barh(scaled, (row - 0.3, 0.6), color=BLUE, linewidth=0.8)
        axes.set_yticks(range(len(spans)), list(spans))
        axes.set(
            xlim=(0, duration / seconds), ylim=(len(spans) - 0.5, -0.5), xlabel=f"Time ({seconds_prefix}s)"
        )
        axes.grid(axis="x")
        return as_picture(figure, "When each kind of interference was present")
