"""The study's tables, and its report."""

from collections.abc import Mapping

import numpy as np

from jam_edge.report.parts import Card, Report, Section, Table

from . import plots
from .benchmark import CLASSES
from .results import METHODS, OURS, Method, Results

_WITH_CGAN = [method for method in METHODS if method.learner == "CGAN + CNN"]


def _table(columns: list[str], rows: list[list[str]]) -> Table:
    return Table(columns, rows, numeric=columns[1:])


def accuracy_table(results: Results) -> Table:
    """Mean accuracy in percent, with the standard deviation where there are several seeds."""

    def cell(method: Method, shots: int) -> str:
        accuracy = results.accuracy(method, shots)
        return f"{accuracy.mean():.1f}" + (f" ± {accuracy.std(ddof=1):.1f}" if len(accuracy) > 1 else "")

    return _table(
        ["Method", *(f"K = {shots}" for shots in results.plan.shots)],
        [[str(method), *(cell(method, shots) for shots in results.plan.shots)] for method in METHODS],
    )


def cgan_table(results: Results) -> Table:
    """What the fakes add to the same CNN on the same records, and what they are like."""
    rows = []
    for method in _WITH_CGAN:
        for shots in results.plan.shots:
            gains = results.accuracy(method, shots) - results.accuracy(Method("CNN", method.input), shots)
            runs = results.of(method, shots)
            fidelity, novelty = np.array([(run.fidelity, run.novelty) for run in runs]).mean(0)
            each = ", ".join(f"{gain:+.1f}" for gain in gains)
            name = f"{method.input}, K = {shots}"
            rows.append([name, f"{gains.mean():+.1f}", each, f"{fidelity:.0%}", f"{novelty:.2f}"])
    return _table(["Input", "Points gained", "By seed", "Fidelity", "Novelty"], rows)


def cost_table(results: Results, preprocessing: Mapping[str, float]) -> Table:
    """Each method's size and cost. ``preprocessing`` gives the seconds for each kind of input."""
    rows = []
    for method in METHODS:
        run = results.of(method, results.plan.pictured_shots)[0]
        microseconds = f"{preprocessing[method.input] * 1e6:,.0f}"
        rows.append(
            [
                str(method),
                f"{run.parameters:,}",
                f"{run.flops:,}",
                microseconds,
                f"{run.seconds:.1f}",
                run.device,
            ]
        )
    return _table(["Method", "Parameters", "FLOPs", "Preprocessing (µs)", "Run (s)", "Run on"], rows)


def study_report(results: Results, preprocessing: Mapping[str, float]) -> Report:
    """Everything that the study found."""
    plan, shots = results.plan, results.plan.pictured_shots
    ours, paper = (results.accuracy(method, shots).mean() for method in (OURS, _WITH_CGAN[-1]))
    matrices = [
        Card(f"K = {shots}", plots.confusions(results, METHODS[start : start + 4]))
        for start in range(0, len(METHODS), 4)
    ]
    return Report(
        f"From {shots} records a class: {ours:.1f}% for our method, {paper:.1f}% for CGAN + CNN on Welch",
        "The benchmark of Ding et al. (arXiv 2311.05273), simulated in white noise. Every method learns from "
        "the same K records of each class, and from nothing else. The paper's method and its rivals are "
        "rebuilt from its text, so none of these figures is the paper's own.",
        {
            "Test records": f"{plan.test_records * len(CLASSES):,}",
            "GAN steps": f"{plan.gan_steps:,}",
            "CNN epochs": str(plan.epochs),
            "First seed": str(plan.seed),
        },
        [
            Section(
                "Accuracy",
                "In percent, over JNRs from −20 to 20 dB. ± is the standard deviation over seeds.",
                accuracy_table(results),
                [Card("Against JNR", plots.accuracy_against_jnr(results))],
            ),
            Section(
                "What the CGAN adds",
                "The gain is over the same CNN without fakes. Fidelity is the share of fakes whose nearest "
                "training record is of their own class. Novelty is their median distance to that record: "
                "0 for copies, and 1 if they are as far as unseen records are.",
                cgan_table(results),
                [Card(f"t-SNE at K = {shots}", plots.real_and_generated(results, _WITH_CGAN))],
            ),
            Section("Confusion", "In percent of the true class, over all JNRs and seeds.", cards=matrices),
            Section(
                "Cost",
                f"At K = {shots}. Parameters include the GAN's. FLOPs classify one record. For our trees, "
                "these two columns count nodes and comparisons. Preprocessing is for one record, on the host "
                "that wrote this report. A run trains and tests, and may have shared its device with others.",
                cost_table(results, preprocessing),
            ),
        ],
    )
