"""jam-edge gps"""

import math
from dataclasses import asdict
from pathlib import Path

import click

from ..files import refuse_overwrite
from . import options
from .output import print_json, print_table, save_report


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@options.rate
@options.format
@options.channel
@options.intermediate_frequency
@click.option(
    "--start", type=options.NUMBER, metavar="TIME", default=0, help="Where to look: 2, 0.5s or 100ms."
)
@click.option(
    "--milliseconds", type=click.IntRange(1, 200), default=20, show_default=True, help="How long to look."
)
@click.option(
    "--max-doppler",
    type=options.FREQUENCY,
    metavar="HZ",
    default="15kHz",
    show_default=True,
    help="How far to search on each side.",
)
@click.option(
    "--false-alarm",
    type=click.FloatRange(1e-15, 0.5),
    metavar="CHANCE",
    default=1e-3,
    show_default=True,
    help="The chance of listing any PRN that is absent.",
)
@options.json
@options.report
def gps(
    file: Path,
    rate: float | None,
    format: str | None,
    channel: int,
    intermediate_frequency: float | None,
    start: float,
    milliseconds: int,
    max_doppler: float,
    false_alarm: float,
    as_json: bool,
    report: Path | None,
) -> None:
    """List the GPS L1 C/A satellites in a recording, with their C/N0.

    FILE holds IQ or real IF samples, and at least 1 ms of them.
    """
    from ..recordings.reading import read

    recording = read(file, rate, format)  # first, so that a bad file is refused at once
    if report:
        refuse_overwrite(report, *recording.files)
    if not 0 <= start < recording.duration:
        raise click.UsageError(
            f"--start must lie within the recording, which lasts {recording.duration:g} s."
        )

    from ..gnss.acquisition import acquire_gps, l1_offset
    from ..report import satellites as shown

    first = round(start * recording.sample_rate)
    satellites = acquire_gps(
        recording.section(first, first + math.ceil(milliseconds * recording.sample_rate / 1000), channel),
        recording.sample_rate,
        intermediate_frequency=l1_offset(recording)
        if intermediate_frequency is None
        else intermediate_frequency,
        max_doppler=max_doppler,
        false_alarm=false_alarm,
        milliseconds=milliseconds,
    )
    if as_json:
        for satellite in satellites:
            print_json(asdict(satellite))
    elif satellites:
        print_table(shown.satellites_table(satellites))
        click.echo(f"\n{shown.satellites_summary(satellites)}")
    else:
        click.echo(shown.satellites_summary(satellites))
    if report:
        save_report(
            report, shown.satellites_report(click.format_filename(file, shorten=True), satellites), as_json
        )
