"""jam-edge learn"""

from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..files import refuse_overwrite
from . import options
from .output import print_json, print_table, progress

if TYPE_CHECKING:
    from ..recordings.recording import Recording


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@options.model_output
@options.rate
@options.format
@options.channel
@options.model
@options.baseline
@options.json
def learn(
    folder: Path,
    output: Path,
    rate: float | None,
    format: str | None,
    channel: int,
    model: Path | None,
    baseline: Path | None,
    as_json: bool,
) -> None:
    """Learn new jammers from a few captures of each.

    FOLDER has a subfolder for each class, or SigMF recordings whose annotations have labels.
    The built-in classes remain.
    """
    from ..recordings.labelled import files_of, find_labelled
    from ..recordings.reading import read

    classes = find_labelled(folder, rate, format)
    quiet = read(baseline, rate, format) if baseline else None
    refuse_overwrite(output, *files_of(classes), *filter(None, [model]), *(quiet.files if quiet else ()))

    from ..recognition.blocks import MIN_SAMPLES
    from ..report.scores import score_summary, score_table
    from .loading import load_classifier

    def opened(name: str, advance: Callable[[int], None]) -> Iterator["Recording"]:
        for clip in classes[name]:
            yield clip.open(MIN_SAMPLES)
            advance(1)

    classifier = load_classifier(model, quiet, channel)
    with progress("Learning", sum(map(len, classes.values())), hidden=as_json) as advance:
        classifier = classifier.learn({name: opened(name, advance) for name in classes}, channel=channel)
    classifier.save(output)
    if as_json:
        for name, score in classifier.scores.items():
            print_json({"label": name, **asdict(score), "accuracy": score.accuracy})
    else:
        print_table(score_table(classifier.scores))
        click.echo(f"\n{score_summary(classifier.scores)}\nWrote {click.format_filename(output)}")
