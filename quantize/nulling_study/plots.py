"""The study's pictures."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from matplotlib import style
from matplotlib.figure import Figure

from jam_edge.report.look import STYLE, WIDTH, as_picture
from jam_edge.report.parts import Picture
from jam_edge.samples import ComplexArray, FloatArray

from .benchmark import METHODS, OURS, Case
from .labels import ARRAY
from .results import Results

_FLOOR_DB = -110
_SKY = np.meshgrid(np.arange(0, 361, 2.5), np.arange(0, 91, 2.5))  # the cases' jammers lie on this grid
_LINES = {
    name: {"color": "black" if name == OURS else f"C{n}", "linestyle": "--" if "int8" in name else "-"}
    for n, name in enumerate(METHODS)
}


@contextmanager
def _panels(count: int, height: float, **shared: Any) -> Iterator[tuple[Figure, Any]]:
    with style.context(STYLE):
        figure = Figure((WIDTH, height), layout="constrained")
        yield figure, figure.subplots(1, count, squeeze=False, **shared)[0]


def _relative_db(weights: ComplexArray, azimuth: Any, elevation: Any) -> FloatArray:
    gain = ARRAY.gain_db(weights, azimuth, elevation) - ARRAY.gain_db(weights, *_SKY).max()
    return np.asarray(np.maximum(gain, _FLOOR_DB))


def cuts(case: Case, weights: Mapping[str, ComplexArray]) -> Picture:
    """The patterns along azimuth and along elevation, through the first jammer."""
    azimuth, elevation = case.jammers[0]
    around, above = np.linspace(0, 180, 1801), np.linspace(0, 90, 901)
    with _panels(2, 3.8, sharey=True) as (figure, (left, right)):
        for name, row in weights.items():
            left.plot(around, _relative_db(row, around, elevation), label=name, lw=1.1, **_LINES[name])
            right.plot(above, _relative_db(row, azimuth, above), lw=1.1, **_LINES[name])
        figure.legend(handles=left.lines, loc="outside lower center", ncols=4, frameon=False)
        for axes, places in ((left, [where[0] for where in case.jammers]), (right, [elevation])):
            axes.vlines(places, _FLOOR_DB, 0, color="grey", alpha=0.2, linewidth=4, zorder=0)
            axes.grid()
        left.set(xlabel=f"Azimuth (°), at {elevation}° elevation", ylabel="Gain below the peak (dB)")
        right.set(xlabel=f"Elevation (°), at {azimuth}° azimuth")
        return as_picture(figure, "Each method's pattern in two cuts, with the jammers marked")


def surfaces(weights: Mapping[str, ComplexArray]) -> Picture:
    """Each pattern as a surface over Table 1's half of the sky."""
    azimuth, elevation = (grid[:, : grid.shape[1] // 2 + 1] for grid in _SKY)
    with _panels(len(weights), 3.6, subplot_kw={"projection": "3d"}) as (figure, panels):
        for axes, (name, row) in zip(panels, weights.items(), strict=True):
            gain = _relative_db(row, azimuth, elevation).clip(-80)
            axes.plot_surface(
                azimuth, elevation, gain, cmap="viridis", vmin=-40, vmax=0, rstride=1, cstride=1
            )
            axes.set(title=name, xlabel="Azimuth (°)", ylabel="Elevation (°)", zlabel="dB", zlim=(-80, 0))
            axes.set(xticks=range(0, 181, 45), yticks=range(0, 91, 30), zticks=range(-80, 1, 20))
            axes.view_init(18, -65)
            axes.set_box_aspect(None, zoom=0.88)
        return as_picture(figure, "Patterns over azimuth and elevation")


def distributions(results: Results, conditions: Sequence[object]) -> Picture:
    """The share of scenes within each SINR loss: a panel for each condition, and a line for each method."""
    with _panels(len(conditions), 3.3, sharey=True) as (figure, panels):
        for axes, condition in zip(panels, conditions, strict=True):
            for name in METHODS:
                loss = np.sort(results.values(condition, name, "loss"))
                axes.plot(loss, np.linspace(0, 100, len(loss)), label=name, lw=1.2, **_LINES[name])
            axes.set_xscale("symlog", linthresh=0.01, linscale=0.4)
            axes.set_xticks([0, 0.01, 0.1, 1, 10, 50], ["0", "0.01", "0.1", "1", "10", "50"])
            axes.set(title=str(condition), xlabel="SINR loss (dB)", xlim=(-0.002, 60), ylim=(0, 101))
            axes.grid()
        panels[0].set_ylabel("Scenes (%)")
        figure.legend(handles=panels[0].lines, loc="outside lower center", ncols=4, frameon=False)
        return as_picture(figure, "The distribution of each method's SINR loss")


def search_progress(results: Results) -> Picture:
    """Every trial's error, round by round."""
    table, *swarm = (trial.error for trial in results.trials)
    errors = np.reshape(swarm, (-1, results.plan.particles))
    rounds = np.arange(1, len(errors) + 1)
    with _panels(1, 2.6) as (figure, (axes,)):
        axes.plot(rounds.repeat(errors.shape[1]), swarm, "o", fillstyle="none", label="A particle")
        axes.plot(rounds, np.minimum.accumulate(errors.min(axis=1)), color="black", label="The best so far")
        axes.axhline(table, color="C1", linestyle="--", label="Table 2")
        axes.set(xlabel="Round", ylabel="Cross-validated MSE", ylim=(0, min(max(*swarm, table) * 1.1, 0.3)))
        axes.xaxis.get_major_locator().set_params(integer=True, min_n_ticks=1)
        axes.grid()
        figure.legend(loc="outside right center", frameon=False)
        return as_picture(figure, "The hyperparameter search")
