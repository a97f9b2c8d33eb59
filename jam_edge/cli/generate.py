"""jam-edge generate"""

import shutil
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..errors import JamEdgeError
from . import options
from .output import print_json, print_stored, progress

if TYPE_CHECKING:
    from ..samples import AnyArray

_RATE, _SAMPLES, _SECONDS = 10e6, 65536, 1.0
_LONGEST_LOOP = 2**22  # a longer file repeats a loop of this many samples


@click.command()
@click.argument("name", metavar="WAVEFORM")
@options.output(required=False)
@options.rate
@options.format
@options.samples
@options.seconds
@click.option("--jnr", type=options.DECIBELS, metavar="DB", help="Add white noise, to this ratio.")
@options.settings
@options.radio(default=None)
@options.level
@options.cabled
@options.seed
@options.json
def generate(
    name: str,
    output: Path | None,
    rate: float | None,
    format: str | None,
    samples: int | None,
    seconds: float | None,
    jnr: float | None,
    settings: dict[str, Any],
    radio_name: str | None,
    level: float,
    cabled: bool,
    seed: int,
    as_json: bool,
) -> None:
    """Write a test waveform as SigMF, or play it on a radio.

    WAVEFORM is cw, am, noise_am, band_noise, multitone, chirp or pulsed_noise. Parameters that are not
    set are drawn from the seed. By default a file has 65,536 samples of cf32 at 10 MS/s, and a radio
    plays for 1 s.
    """
    from ..signals.waveforms import waveform

    make = partial(waveform, name, seed=seed, jnr_db=jnr, **settings)
    if output and not radio_name:
        rate = rate or _RATE
        total = options.length(samples, seconds, rate, _SAMPLES)
        loop = make(sample_rate=rate, samples=min(total, _LONGEST_LOOP))
        description = f"Test waveform, seed {seed}" + ("" if jnr is None else f", JNR {jnr:g} dB")
        with progress("Writing", total, hidden=as_json) as advance:
            path = _write(output, loop, total, rate, format or "cf32", name, description, advance)
        print_stored(path, 1, total, rate, as_json)
    elif radio_name and not output:
        from ..radio.opening import open_radio

        if rate or format:
            raise click.UsageError("A radio has its own rate and format: leave out --rate and --format.")
        seconds = seconds or _SECONDS
        with open_radio(radio_name, seed=seed, cabled=cabled) as radio:
            loop = make(sample_rate=radio.sample_rate, samples=samples or min(_SAMPLES, radio.max_loop))
            radio.play(loop, level, seconds)
            time.sleep(seconds)
        if as_json:
            print_json({"played": name, "radio": radio_name, "level_dbfs": level, "seconds": seconds})
        else:
            click.echo(f"Played {name} at {level:g} dBFS for {seconds:g} s. The DAC is off.")
    else:
        raise click.UsageError("Give either -o NAME to write the waveform, or --radio NAME to play it.")


def _write(
    output: Path,
    loop: "AnyArray",
    total: int,
    rate: float,
    format: str,
    label: str,
    description: str,
    advance: Callable[[int], None],
) -> Path:
    from ..recordings.formats import SampleFormat
    from ..recordings.writing import write_sigmf

    stored = SampleFormat.named(format).encode(loop)
    size, free = total * stored[:1].nbytes, shutil.disk_usage(output.parent).free
    if size > free:
        raise JamEdgeError(f"The recording needs {size / 1e9:,.1f} GB, but {free / 1e9:,.1f} GB are free.")

    def blocks() -> Iterator["AnyArray"]:
        for start in range(0, total, len(stored)):
            yield stored[: total - start]
            advance(len(stored))

    return write_sigmf(output, blocks(), rate, description=description, label=label)
