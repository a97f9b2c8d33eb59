"""jam-edge clean"""

from dataclasses import asdict
from pathlib import Path

import click

from ..files import refuse_overwrite
from . import options
from .output import print_json, print_stored, progress, save_report


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@options.output(required=True)
@options.rate
@options.format
@options.channel
@click.option(
    "--output-format",
    type=click.Choice(["cf32", "ci16"], case_sensitive=False),
    default="cf32",
    show_default=True,
    help="How to store the result. Real samples stay real: rf32 or ri16.",
)
@options.intermediate_frequency
@options.json
@options.report
def clean(
    file: Path,
    output: Path,
    rate: float | None,
    format: str | None,
    channel: int,
    output_format: str,
    intermediate_frequency: float | None,
    as_json: bool,
    report: Path | None,
) -> None:
    """Remove tones, sweeps and pulses from one antenna's recording.

    FILE is a recording of any size. The result is SigMF, whose data file GNSS-SDR reads.
    Only the report's search for satellites uses --if.
    """
    from ..recordings.reading import read

    recording = read(file, rate, format)  # first, so that a bad file is refused at once
    if report:
        refuse_overwrite(report, *recording.files)

    from ..excision.files import clean_recording
    from ..report.cleaning import cleaning_report, summary

    with progress("Cleaning", recording.samples, hidden=as_json) as advance:
        cleaning = clean_recording(recording, output, channel, output_format == "ci16", advance)
    if as_json:
        stored = {
            "path": str(cleaning.path),
            "samples": recording.samples,
            "sample_rate": recording.sample_rate,
        }
        print_json(asdict(cleaning) | stored)
    else:
        click.echo(summary(cleaning))
        if cleaning.clipped:
            click.echo(f"{cleaning.clipped:,} values clipped: --output-format cf32 keeps them.")
        print_stored(cleaning.path, 1, recording.samples, recording.sample_rate, as_json)
    if report:
        name = click.format_filename(file, shorten=True)
        page = cleaning_report(
            name, cleaning, recording, read(cleaning.path), channel, intermediate_frequency
        )
        save_report(report, page, as_json)
