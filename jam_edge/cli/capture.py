"""jam-edge capture"""

from datetime import datetime, timezone
from pathlib import Path
from typing import Any

import click

from ..errors import JamEdgeError
from . import options
from .output import print_stored


@click.command()
@options.output(required=True)
@options.radio()
@options.samples
@options.seconds
@click.option("--port", metavar="NAME", help="Record one input, such as ADC_B.")
@click.option("--play", metavar="WAVEFORM", help="A test waveform for the DAC to play during the capture.")
@options.settings
@options.level
@options.cabled
@options.seed
@options.json
def capture(
    output: Path,
    radio_name: str,
    samples: int | None,
    seconds: float | None,
    port: str | None,
    play: str | None,
    settings: dict[str, Any],
    level: float,
    cabled: bool,
    seed: int,
    as_json: bool,
) -> None:
    """Record every channel of a radio as SigMF.

    Inputs that are not sampled together are no array, so only one of them is recorded.
    """
    from ..radio.opening import open_radio
    from ..recognition.blocks import BLOCK
    from ..recordings.recording import Recording
    from ..recordings.writing import write_sigmf
    from ..signals.waveforms import waveform

    if settings and not play:
        raise click.UsageError("--set needs a waveform: name one with --play.")
    with open_radio(radio_name, seed=seed, cabled=cabled) as radio:
        if port is not None and port not in radio.ports:
            raise JamEdgeError(f"There is no input {port!r}: choose from {', '.join(radio.ports)}.")
        if narrowed := port is None and not radio.coherent:
            port = radio.ports[0]
        samples = options.length(samples, seconds, radio.sample_rate, min(BLOCK, radio.max_capture))
        if play:
            loop = waveform(play, radio.sample_rate, seed, min(2 * BLOCK, radio.max_loop), **settings)
            radio.play(loop, level_dbfs=level)
        started = datetime.now(timezone.utc)
        recording = radio.capture(samples)
        if port:
            channel = radio.ports.index(port)
            recording = Recording(
                recording.raw[channel : channel + 1], radio.sample_rate, radio.center_frequency
            )
        inputs = port or ", ".join(radio.ports)
    source = f", playing {play} at {level:g} dBFS" if play else ""
    path = write_sigmf(
        output,
        recording.blocks(2**20),
        recording.sample_rate,
        recording.center_frequency,
        description=f"Captured on the {radio_name} radio ({inputs}){source}",
        label=play,
        started=started,
        epoch=radio.epoch,
    )
    print_stored(path, recording.channels, recording.samples, recording.sample_rate, as_json)
    if narrowed and not as_json:
        click.echo(f"The inputs are not sampled together, so only {port} was recorded: choose with --port.")
