"""jam-edge sweep"""

from contextlib import closing
from pathlib import Path

import click

from ..files import refuse_overwrite
from . import options
from .output import print_json, print_table, progress, save_report


@click.command()
@click.argument("scenario", type=options.FILE)
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    metavar="FOLDER",
    help="Where the data set goes. By default, the scenario's name followed by _data.",
)
@options.radio()
@options.cabled
@options.model
@options.seed
@options.json
@options.report
def sweep(
    scenario: Path,
    output: Path | None,
    radio_name: str,
    cabled: bool,
    model: Path | None,
    seed: int,
    as_json: bool,
    report: Path | None,
) -> None:
    """Record waveforms at measured JNRs, and score the classifier.

    SCENARIO has a [sweep] table. The captures become a labelled SigMF data set for learn and train.
    Run it again to resume, or to score another --model on the same captures.
    """
    from ..workflows.sweep_plan import load_plan

    plan, folder = load_plan(scenario), output or Path(f"{scenario.stem}_data")
    if report:
        refuse_overwrite(report, scenario, *filter(None, [model]))

    from ..recognition.classifier import Classifier
    from ..report.sweep import accuracy_table, sweep_report, sweep_summary, unreached_table
    from ..workflows.sweep import run_sweep

    outcomes = []
    with (
        closing(run_sweep(plan, folder, Classifier.load(model), radio_name, seed, cabled)) as points,
        progress("Sweeping", len(plan.points), hidden=as_json) as advance,
    ):
        for outcome in points:
            outcomes.append(outcome)
            advance(1)
            if as_json:
                print_json(outcome.as_dict())
    if not as_json:
        print_table(accuracy_table(outcomes))
        if (unreached := unreached_table(outcomes)).rows:
            click.echo()
            print_table(unreached)
        click.echo(f"\n{sweep_summary(outcomes)}\nThe data set is in {click.format_filename(folder)}")
    if report:
        facts = {
            "Radio": radio_name,
            "Model": click.format_filename(model, shorten=True) if model else "Shipped",
            "Captures a point": f"{plan.captures:,}",
            "Seed": str(seed),
        }
        name = click.format_filename(scenario, shorten=True)
        save_report(report, sweep_report(outcomes, name, facts), as_json)
