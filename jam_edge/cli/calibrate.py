"""jam-edge calibrate"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..errors import JamEdgeError
from ..files import refuse_overwrite
from . import options
from .output import print_json, print_table

if TYPE_CHECKING:
    from ..recordings.recording import Recording

_SAMPLES = 65536
_BANDWIDTH = 0.6  # of the sample rate


@click.command()
@click.argument("recording", type=click.Path(path_type=Path), required=False)
@options.output_file(".json", "The calibration to write.")
@options.radio(default=None)
@options.scenario
@options.rate
@options.format
@click.option("--reference", type=click.IntRange(0), metavar="N", default=0, help="The reference channel.")
@options.level
@options.cabled
@options.seed
@options.json
def calibrate(
    recording: Path | None,
    output: Path,
    radio_name: str | None,
    scenario: Path | None,
    rate: float | None,
    format: str | None,
    reference: int,
    level: float,
    cabled: bool,
    seed: int,
    as_json: bool,
) -> None:
    """Measure each channel's gain, phase, delay and polarity.

    RECORDING holds one source, split to every channel. Without it a radio (sim, unless one is named) plays
    wideband noise, which must reach its inputs through a splitter.
    """
    if recording and (radio_name or scenario):
        raise click.UsageError("Give a recording or a radio with its scenario, not both.")
    if not recording and (rate or format):
        raise click.UsageError("--rate and --format describe a recording: name one, or leave them out.")

    from ..array import calibrating
    from ..recordings.reading import read
    from ..report.arrays import calibration_table

    if recording:
        source = read(recording, rate, format)
        epoch = source.epoch
        refuse_overwrite(output, recording, *source.files)
    else:
        refuse_overwrite(output, *filter(None, [scenario]))
        source, epoch = _capture(radio_name or "sim", scenario, level, cabled, seed)
    samples = source.section(0, calibrating.MAX_SAMPLES)
    calibration = calibrating.calibrate(
        samples, source.sample_rate, source.center_frequency, reference=reference, epoch=epoch
    )
    calibration.save(output)
    if as_json:
        for channel, record in enumerate(calibration.channel_records()):
            print_json({"channel": channel, **record} | ({} if calibration.has_delays else {"delay": None}))
    else:
        print_table(calibration_table(calibration))
        origin = "" if recording else f", from the {radio_name or 'sim'} radio"
        click.echo("\n".join(["", *calibration.notes, f"Wrote {click.format_filename(output)}{origin}"]))


def _capture(
    name: str, scenario: Path | None, level: float, cabled: bool, seed: int
) -> "tuple[Recording, str | None]":
    """A capture of noise from the radio's own DAC, and the radio's epoch."""
    from ..radio.opening import open_radio
    from ..signals.scenario import load_scenario
    from ..signals.waveforms import waveform

    splitter = load_scenario(scenario).splitter() if scenario else None
    with open_radio(name, seed=seed, cabled=cabled, scenario=splitter) as radio:
        if not radio.coherent:
            raise JamEdgeError(
                "This radio's channels are not sampled together, so their phases and delays cannot be "
                "calibrated: use the jam_edge overlay or RFSoC-MTS."
            )
        rate, loop = radio.sample_rate, min(_SAMPLES, radio.max_loop)
        noise = waveform("band_noise", rate, seed, loop, frequency=0, bandwidth=_BANDWIDTH * rate)
        radio.play(noise, level_dbfs=level)
        return radio.capture(min(_SAMPLES, radio.max_capture)), radio.epoch
