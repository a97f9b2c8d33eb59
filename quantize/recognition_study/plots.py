"""The study's pictures."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from matplotlib import style
from matplotlib.figure import Figure

from jam_edge.report.look import STYLE, WIDTH, as_picture
from jam_edge.report.parts import Picture

from .benchmark import CLASSES, JNRS_DB, labels
from .results import METHODS, OURS, Method, Results


@contextmanager
def _panels(count: int, height: float, **shared: Any) -> Iterator[tuple[Figure, Any]]:
    with style.context(STYLE):
        figure = Figure((WIDTH, height), layout="constrained")
        yield figure, figure.subplots(1, count, squeeze=False, **shared)[0]


def accuracy_against_jnr(results: Results) -> Picture:
    """A panel for each K, and a line for each method."""
    with _panels(len(results.plan.shots), 3.4, sharey=True) as (figure, panels):
        for axes, shots in zip(panels, results.plan.shots, strict=True):
            for method in METHODS:
                axes.plot(
                    JNRS_DB,
                    results.accuracy_by_jnr(method, shots),
                    "--" if method.input == "FFT" else "-",
                    label=str(method),
                    **({"color": "black", "linewidth": 2} if method == OURS else {"linewidth": 1.1}),
                )
            axes.set(title=f"K = {shots}", xlabel="JNR (dB)", ylim=(0, 102))
            axes.grid()
        panels[0].set_ylabel("Accuracy (%)")
        figure.legend(handles=panels[0].lines, loc="outside lower center", ncols=4, frameon=False)
        return as_picture(figure, "Each method's accuracy against JNR")


def confusions(results: Results, methods: Sequence[Method]) -> Picture:
    """A matrix for each method, in percent of the true class."""
    with _panels(len(methods), 3.2, sharey=True) as (figure, panels):
        for axes, method in zip(panels, methods, strict=True):
            matrix = results.confusion(method, results.plan.pictured_shots)
            axes.imshow(matrix, cmap="Blues", vmin=0, vmax=100)
            for row, column in np.argwhere(matrix >= 1):
                share = matrix[row, column]
                colour = "white" if share > 55 else "black"
                axes.text(column, row, f"{share:.0f}", ha="center", va="center", color=colour, size=7)
            axes.set_xticks(range(len(CLASSES)), CLASSES, rotation=90)
            axes.set_yticks(range(len(CLASSES)), CLASSES)
            axes.set(title=str(method), xlabel="Predicted")
        panels[0].set_ylabel("True")
        return as_picture(figure, "Confusion matrices")


def real_and_generated(results: Results, methods: Sequence[Method]) -> Picture:
    """The t-SNE of the training spectra, as rings, and of the CGAN's fakes, as crosses."""
    real = labels(results.plan.pictured_shots)
    with _panels(len(methods), 4.2) as (figure, panels):
        for axes, method in zip(panels, methods, strict=True):
            points, fakes = np.split(
                np.array(results.of(method, results.plan.pictured_shots)[0].tsne), [len(real)]
            )
            fake = real.repeat(len(fakes) // len(real))
            for label, name in enumerate(CLASSES):
                axes.plot(*fakes[fake == label].T, "x", color=f"C{label}", markersize=4, alpha=0.6)
                axes.plot(*points[real == label].T, "o", color=f"C{label}", fillstyle="none", label=name)
            axes.set(title=f"{method.input}: real (rings) and generated (crosses)", xticks=[], yticks=[])
        figure.legend(handles=panels[0].lines[1::2], loc="outside right center", frameon=False)
        return as_picture(figure, "t-SNE of real and generated spectra")
