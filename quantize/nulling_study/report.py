"""The study's tables, and its report."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from jam_edge.report.parts import Badge, Card, Report, Section, Table
from jam_edge.report.wording import count

from . import plots
from .benchmark import (
    CONDITIONS,
    DUAL,
    FLOAT,
    MEASURED,
    METHODS,
    OURS,
    PI,
    SINGLE,
    Case,
    Condition,
    Method,
)
from .claims import judge
from .results import FOLDS, Results
from .timing import PLAIN_PI

_TONES = {"holds": "good", "unconfirmed": "alert", "fails": "bad"}
_PICTURED_LOOK = (170, 70)  # the paper does not say where its satellite was


def _table(columns: list[str], rows: list[list[str]]) -> Table:
    return Table(columns, rows, numeric=columns[1:])


def _by_condition(results: Results, score: str, percentile: float, show: Callable[[float], str]) -> Table:
    rows = [
        [method, *(show(results.percentile(one, method, score, percentile)) for one in CONDITIONS)]
        for method in METHODS
    ]
    return _table(["Method", *map(str, CONDITIONS)], rows)


def _decibels(value: float) -> str:
    return f"{value:.2f}" if value < 0.995 else f"{value:.1f}"


def loss_table(results: Results, percentile: float = 50) -> Table:
    """SINR loss against the optimum, in dB."""
    return _by_condition(results, "loss", percentile, _decibels)


def depth_table(results: Results) -> Table:
    """The median depth, in dB."""
    return _by_condition(results, "depth", 50, "{:.0f}".format)


def claims_table(results: Results) -> Table:
    """The verdict on each of the paper's claims."""
    rows = [(c.claim, Badge(c.verdict, _TONES[c.verdict]), c.evidence) for c in judge(results)]
    return Table(["Claim", "Verdict", "Measured"], rows)


def timing_table(results: Results) -> Table:
    """The time for one set of weights."""
    plain = results.timings[PLAIN_PI]
    rows = [[name, f"{time * 1e6:,.1f}", f"{time / plain:.2f}"] for name, time in results.timings.items()]
    return _table(["Method", "Time (µs)", "Over plain NumPy's"], rows)


def search_table(results: Results) -> Table:
    """The hyperparameters of the paper, of the search and of the network that was trained."""

    def row(name: str, settings: Mapping[str, Any], error: str) -> list[str]:
        return [name, *(f"{x:.2g}" if isinstance(x, float) else str(x) for x in settings.values()), error]

    trials = {"The paper's Table 2": results.trials[0], "The swarm's best": results.best_trial}
    rows = [row(name, trial.settings, f"{trial.error:.4f}") for name, trial in trials.items()]
    columns = ["Settings", "N₁", "N₂", "N₃", "N₄", "Rate", "L2", "Dropout", "Batch", "Cross-validated MSE"]
    return _table(columns, [*rows, row("Trained here", results.training["settings"], "")])


def _case(results: Results, case: Case, methods: Mapping[str, Method]) -> Section:
    scene = case.draw(np.random.default_rng(results.plan.seed), 1, _PICTURED_LOOK)
    weights = {name: method(scene)[0] for name, method in methods.items()}
    rows = [
        [name, _decibels(results.median(case, name, "loss")), f"{results.median(case, name, 'depth'):.1f}"]
        for name in METHODS
    ]
    places = " and ".join(f"({azimuth}°, {elevation}°)" for azimuth, elevation in case.jammers)
    return Section(
        f"The paper's case: {case.name.lower()}",
        f"Jamming from {places}, as azimuth and elevation. The table gives medians over random satellites. "
        f"The pictures show one scene, with the satellite at ({_PICTURED_LOOK[0]}°, {_PICTURED_LOOK[1]}°).",
        _table(["Method", "SINR loss (dB)", "Depth (dB)"], rows),
        [
            Card("2-D patterns", plots.cuts(case, weights)),
            Card("3-D patterns", plots.surfaces({name: weights[name] for name in (PI, FLOAT, OURS)})),
        ],
    )


def study_report(results: Results, methods: Mapping[str, Method]) -> Report:
    """Everything that the study found."""
    plan, training = results.plan, results.training
    ours, blind, paper = (
        _decibels(results.median(Condition("mismatched", 2), method, "loss")) for method in (OURS, PI, FLOAT)
    )
    kinds = {
        kind: [condition for condition in CONDITIONS if str(condition).startswith(kind)]
        for kind in ("Ideal", "Mismatched", "Coherent")
    }
    return Report(
        f"Two jammers on an imperfect array cost our DNN {ours} dB, power inversion {blind} dB and the "
        f"paper's DNN {paper} dB",
        "The benchmark of Wei, Yang and Zhai, simulated: four elements on a circle, half a wavelength apart, "
        "with SNR −20 dB, INR 40 dB and 1,024 snapshots. Their method is rebuilt from their text. Its "
        "network is only as good as the training below, so the row for PSO gives the limit of any training.",
        {
            "Scenes a condition": f"{plan.scenes:,}",
            "PSO labels": f"{plan.labels:,}",
            "Epochs": str(plan.epochs),
            "Parameters": f"{training['parameters']:,}",
            "Seed": str(plan.seed),
        },
        [
            Section(
                "SINR loss",
                "The median, in dB below the best possible, by kind of scene and jammer count. Mismatch is "
                "0.5 dB and 5° rms on each channel. Coherent jammers send the same waveform. The rows with "
                "true angles are told where the jammers are; the others have only the samples. Where the "
                "angles cannot all be measured, as with three jammers, the last row keeps the plain beam.",
                loss_table(results),
                [Card(kind, plots.distributions(results, conditions)) for kind, conditions in kinds.items()],
            ),
            Section("SINR loss in bad scenes", "The 95th percentile, in dB.", loss_table(results, 95)),
            Section(
                "The paper's claims",
                "“Unconfirmed” means that a longer run might get there. “Fails” means that it would not.",
                claims_table(results),
            ),
            Section(
                "Depth",
                "The median of the pattern's peak over its gain in the worst true jammer direction, in dB. "
                "Coherent jammers can be cancelled with no null toward either, so judge those by SINR.",
                depth_table(results),
            ),
            _case(results, SINGLE, methods),
            _case(results, DUAL, methods),
            Section(
                "Time",
                "For one set of weights, on the study's host. Rows with true angles start from the "
                f"angles, and the others from 4 × 1,024 samples. “{MEASURED}” is the method paper_dnn.",
                timing_table(results),
            ),
            Section(
                "Hyperparameters",
                f"{count(plan.particles, 'particle')} for {count(plan.rounds, 'round')}, "
                f"each scored on {FOLDS} folds of "
                f"{min(plan.search_labels, plan.labels):,} labels. The final MSE on held-out labels "
                f"is {training['float_error']:.4f} in float and {training['int8_error']:.4f} in int8.",
                search_table(results),
                [Card("The search", plots.search_progress(results))],
            ),
        ],
    )
