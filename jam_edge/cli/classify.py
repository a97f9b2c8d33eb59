"""jam-edge classify"""

import sys
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..errors import JamEdgeError
from ..files import refuse_overwrite
from . import options
from .output import print_json, print_table, progress, save_report

if TYPE_CHECKING:
    from ..recognition.classifier import Classifier
    from ..recordings.recording import Recording
    from ..recordings.stream import Stream
    from ..report.events import Digest

_PIPE = "-"


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(allow_dash=True, readable=False))
@options.rate
@options.format
@options.channel
@options.model
@options.baseline
@click.option(
    "--annotate",
    is_flag=True,
    help="Add the events to each SigMF recording as annotations. Other files get a SigMF copy.",
)
@options.json
@options.report
def classify(
    files: tuple[str, ...],
    rate: float | None,
    format: str | None,
    channel: int,
    model: Path | None,
    baseline: Path | None,
    annotate: bool,
    as_json: bool,
    report: Path | None,
) -> None:
    """Name and measure the interference in recordings.

    FILES are recordings, folders of them, or - for raw IQ on standard input. Raw IQ may need --rate and
    --format. Every sample is examined, and a bad file does not stop the others.
    """
    from ..recordings.reading import read
    from ..report.events import Digests

    if annotate and _PIPE in files:
        raise click.UsageError("Standard input cannot be annotated: save it as a file first.")
    names = _expand(files)
    alone = len(files) == 1 and (files[0] == _PIPE or not Path(files[0]).is_dir())
    quiet = read(baseline, rate, format) if baseline else None
    inputs: list[str | Path] = [*names, *filter(None, [model]), *(quiet.files if quiet else ())]
    inputs += [name.removesuffix("-meta") + "-data" for name in names]
    if report:
        refuse_overwrite(report, *inputs)

    @cache
    def classifier() -> "Classifier":
        from .loading import load_classifier

        return load_classifier(model, quiet, channel)

    if not alone:
        classifier()  # a bad model stops the run, while a lone bad file is refused without loading one
    digests = Digests()
    for name in names:
        shown = "standard input" if name == _PIPE else click.format_filename(name, shorten=alone)
        try:
            source = _open(name, rate, format)
            inputs += source.files
            digest = _examine(name, shown, source, classifier(), channel, annotate, as_json, not alone)
        except (JamEdgeError, OSError) as error:
            if alone or isinstance(error, BrokenPipeError):
                raise
            message = " ".join(str(error).split())
            digests.add_failure(shown, message)
            click.echo(f"Error: {message if shown in message else f'In {shown}: {message}'}", err=True)
        else:
            digests.add(digest)
    if not alone and not as_json:
        click.echo(digests.summary())
    if report:
        refuse_overwrite(report, *inputs)
        save_report(report, digest.report() if alone else digests.report(), as_json)
    if digests.failures:
        raise JamEdgeError(f"{digests.failures} of the {len(names)} files failed: see above.")


def _expand(files: tuple[str, ...]) -> list[str]:
    """Each recording once, in order. A SigMF pair counts once, whichever of its files are named."""
    found: dict[Path | None, str] = {}
    for file in files:
        inside = [*map(str, _recordings(Path(file)))] if file != _PIPE and Path(file).is_dir() else [file]
        if not inside:
            raise JamEdgeError(f"The folder {file} holds no recordings.")
        for name in inside:
            path = Path(name.replace(".sigmf-data", ".sigmf-meta")).absolute()
            found.setdefault(None if name == _PIPE else path, name)
    return list(found.values())


def _recordings(folder: Path) -> Iterator[Path]:
    from ..recordings.annotating import is_copy
    from ..recordings.reading import is_recording

    for entry in sorted(folder.rglob("*")):
        hidden = any(part.startswith(".") for part in entry.relative_to(folder).parts)
        if not hidden and is_recording(entry) and not is_copy(entry):
            yield entry


def _open(name: str, rate: float | None, format: str | None) -> "Recording | Stream":
    from ..recordings.reading import read
    from ..recordings.stream import open_stream

    return open_stream(sys.stdin.buffer, rate, format) if name == _PIPE else read(name, rate, format)


def _examine(
    name: str,
    shown: str,
    source: "Recording | Stream",
    classifier: "Classifier",
    channel: int,
    annotate: bool,
    as_json: bool,
    titled: bool,
) -> "Digest":
    """Print one recording's events, and annotate it if asked."""
    from ..recognition.events import find_events
    from ..recordings.recording import Recording
    from ..report.events import Digest
    from ..report.wording import measurements

    digest, events = Digest(shown, source, channel), []
    with progress("Classifying", source.samples, hidden=as_json or name == _PIPE) as advance:
        for event in find_events(source, classifier, channel, advance):
            digest.add(event)
            if annotate and event.label != "clean":
                events.append(event)
            if as_json:
                print_json(event.as_dict() | {"file": name})
    say: Callable[[str], None] = (lambda text: None) if as_json else click.echo
    if not as_json:
        if titled:
            click.secho(shown if shown.isprintable() else repr(shown), bold=True)
        print_table(digest.table())
    say(f"\n{digest.summary()}")
    if annotate and isinstance(source, Recording):
        from ..recordings import annotating

        marks = []
        for e in events:
            comment = ", ".join(f"{key} {value}" for key, value in measurements(e.verdict).items())
            box = e.start, e.duration, e.verdict.frequency, e.verdict.bandwidth
            marks.append(annotating.Mark(e.label, *box, comment))
        if meta := annotating.annotate(Path(name), source, channel, marks):
            say(f"Annotated {click.format_filename(meta)}")
    if titled:
        say("")
    return digest
