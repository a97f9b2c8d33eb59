"""jam-edge demo"""

from pathlib import Path

import click

from ..files import refuse_overwrite
from . import options
from .output import print_json, print_table, progress, save_report


@click.command()
@options.radio()
@options.cabled
@options.model
@options.seed
@options.json
@options.report
def demo(
    radio_name: str, cabled: bool, model: Path | None, seed: int, as_json: bool, report: Path | None
) -> None:
    """Name each test waveform, then win GPS back from a jammer."""
    from ..radio.opening import open_radio
    from ..recognition.classifier import Classifier
    from ..report.demo import demo_report, demo_summary, demo_table, story_table
    from ..workflows.demo import programme, run_demo
    from ..workflows.story import obstacle, tell_story

    if report and model:
        refuse_overwrite(report, model)
    classifier = Classifier.load(model)
    trials = []
    with (
        open_radio(radio_name, seed=seed, cabled=cabled) as radio,
        progress("Playing and capturing", len(programme(radio)), hidden=as_json) as advance,
    ):
        tones_only, no_story = radio.tones_only, obstacle(radio, radio_name)
        for trial in run_demo(radio, classifier, seed):
            trials.append(trial)
            advance(1)
            if as_json:
                print_json(trial.as_dict())
    if not as_json:
        print_table(demo_table(trials))
        click.echo(f"\n{demo_summary(trials)} on the {radio_name} radio.")
        if tones_only:
            click.echo("It plays only a tone, so the other waveforms were left out.")
    story = None if no_story else tell_story(radio_name, classifier, seed)
    if story and as_json:
        print_json(story.as_dict())
    elif story:
        click.echo()
        print_table(story_table(story))
    elif not as_json:
        click.echo(f"{no_story}: see GPS won back with --radio sim.")
    if report:
        save_report(report, demo_report(trials, story, radio_name, seed), as_json)
