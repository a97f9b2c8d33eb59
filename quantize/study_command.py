"""``jam-edge study``: the papers' benchmarks. It joins ``jam-edge`` through an entry point."""

from collections.abc import Callable
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from jam_edge.cli import options, output
from jam_edge.errors import JamEdgeError

from .commands import need_extra


def _folder(name: str) -> Callable[[options.F], options.F]:
    text = f"The folder for results.json and report.html. Default: {name}-study[-quick]."
    return click.option(
        "-o", "--output", "folder", type=click.Path(file_okay=False, path_type=Path), help=text
    )


def _size(name: str, least: int, most: int, text: str) -> Callable[[options.F], options.F]:
    return click.option(name, type=click.IntRange(least, most), metavar="N", help=text)


@click.group(no_args_is_help=False)
def study() -> None:
    """Run a paper's benchmark, with its method beside ours."""


@study.command()
@_folder("recognition")
@click.option("--quick", is_flag=True, help="Go through every step in seconds. The networks barely train.")
@click.option("--seed", type=click.IntRange(0, 2**31), default=0, show_default=True, help="The first seed.")
@click.option("--jobs", type=click.IntRange(1), help="Processes. Default: one a core, or 1 with --quick.")
@click.option("--device", default="cpu", show_default=True, help="The torch device.")
@options.json
def recognition(
    folder: Path | None, quick: bool, seed: int, jobs: int | None, device: str, as_json: bool
) -> None:
    """Few-shot recognition: CGAN + CNN, its rivals and our method.

    The whole study takes about 3 core-hours. If it is stopped, the same command resumes it.
    """
    need_extra()
    if not find_spec("sklearn"):
        raise JamEdgeError('The study needs scikit-learn: run pip install ".[train]" in the checkout.')
    from .recognition_study import inputs, report, results, runner

    plan = results.Plan.quick(seed) if quick else results.Plan(seed)
    folder = folder or Path("recognition-study-quick" if quick else "recognition-study")
    with output.progress("Training and testing", len(plan.jobs()), as_json) as advance:
        found = runner.run_study(folder, plan, device, jobs or (1 if quick else -1), advance)
    if as_json:
        for method in results.METHODS:
            for shots in plan.shots:
                for run, accuracy in zip(found.of(method, shots), found.accuracy(method, shots), strict=True):
                    output.print_json(
                        {"method": run.method, "shots": shots, "seed": run.seed, "accuracy_percent": accuracy}
                    )
    else:
        output.print_table(report.accuracy_table(found))
    output.save_report(
        folder / "report.html", report.study_report(found, inputs.preprocessing_seconds()), as_json
    )


@study.command()
@_folder("nulling")
@click.option("--quick", is_flag=True, help="Go through every step in seconds. The network barely trains.")
@click.option("--seed", type=click.IntRange(0, 2**31), default=0, help="Seeds all that is random.")
@click.option("--jobs", type=click.IntRange(1), help="Processes. Default: one a core, or 1 with --quick.")
@_size("--labels", 100, 20_000_000, "Training scenes that PSO labels.")
@_size("--epochs", 1, 9999, "Passes over the labels.")
@click.option(
    "--settings",
    type=click.Choice(["brief", "paper", "searched"]),
    help="Train the paper's layers for a short run (default), its Table 2 as it is, or the search's best.",
)
@click.option("--bfloat16", is_flag=True, help="Train in bfloat16: faster only on a processor that has it.")
@_size("--particles", 1, 1000, "Particles of the hyperparameter search.")
@_size("--rounds", 1, 1000, "Rounds of the search. Each trains 5 networks a particle.")
@_size("--search-labels", 10, 20_000_000, "Labels that a cross-validation splits into folds.")
@_size("--search-epochs", 1, 9999, "Epochs on each fold.")
@_size("--scenes", 2, 20_000, "Test scenes for each condition.")
@options.json
def nulling(
    folder: Path | None, quick: bool, seed: int, jobs: int | None, as_json: bool, **sizes: Any
) -> None:
    """Null steering: PSO + DNN, power inversion, MVDR and our DNN.

    With --bfloat16 it takes about 5 core-minutes. If it is stopped, the same command resumes it.
    """
    need_extra()
    from .nulling_study import benchmark, claims, report, results, runner

    plan = results.Plan.quick(seed) if quick else results.Plan(seed)
    plan = replace(plan, **{name: value for name, value in sizes.items() if value is not None})
    folder = folder or Path("nulling-study-quick" if quick else "nulling-study")
    with output.progress("Searching, training and testing", runner.steps(plan), as_json) as advance:
        found = runner.run_study(folder, plan, jobs or (1 if quick else -1), advance)
    if as_json:
        for record in (*found.summary(), *(claim._asdict() for claim in claims.judge(found))):
            output.print_json(record)
    else:
        click.echo("Median SINR loss in dB, by kind of scene and number of jammers:")
        output.print_table(report.loss_table(found))
        click.echo()
        output.print_table(report.claims_table(found))
    methods = benchmark.methods(*runner.load_networks(folder))
    output.save_report(folder / "report.html", report.study_report(found, methods), as_json)
