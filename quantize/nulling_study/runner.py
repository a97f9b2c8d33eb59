"""Runs a study's stages in order, and stores each step as it finishes."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from jam_edge.array.paper_dnn import PaperNetwork
from jam_edge.errors import JamEdgeError
from jam_edge.files import PathLike, atomic_write

from . import benchmark
from .labels import make_examples
from .network import Hyperparameters
from .results import Plan, Results
from .search import search
from .timing import time_methods
from .training import BRIEF, checkpoints, train

MODELS = ("paper_dnn_float.onnx", "paper_dnn.onnx")


def steps(plan: Plan) -> int:
    """How far ``run_study`` advances."""
    return plan.particles * plan.rounds + plan.epochs + 2 + len(benchmark.CONDITIONS + benchmark.CASES)


def run_study(
    folder: PathLike, plan: Plan, jobs: int | None = None, advance: Callable[[int], None] = lambda steps: None
) -> Results:
    """Do what ``folder/results.json`` lacks, and leave the two ``MODELS`` beside it.

    ``jobs`` counts the search's processes, as in joblib. ``None`` leaves it to ``joblib.parallel_config``.
    """
    path = Path(folder, "results.json")
    results = Results.resume(path, plan)
    models = [Path(folder, name) for name in MODELS]
    if not path.exists() and any(model.exists() for model in models):
        raise JamEdgeError(f"{folder} already holds a model, which would be lost: choose another folder.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise JamEdgeError(f"Cannot make the folder {folder}: {error.strerror}.") from error
    results.save(path)  # a folder that cannot be written fails now
    advance(len(results.trials))
    if results.training and all(model.exists() for model in models):
        advance(plan.epochs + 1)
    else:
        _learn(results, path, jobs, advance)
    networks = load_networks(folder)
    methods = benchmark.methods(*networks)
    for condition in benchmark.CONDITIONS + benchmark.CASES:
        if str(condition) not in results.scores:
            results.scores[str(condition)] = benchmark.score(condition, methods, plan)
            results.save(path)
        advance(1)
    if not results.timings:
        results.timings = time_methods(*networks)
        results.save(path)
    return results


def load_networks(folder: PathLike) -> tuple[PaperNetwork, PaperNetwork]:
    """A finished study's network, in float and in int8."""
    in_float, in_int8 = (PaperNetwork.load(Path(folder, name)) for name in MODELS)
    return in_float, in_int8


def _learn(results: Results, path: Path, jobs: int | None, advance: Callable[[int], None]) -> None:
    plan = results.plan
    examples = make_examples(plan.labels, np.random.default_rng((plan.seed, 0)))
    for trial in search(examples, plan, results.trials, jobs):
        results.trials.append(trial)
        results.save(path)
        advance(1)
    searched = Hyperparameters(**results.best_trial.settings)
    settings = {"brief": BRIEF, "paper": Hyperparameters(), "searched": searched}[plan.settings]
    in_float, in_int8, record = train(examples, settings, plan, path.parent, advance)
    for name, model in zip(MODELS, (in_float, in_int8), strict=True):
        with atomic_write(path.with_name(name)) as file:
            file.write(model)
    results.training, results.scores, results.timings = record, {}, {}
    results.save(path)
    for checkpoint in checkpoints(path.parent, plan):
        checkpoint.unlink()
