"""jam-edge classify"""

from pathlib import Path

import click

from ..files import refuse_overwrite
from . import options
from .output import print_json, print_table, progress, save_report


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@options.rate
@options.format
@options.channel
@options.model
@options.baseline
@options.json
@options.report
def classify(
    file: Path,
    rate: float | None,
    format: str | None,
    channel: int,
    model: Path | None,
    baseline: Path | None,
    as_json: bool,
    report: Path | None,
) -> None:
    """Name and measure the interference in a recording.

    FILE is SigMF, or raw IQ with --rate and --format. Every sample is examined.
    """
    from ..recordings.reading import read

    recording = read(file, rate, format)  # first, so that a bad file is refused at once
    quiet = read(baseline, rate, format) if baseline else None
    if report:
        refuse_overwrite(report, *recording.files, *filter(None, [model]), *(quiet.files if quiet else ()))

    from ..recognition.classifier import Classifier
    from ..recognition.events import find_events
    from ..report.events import Digest

    classifier = Classifier.load(model)
    if quiet:
        classifier = classifier.with_baseline(quiet, channel=channel if quiet.channels > 1 else 0)
    digest = Digest(click.format_filename(file, shorten=True), recording, channel)
    with progress("Classifying", recording.samples, hidden=as_json) as advance:
        for event in find_events(recording, classifier, channel, advance):
            digest.add(event)
            if as_json:
                print_json(event.as_dict())
    if not as_json:
        print_table(digest.table())
        click.echo(f"\n{digest.summary()}")
    if report:
        save_report(report, digest.report(), as_json)
