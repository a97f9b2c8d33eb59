"""The paper's claims, each judged by a fixed rule on what the study measured."""

from typing import NamedTuple

import numpy as np

from .benchmark import DUAL, FLOAT, PI, PSO, SINGLE, Case, Condition
from .results import Results
from .timing import PLAIN_PI

_MARGIN_DB = 3.0  # a depth this near the published one reproduces it
_FAILURE_DB = 10.0  # of SINR lost: a method has failed
_NULL_DB = 20.0  # anything shallower is no null
_OPTIMAL_DB = 0.1
_LEAST_SPEED_UP = 3.0  # for "about four times"


class Claim(NamedTuple):
    """``verdict`` is "holds", "fails", or "unconfirmed" where longer training might change it."""

    claim: str
    verdict: str
    evidence: str


def judge(results: Results) -> list[Claim]:
    """Every claim. The network is judged in float and told the true angles, as in the paper."""
    return [
        _optimal_labels(results),
        _search_helps(results),
        _depth(results, SINGLE, "The DNN nulls one jammer by 75.7 dB"),
        _depth(results, DUAL, "The DNN nulls two coherent jammers by 72.9 and 59.8 dB"),
        _beats_power_inversion(results, "ideal", "an ideal array"),
        _beats_power_inversion(results, "mismatched", "a mismatched array, which the paper does not test"),
        _no_nulls(results),
        _coherence(results),
        _speed(results),
    ]


def _verdict(holds: bool, labels_could: bool = False) -> str:
    return "holds" if holds else "unconfirmed" if labels_could else "fails"


def _optimal_labels(results: Results) -> Claim:
    loss = np.percentile([results.values(Condition("ideal", n), PSO, "loss") for n in (1, 2, 3)], 95)
    evidence = f"On the ideal array, 95% of the swarm's weights lose {loss:.3f} dB of SINR or less."
    return Claim("PSO finds the optimal weights", _verdict(bool(loss <= _OPTIMAL_DB)), evidence)


def _search_helps(results: Results) -> Claim:
    table, *swarm = (trial.error for trial in results.trials)
    start, best = swarm[: results.plan.particles], min(swarm)
    evidence = (
        f"Cross-validated MSE: {min(start):.4f} for the best random start, {best:.4f} after "
        f"{len(swarm)} trials, and {table:.4f} for the paper's Table 2."
    )
    return Claim("PSO improves the hyperparameters", _verdict(best < min(start), True), evidence)


def _depth(results: Results, case: Case, claim: str) -> Claim:
    network, labels, blind = (results.median(case, method, "depth") for method in (FLOAT, PSO, PI))
    evidence = (
        f"Median depth in the worst true direction: {network:.1f} dB, against {labels:.1f} dB for its "
        f"labels and {blind:.1f} dB for power inversion."
    )
    least = case.published_db - _MARGIN_DB
    return Claim(claim, _verdict(network >= least, labels >= least), evidence)


def _beats_power_inversion(results: Results, kind: str, array: str) -> Claim:
    network, labels, blind = (
        np.array([results.median(Condition(kind, n), method, "loss") for n in (1, 2, 3)])
        for method in (FLOAT, PSO, PI)
    )
    ours, perfect, theirs = (", ".join(f"{x:.1f}" for x in losses) for losses in (network, labels, blind))
    evidence = (
        f"Median SINR loss with 1, 2 and 3 jammers: {ours} dB. Its labels lose {perfect} dB, and power "
        f"inversion {theirs} dB."
    )
    verdict = _verdict(bool(network.mean() < blind.mean()), bool(labels.mean() < blind.mean()))
    return Claim(f"The DNN beats power inversion on {array}", verdict, evidence)


def _no_nulls(results: Results) -> Claim:
    dual, single = (results.median(case, PI, "depth") for case in (DUAL, SINGLE))
    evidence = f"Median depth: {dual:.1f} dB, against {single:.1f} dB with one jammer."
    return Claim(
        "Power inversion forms no nulls toward coherent jammers", _verdict(dual < _NULL_DB), evidence
    )


def _coherence(results: Results) -> Claim:
    single = results.median(SINGLE, PI, "loss")
    loss, network = (results.median(DUAL, method, "loss") for method in (PI, FLOAT))
    evidence = (
        f"It loses {loss:.1f} dB of SINR, against {single:.1f} dB with one jammer. "
        f"It cancels their sum, which needs no null. The DNN loses {network:.1f} dB."
    )
    return Claim("Power inversion cannot suppress coherent jammers", _verdict(loss > _FAILURE_DB), evidence)


def _speed(results: Results) -> Claim:
    network, blind = results.timings[FLOAT], results.timings[PLAIN_PI]
    evidence = (
        f"The bare network takes {network * 1e6:,.0f} µs, without finding the angles. Power inversion in "
        f"plain NumPy takes {blind * 1e6:,.0f} µs, from the samples."
    )
    verdict = _verdict(blind >= _LEAST_SPEED_UP * network)
    return Claim("The DNN is about 4× as fast as power inversion", verdict, evidence)
