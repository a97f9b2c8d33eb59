"""A particle swarm over the network's eight hyperparameters, scored by five-fold cross-validation."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

import numpy as np
import torch
from joblib import Parallel, delayed

from jam_edge.samples import FloatArray

from .labels import Examples
from .network import FloatNetwork, Hyperparameters
from .results import FOLDS, Plan, Trial
from .swarm import advance, scattered
from .training import fit, squared_error

# The paper's Eq. 13. The rate and the L2 coefficient are searched by their powers of ten.
_LOW, _HIGH = np.transpose(
    [(1024, 2048), (512, 1024), (256, 512), (24, 512), (-6, -2), (-7, -3), (0.1, 0.5), (64, 256)]
)


def decode(position: FloatArray) -> Hyperparameters:
    """The hyperparameters at a position in [-1, 1]⁸."""
    n1, n2, n3, n4, rate, l2, dropout, batch = (_LOW + (position + 1) / 2 * (_HIGH - _LOW)).tolist()
    return Hyperparameters(
        round(n1), round(n2), round(n3), round(n4), 10**rate, 10**l2, dropout, round(batch)
    )


def search(examples: Examples, plan: Plan, done: Sequence[Trial], jobs: int | None) -> Iterator[Trial]:
    """Yield the trials that follow those ``done``: Table 2 as a yardstick, then each round's particles."""
    trials, examples = list(done), examples.rows(slice(plan.search_labels))
    rng = np.random.default_rng((plan.seed, 1))
    swarm, records = scattered(rng, len(_LOW), plan.particles), np.full(plan.particles, -np.inf)
    candidates = [Hyperparameters()]
    for _ in range(plan.rounds):
        candidates += [decode(position) for position in swarm[0].T]
        for trial in cross_validate(candidates[len(trials) :], examples, plan, jobs):
            trials.append(trial)
            yield trial
        errors = [trial.error for trial in trials[len(candidates) - plan.particles : len(candidates)]]
        advance(swarm, -np.array(errors), records, rng.random((2, plan.particles)))
        swarm[1][np.abs(swarm[0]) > 1] = 0  # a particle stops at a wall
        swarm[0] = swarm[0].clip(-1, 1)


def cross_validate(
    candidates: Sequence[Hyperparameters], examples: Examples, plan: Plan, jobs: int | None
) -> Iterator[Trial]:
    """Train each candidate ``FOLDS`` times. The runs fan out through joblib."""
    runs = (delayed(_fold_error)(one, examples, fold, plan) for one in candidates for fold in range(FOLDS))
    errors: list[float] = []
    for index, error in enumerate(
        Parallel(jobs, return_as="generator", batch_size=1, mmap_mode="c")(runs), 1
    ):
        errors.append(error)
        if index % FOLDS == 0:
            yield Trial(asdict(candidates[index // FOLDS - 1]), errors[-FOLDS:])


def _fold_error(settings: Hyperparameters, examples: Examples, fold: int, plan: Plan) -> float:
    left_out = np.arange(len(examples.targets)) % FOLDS == fold
    torch.manual_seed(plan.seed + fold)
    network = FloatNetwork(settings)
    fit(network, examples.rows(~left_out), settings, plan.search_epochs, plan.seed, plan.bfloat16)
    return squared_error(network, examples.rows(left_out))
