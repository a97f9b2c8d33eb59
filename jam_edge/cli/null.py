"""jam-edge null"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..errors import JamEdgeError
from ..files import refuse_overwrite
from . import options
from .output import print_json, print_stored, print_table, progress, save_report

if TYPE_CHECKING:
    from ..recordings.recording import Recording
    from ..samples import ComplexArray
    from ..workflows.nulling import Beamformer


def _look(ctx: click.Context, param: click.Parameter, text: str | None) -> tuple[float, float] | None:
    if text is None:
        return None
    try:
        azimuth, elevation = map(float, text.split(","))
    except ValueError:
        raise click.BadParameter(f"{text!r} is not an azimuth and an elevation, such as 0,90.") from None
    return azimuth, elevation


@click.command()
@click.argument("file", type=click.Path(path_type=Path), required=False)
@options.radio(default=None)
@options.scenario
@click.option("--array", type=options.FILE, metavar="FILE.toml", help="The positions of the antennas.")
@click.option(
    "--look", callback=_look, metavar="AZ,EL", help="The direction to keep, in degrees. Default: blind."
)
@click.option("--method", metavar="NAME", help="power_inversion, mvdr, dnn or paper_dnn.")
@click.option(
    "--taps", type=click.IntRange(1), default=1, metavar="N", help="Use 5 against wide, strong jammers."
)
@click.option("--calibration", type=options.FILE, metavar="FILE.json", help="From jam-edge calibrate.")
@options.output(required=False)
@options.rate
@options.format
@options.model
@options.seed
@options.json
@options.report
def null(
    file: Path | None,
    radio_name: str | None,
    scenario: Path | None,
    array: Path | None,
    look: tuple[float, float] | None,
    method: str | None,
    taps: int,
    calibration: Path | None,
    output: Path | None,
    rate: float | None,
    format: str | None,
    model: Path | None,
    seed: int,
    as_json: bool,
    report: Path | None,
) -> None:
    """Locate jammers, and cancel them with an antenna array.

    FILE is a recording with a channel for each antenna. Without it, --radio captures one.
    """
    if bool(file) == bool(radio_name or scenario):
        raise click.UsageError("Give either a recording, or --radio NAME or --scenario FILE.")
    if look and not (array or scenario):
        raise click.UsageError("--look needs the positions of the antennas: add --array FILE.toml.")
    from ..array.calibration import Calibration
    from ..array.stored import load_array
    from ..recognition.classifier import Classifier
    from ..recordings.reading import read
    from ..report.nulling import nulling_report, nulling_summary, nulling_tables
    from ..signals.scenario import load_scenario
    from ..workflows.nulling import Beamformer, examine

    sky = load_scenario(scenario) if scenario else None
    geometry = load_array(array) if array else sky.array if sky else None
    beamformer = Beamformer(
        geometry, look, method, taps, Calibration.load(calibration) if calibration else None
    )
    if file:
        recording = read(file, rate, format)
        if recording.channels == 1:
            raise JamEdgeError(
                f"{file} has one channel, and a null needs 2 to 8: for one antenna, use jam-edge clean."
            )
    else:
        from ..radio.opening import open_radio

        with open_radio(radio_name or "sim", seed=seed, scenario=sky) as radio:
            recording = beamformer.capture(radio)
    inputs = [*recording.files, *filter(None, [scenario, array, calibration, model])]
    if report:
        refuse_overwrite(report, *inputs)
    nulling = examine(recording, beamformer, Classifier.load(model))
    stored = _store(output, recording, beamformer, inputs, as_json) if output else None
    if as_json:
        print_json(nulling.as_dict() | {"path": stored and str(stored)})
    else:
        for table in nulling_tables(nulling):
            print_table(table)
            click.echo()
        for note in nulling.notes:
            click.echo(note)
        click.echo(f"{nulling_summary(nulling)}.")
        if stored:
            print_stored(stored, 1, recording.samples, recording.sample_rate, as_json)
    if report:
        source = click.format_filename(file, shorten=True) if file else f"the {radio_name or 'sim'} radio"
        save_report(report, nulling_report(nulling, source), as_json)


def _store(
    path: Path, recording: "Recording", beamformer: "Beamformer", inputs: list[Path], quiet: bool
) -> Path:
    from ..recordings.writing import write_sigmf

    with progress("Nulling", recording.samples, hidden=quiet) as advance:

        def spans() -> "Iterator[ComplexArray]":
            for span in beamformer.spans(recording):
                advance(len(span))
                yield span

        description = f"{recording.channels} antennas, weighted and summed"
        rate, centre = recording.sample_rate, recording.center_frequency
        return write_sigmf(path, spans(), rate, centre, description=description, inputs=inputs)
