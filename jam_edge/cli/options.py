"""The options that commands share, as decorators, and the types behind them."""

import math
import re
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import Any, TypeVar

import click

from ..errors import JamEdgeError

F = TypeVar("F", bound=Callable[..., Any])

_NUMBER = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,3})?)\s*(.*)", re.IGNORECASE)


class Quantity(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    """A number with an optional unit, given as the power of ten that each spelling stands for."""

    def __init__(self, name: str, example: str, units: dict[str, int], positive: bool = True) -> None:
        self.name, self._example, self._units, self._positive = name, example, units, positive

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        match = _NUMBER.fullmatch(str(value).strip())
        if match and match[2].lower() in self._units:
            number = float(Decimal(match[1]).scaleb(self._units[match[2].lower()]))
            if math.isfinite(number) and (number > 0 or not self._positive):
                return number
        kind = f"positive {self.name}" if self._positive else self.name
        self.fail(f"{value!r} is not a {kind}, such as {self._example}.", param, ctx)


_MULTIPLES = {"": 0, "k": 3, "m": 6, "g": 9}
_HERTZ = {p + unit: power for p, power in _MULTIPLES.items() for unit in ("", "hz", "s/s", "sps")}
_SECONDS = {"": 0, "s": 0, "ms": -3, "us": -6, "µs": -6, "ns": -9}

RATE = Quantity("rate", "10e6, 10M or 10MHz", _HERTZ)
FREQUENCY = Quantity("frequency", "1575.42e6 or 1575.42MHz", _HERTZ)
DURATION = Quantity("duration", "2, 0.5s or 100ms", _SECONDS)
NUMBER = Quantity("number", "0.5, -2.5MHz or 20us", _HERTZ | _SECONDS, positive=False)
DECIBELS = Quantity("number of decibels", "10 or -20dB", {"": 0, "db": 0, "dbfs": 0}, positive=False)
FILE = click.Path(dir_okay=False, path_type=Path)


def _in_a_folder(ctx: click.Context, param: click.Parameter, path: Path | None) -> Path | None:
    """Refuse an output that cannot be written before the work, not after it."""
    if path and not path.parent.is_dir():
        raise click.BadParameter(f"the folder {path.parent} does not exist.")
    return path


def _a_page(ctx: click.Context, param: click.Parameter, path: Path | None) -> Path | None:
    """In ``--report *.cf32``, the first recording would be taken for the report, and replaced."""
    if path and path.suffix.lower() not in (".html", ".htm"):
        raise click.BadParameter(f"{path} is no name for a report: give one that ends in .html.")
    return _in_a_folder(ctx, param, path)


def _settings(ctx: click.Context, param: click.Parameter, pairs: tuple[str, ...]) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for pair in pairs:
        name, _, text = pair.partition("=")
        if not text:
            raise click.BadParameter(f"{pair!r} is not NAME=VALUE, such as bandwidth=2MHz.")
        if name in ("name", "sample_rate", "seed", "samples", "jnr_db"):
            raise click.BadParameter(f"{name} is not a parameter of a waveform: see --help for its option.")
        values = [text] if text.isalpha() else [NUMBER.convert(part, param, ctx) for part in text.split(",")]
        settings[name] = values if len(values) > 1 else values[0]
    return settings


def output(required: bool) -> Callable[[F], F]:
    """``-o``, the SigMF recording to write."""
    text = "The recording to write, as NAME.sigmf-meta and NAME.sigmf-data."
    return click.option(
        "-o", "--output", type=FILE, metavar="NAME", required=required, callback=_in_a_folder, help=text
    )


def output_file(suffix: str, text: str) -> Callable[[F], F]:
    """``-o``, a file that is no recording, and never takes the place of one."""

    def check(ctx: click.Context, param: click.Parameter, path: Path) -> Path | None:
        from ..recordings import names

        if path.exists() and path.name.lower().endswith(names.EXTENSIONS):
            raise JamEdgeError(f"-o would replace the recording {path}: give a name that ends in {suffix}.")
        return _in_a_folder(ctx, param, path)

    return click.option(
        "-o", "--output", type=FILE, metavar=f"FILE{suffix}", required=True, callback=check, help=text
    )


def radio(default: str | None = "sim") -> Callable[[F], F]:
    """``--radio``, by name."""
    text = "The radio: sim, emulated or board. Add :mts or :base to the last two for AMD's overlays."
    return click.option(
        "--radio", "radio_name", metavar="NAME", default=default, show_default=True, help=text
    )


rate = click.option("--rate", type=RATE, help="Samples per second: 10e6, 10M or 10MHz.")
format = click.option(
    "--format",
    metavar="TYPE",
    help="How samples are stored: cu8, ci8, ci16, cf32, ri8... "
    "When reading, also where: columns=I,Q in CSV, or variable=NAME in .mat and .npz.",
)
channel = click.option(
    "--channel", type=click.IntRange(0), metavar="N", default=0, help="The channel, from 0."
)
model = click.option("--model", type=FILE, help="An ONNX model to use instead of the shipped one.")
model_output = output_file(".onnx", "The model to write.")
baseline = click.option(
    "--baseline",
    type=FILE,
    metavar="QUIET_FILE",
    help="A quiet capture from the same receiver, rate and gain.",
)
scenario = click.option(
    "--scenario", type=FILE, metavar="FILE.toml", help="The array and the sky that a simulated radio sees."
)
seed = click.option(
    "--seed", type=click.IntRange(0), metavar="N", default=0, help="Seeds all that is random."
)
json = click.option("--json", "as_json", is_flag=True, help="Print JSON Lines and nothing else.")
report = click.option(
    "--report", type=FILE, metavar="FILE.html", callback=_a_page, help="Write a report with pictures."
)
cabled = click.option(
    "--cabled",
    is_flag=True,
    help="Confirm that the DAC feeds a cable or a chamber, so that a board may transmit.",
)
level = click.option(
    "--level", type=DECIBELS, metavar="DBFS", default=-20.0, show_default=True, help="The level at the DAC."
)
samples = click.option("-n", "--samples", type=click.IntRange(1), metavar="N", help="The length in samples.")
seconds = click.option("--seconds", type=DURATION, help="The length in time: 2, 0.5s or 100ms.")
settings = click.option(
    "--set",
    "settings",
    metavar="NAME=VALUE",
    multiple=True,
    callback=_settings,
    help="A parameter of the waveform, such as bandwidth=2MHz or period=20us. May be repeated.",
)
intermediate_frequency = click.option(
    "--if",
    "intermediate_frequency",
    type=NUMBER,
    metavar="HZ",
    help="Where GPS L1 lies in the samples. By default: as the recording's centre frequency implies,"
    " else 0 for IQ and a quarter of the rate for real samples.",
)


def length(samples: int | None, seconds: float | None, sample_rate: float, default: int) -> int:
    """The number of samples that ``--samples`` or ``--seconds`` asks for."""
    if samples and seconds:
        raise click.UsageError("Give --samples or --seconds, not both.")
    return max(round(min(seconds * sample_rate, 2.0**63)), 1) if seconds else samples or default
