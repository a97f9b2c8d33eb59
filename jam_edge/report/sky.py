"""The sky as the array sees it: north up, the zenith in the middle and the horizon at the rim."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib import patheffects, style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..array.geometry import Array
from ..samples import ComplexArray
from .look import STYLE, WIDTH, as_picture
from .parts import Picture

_RANGE_DB = 50
_MARKS = {"Jammer": ("X", "#ff4d4d"), "Alias": ("x", "#ff9d9d"), "Look": ("P", "white")}

Marks = Mapping[str, Sequence[tuple[float, float, str]]]  # for each kind: azimuth, elevation and a caption


def sky_map(array: Array, weights: ComplexArray, marks: Marks) -> Picture:
    """The gain of ``weights`` over the sky. Marks are of the kinds Jammer, Alias and Look."""
    azimuth, elevation = np.meshgrid(np.linspace(0, 360, 361), np.linspace(0, 90, 91))
    gain = array.gain_db(weights, azimuth, elevation)
    top = float(np.ceil(gain.max()))
    with style.context(STYLE):
        figure = Figure((WIDTH, 5.2))
        axes = _dome(figure)
        image = axes.pcolormesh(
            np.radians(azimuth), 90 - elevation, gain, shading="gouraud", vmin=top - _RANGE_DB, vmax=top
        )
        _mark(axes, marks)
        figure.colorbar(image, figure.add_axes((0.77, 0.15, 0.012, 0.7)), label="Gain (dB)", extend="min")
        return as_picture(figure, "The array's gain over the sky, with the jammers marked")


def sky_chart(marks: Marks) -> Picture:
    """The marks alone."""
    with style.context(STYLE):
        figure = Figure((WIDTH, 3.6))
        axes = _dome(figure)
        axes.set_facecolor("#27496d")
        _mark(axes, marks)
        return as_picture(figure, "The sky, with the jammers marked")


def _dome(figure: Figure) -> Axes:
    axes = figure.add_axes((0.25, 0.08, 0.5, 0.84), projection="polar", theta_offset=np.pi / 2)
    axes.set(theta_direction=-1, ylim=(0, 90))
    axes.grid(False)
    return axes


def _mark(axes: Axes, marks: Marks) -> None:
    """Draw the compass, the grid and the marks over whatever is there."""
    outline = [patheffects.withStroke(linewidth=2, foreground="#14202e")]
    axes.set_xticks(np.radians(range(0, 360, 45)), ["N", "45°", "E", "135°", "S", "225°", "W", "315°"])
    axes.set_yticks([30, 60], ["60°", "30°"], color="white", path_effects=outline)
    axes.set_axisbelow(False)
    axes.grid(color="white", alpha=0.35, linewidth=0.5)
    for kind, points in marks.items():
        marker, colour = _MARKS[kind]
        for index, (around, above, caption) in enumerate(points):
            place = np.radians(around), 90 - max(above, 0)
            label = "" if index else kind
            axes.plot(*place, marker, color=colour, mec="#14202e", ms=9, label=label, clip_on=False)
            axes.annotate(
                caption, place, (7, 5), textcoords="offset points", color="white", path_effects=outline
            )
    if any(marks.values()):
        axes.legend(frameon=False, loc="upper right", bbox_to_anchor=(-0.08, 1))
