"""``jam-edge study``: the papers' benchmarks. It joins ``jam-edge`` through an entry point."""

from importlib.util import find_spec
from pathlib import Path

import click

from jam_edge.cli import options, output
from jam_edge.errors import JamEdgeError

from .commands import need_extra


@click.group()
def study() -> None:
    """Run a paper's benchmark, with its method beside ours."""


@study.command()
@click.option(
    "-o",
    "--output",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for results.json and report.html. Default: recognition-study[-quick].",
)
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
