"""jam-edge monitor"""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..errors import JamEdgeError
from ..files import refuse_overwrite
from . import options
from .output import save_report

if TYPE_CHECKING:
    from ..monitoring.feeds import Feed
    from ..monitoring.folder import Folder

_BYTES = {
    p + unit: power for p, power in {"": 0, "k": 3, "m": 6, "g": 9, "t": 12}.items() for unit in ("", "b")
}
_SIZE = options.Quantity("size", "500MB or 2GB", _BYTES, positive=False)
_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.argument("file", required=False, type=click.Path(allow_dash=True))
@options.radio(default=None)
@click.option(
    "-o",
    "--output",
    type=_FOLDER,
    metavar="DIR",
    default="jam-edge-monitor",
    show_default=True,
    help="The folder for the log and the clips. A log that is there is continued.",
)
@click.option(
    "--quota", type=_SIZE, default="1GB", show_default=True, help="The space for clips; 0 keeps none."
)
@click.option("--seconds", type=options.DURATION, help="Stop after this much of the source.")
@options.rate
@options.format
@options.channel
@options.model
@options.baseline
@options.scenario
@options.seed
@options.json
@options.report
@click.option(
    "--from-log", type=click.Path(path_type=Path), metavar="DIR", help="Only write the --report of a folder."
)
@click.option(
    "--hours",
    type=click.FloatRange(0, min_open=True),
    metavar="N",
    help="With --from-log: only its last hours.",
)
def monitor(
    file: str | None,
    radio_name: str | None,
    output: Path,
    quota: float,
    seconds: float | None,
    rate: float | None,
    format: str | None,
    channel: int,
    model: Path | None,
    baseline: Path | None,
    scenario: Path | None,
    seed: int,
    as_json: bool,
    report: Path | None,
    from_log: Path | None,
    hours: float | None,
) -> None:
    """Watch a radio, a pipe or a file, and log each event.

    FILE is a recording, or - for raw IQ on standard input. Each event keeps a clip of its samples.
    The monitor never transmits.
    """
    if sum(source is not None for source in (file, radio_name, from_log)) != 1:
        raise click.UsageError("Name one source: a FILE, - for a pipe, --radio NAME, or --from-log DIR.")
    if (from_log and not report) or (hours and not from_log):
        raise click.UsageError("A report of a log takes --from-log DIR and --report FILE.html.")
    if (scenario and not radio_name) or (radio_name and rate and not baseline):
        raise click.UsageError("--scenario is for a radio, and --rate for a pipe or a file.")
    if quota < 0:
        raise click.UsageError("--quota cannot be negative.")
    if os.name != "posix":
        raise JamEdgeError("The monitor needs Linux or macOS: use WSL, or jam-edge classify.")
    from ..monitoring.folder import EVENTS, JOURNAL, open_folder
    from ..recordings.reading import read

    if from_log and from_log.name in (EVENTS, JOURNAL):
        from_log = from_log.parent
    if from_log and report:
        return _report(report, from_log, None, hours, as_json)

    with ExitStack() as stack:
        feed, inputs = _open_file(file, rate, format, channel) if file is not None else (None, ())
        quiet = read(baseline, rate, format) if baseline else None
        inputs = (*inputs, *(quiet.files if quiet else ()), *filter(None, [model, scenario]))
        if report:
            refuse_overwrite(report, *inputs)

        from ..monitoring.monitor import Monitor
        from .loading import load_classifier
        from .monitor_view import View

        classifier = load_classifier(model, quiet, channel)
        feed = stack.enter_context(closing(feed or _open_radio(str(radio_name), seed, scenario, channel)))
        folder = stack.enter_context(open_folder(output, int(quota), inputs))
        view = View(as_json)
        watch = Monitor(feed, classifier, folder, view.hear)
        if not as_json:
            click.echo(
                f"Watching {feed.name}, and logging to {click.format_filename(output / EVENTS)}", err=True
            )
        try:
            with _stopped_by_signals(watch.stop), view.showing():
                watch.run(seconds, lambda: view.draw(watch))
        finally:
            _hand_over_unwritten(folder)
    if report:
        _report(report, output, watch.run_id, None, as_json)


def _open_file(
    file: str, rate: float | None, format: str | None, channel: int
) -> "tuple[Feed, tuple[Path, ...]]":
    from ..monitoring.feeds import FileFeed, PipeFeed
    from ..recordings.reading import read
    from ..recordings.stream import open_stream

    if file != "-":
        recording = read(file, rate, format)
        return FileFeed(click.format_filename(file, shorten=True), recording, channel), recording.files
    # Unbuffered, as Python cannot exit while a thread waits in a buffered read.
    stream = open_stream(getattr(sys.stdin.buffer, "raw", sys.stdin.buffer), rate, format)
    if format is None:
        click.echo("Reading the pipe as cu8, as rtl_sdr writes it. --format names another.", err=True)
    return PipeFeed(f"standard input ({stream.format.name})", stream, channel), (Path("/dev/stdin"),)


def _open_radio(name: str, seed: int, scenario: Path | None, channel: int) -> "Feed":
    from ..monitoring.feeds import RadioFeed
    from ..radio.opening import open_radio

    return RadioFeed(f"the {name} radio", lambda: open_radio(name, seed=seed, scenario=scenario), channel)


@contextmanager
def _stopped_by_signals(stop: Callable[[], None]) -> Iterator[None]:
    """Let these signals end the run between two blocks. One that is ignored, as under nohup, stays so."""
    numbers = [
        n for n in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP) if signal.getsignal(n) != signal.SIG_IGN
    ]
    previous = {number: signal.signal(number, lambda *_: stop()) for number in numbers}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def _hand_over_unwritten(folder: "Folder") -> None:
    if unwritten := folder.unwritten:
        click.echo(b"".join(unwritten).decode(), err=True, nl=False)
    if unwritten or folder.lost:
        raise JamEdgeError(
            f"The disk refused the log in {folder.path}, so {len(unwritten):,} of its events are printed "
            f"above and {folder.lost:,} are lost: free some space."
        )


def _report(path: Path, folder: Path, run: str | None, hours: float | None, as_json: bool) -> None:
    from ..report.night import night_report

    save_report(path, night_report(folder, run, hours), as_json)
