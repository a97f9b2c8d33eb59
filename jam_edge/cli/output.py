"""Printing: tables and progress for people, JSON Lines for programs."""

import json
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from ..report import wording
from ..report.parts import Badge, Report, Table

_COLOURS = {"good": "bold green", "alert": "bold yellow", "bad": "bold red"}


def print_json(record: Mapping[str, Any]) -> None:
    """Print one line of JSON."""
    click.echo(json.dumps(record, default=float))


def print_table(table: Table) -> None:
    """Print a table. Its text is never read as markup, nor cut short."""
    from rich import box, console, text
    from rich import table as rich_table

    grid = rich_table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column in table.columns:
        numeric = column in table.numeric
        grid.add_column(
            text.Text(column), justify="right" if numeric else "left", no_wrap=numeric, overflow="fold"
        )
    for row in table.rows:
        grid.add_row(*(text.Text(str(c), _COLOURS[c.tone] if isinstance(c, Badge) else "") for c in row))
    console.Console(width=None if sys.stdout.isatty() else 200).print(grid)


@contextmanager
def progress(title: str, total: int, hidden: bool = False) -> Iterator[Callable[[int], None]]:
    """Yield a function that advances a bar. The bar shows only in a terminal, and goes when done."""
    if hidden or not sys.stderr.isatty():
        yield lambda steps: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(title, total=total)
        yield lambda steps: bar.advance(task, steps)


def save_report(path: Path, report: Report, as_json: bool) -> None:
    """Write a report, and tell people where it is."""
    from ..report.page import write_report

    write_report(path, report)
    if not as_json:
        click.echo(f"Wrote {click.format_filename(path)}")


def print_stored(path: Path, channels: int, samples: int, sample_rate: float, as_json: bool) -> None:
    """Say what a new recording holds."""
    if as_json:
        print_json({"path": str(path), "channels": channels, "samples": samples, "sample_rate": sample_rate})
    else:
        size = f"{wording.count(channels, 'channel')} of {wording.count(samples, 'sample')}"
        click.echo(f"Wrote {click.format_filename(path)}: {size} at {wording.rate(sample_rate)}")
