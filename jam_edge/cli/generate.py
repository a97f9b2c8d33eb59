"""jam-edge generate"""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from ..errors import JamEdgeError
from . import options
from .output import print_stored, progress

_RATE = 10e6
_LONGEST_LOOP = 2**22  # a longer file repeats a loop of this many samples


@click.command()
@click.argument("name", metavar="WAVEFORM")
@options.output(required=True)
@options.rate
@options.format
@options.samples
@options.seconds
@click.option(
    "--jnr", type=options.NUMBER, metavar="DB", help="Add white noise, to this jammer-to-noise ratio."
)
@options.settings
@options.seed
@options.json
def generate(
    name: str,
    output: Path,
    rate: float | None,
    format: str | None,
    samples: int | None,
    seconds: float | None,
    jnr: float | None,
    settings: dict[str, Any],
    seed: int,
    as_json: bool,
) -> None:
    """Write a test waveform as SigMF.

    WAVEFORM is cw, am, noise_am, band_noise, multitone, chirp or pulsed_noise. The defaults are
    65,536 samples of cf32 at 10 MS/s, with parameters drawn from the seed.
    """
    from ..recordings.formats import SampleFormat
    from ..recordings.writing import write_sigmf
    from ..samples import AnyArray
    from ..signals.waveforms import waveform

    rate = rate or _RATE
    stored = SampleFormat.named(format or "cf32")
    total = options.length(samples, seconds, rate, 65536)
    size, free = total * stored.dtype.itemsize, shutil.disk_usage(output.parent).free
    if size > free:
        raise JamEdgeError(f"The recording needs {size / 1e9:,.1f} GB, but {free / 1e9:,.1f} GB are free.")
    loop = stored.encode(waveform(name, rate, seed, min(total, _LONGEST_LOOP), jnr, **settings))
    noise = "" if jnr is None else f", JNR {jnr:g} dB"

    with progress("Writing", total, hidden=as_json) as advance:

        def blocks() -> Iterator[AnyArray]:
            for start in range(0, total, len(loop)):
                yield loop[: total - start]
                advance(len(loop))

        path = write_sigmf(
            output, blocks(), rate, description=f"Test waveform, seed {seed}{noise}", label=name
        )
    print_stored(path, 1, total, rate, as_json)
