"""Fans a study's runs out through joblib, and stores each as it finishes."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from joblib import Parallel, delayed

from jam_edge.errors import JamEdgeError
from jam_edge.files import PathLike
from jam_edge.samples import FloatArray

from . import benchmark
from .inputs import INPUTS, prepare
from .methods import run_method
from .results import Plan, Results


def run_study(
    folder: PathLike,
    plan: Plan,
    device: str = "cpu",
    jobs: int | None = None,
    advance: Callable[[int], None] = lambda runs: None,
) -> Results:
    """Make the runs that ``folder/results.json`` lacks, telling ``advance`` how many more are done.

    ``jobs`` counts processes, as in joblib. ``None`` leaves the choice to ``joblib.parallel_config``.
    """
    _check_device(device)
    path = Path(folder, "results.json")
    results = Results.resume(path, plan)
    pending = [job for job in plan.jobs() if all(run.seed != job[2] for run in results.of(*job[:2]))]
    advance(len(results.runs))
    if not pending:
        return results
    path.parent.mkdir(parents=True, exist_ok=True)
    results.save(path)  # a folder that cannot be written fails now
    parts = Parallel(jobs)(delayed(_test_inputs)(label, plan) for label in range(len(benchmark.CLASSES)))
    test = {kind: np.concatenate([part[kind] for part in parts]) for kind in INPUTS}
    parallel = Parallel(jobs, return_as="generator_unordered", batch_size=1)
    for run in parallel(delayed(run_method)(*job, test[job[0].input], plan, device) for job in pending):
        results.runs.append(run)
        results.save(path)
        advance(1)
    return results


def _test_inputs(label: int, plan: Plan) -> dict[str, FloatArray]:
    records = list(benchmark.held_out_records(label, plan.test_records, plan.seed))
    return {kind: prepare(kind, records) for kind in INPUTS}


def _check_device(device: str) -> None:
    try:
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise JamEdgeError(f"Torch cannot use the device {device!r} here: choose cpu.") from error
