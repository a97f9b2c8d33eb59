"""What a monitor shows: a live panel in a terminal, else plain lines or JSON Lines."""

import sys
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

import click
from rich.console import Console, Group
from rich.live import Live
from rich.panel import Panel
from rich.text import Text

from ..monitoring.monitor import Monitor
from ..monitoring.records import Fault, LoggedEvent, Record, Status, as_dict
from ..report.watching import clock, event_line, length, status_line
from ..report.wording import measurements
from .output import print_json

_REFRESH = 0.25  # seconds


def _printable(text: str) -> str:
    """Users' text can neither break a line nor steer the terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def _line(record: Record) -> str:
    if isinstance(record, Fault):
        return _printable(f"{clock(record.time)}  Fault: {record.message}")
    return _printable(event_line(record)) if isinstance(record, LoggedEvent) else status_line(record)


class View:
    """Prints a line for each record. In a terminal, they scroll above a panel of the present state."""

    def __init__(self, as_json: bool) -> None:
        self._as_json = as_json
        self._live: Live | None = None
        self._drawn = 0.0
        self._unread = False
        self._unprinted: deque[Text] = deque()

    @contextmanager
    def showing(self) -> Iterator[None]:
        """Keep the panel on the screen."""
        if self._as_json or not sys.stdout.isatty():
            yield
            return
        self._live = Live(console=Console(), auto_refresh=False, transient=True)
        self._live.start()
        try:
            yield
        finally:
            with suppress(OSError):  # the terminal may be gone
                self._print(self._live)
                self._live.stop()
            self._live = None

    def hear(self, record: Record) -> None:
        """Show a record. Output that goes to a full disk must not end the watch."""
        try:
            if self._as_json:
                print_json(as_dict(record))
            elif self._live:
                self._unprinted.append(Text(_line(record), "red" if isinstance(record, Fault) else ""))
            else:
                click.echo(_line(record))
        except BrokenPipeError:
            self._unread = True
        except OSError:
            pass

    def draw(self, monitor: Monitor) -> None:
        """Renew the panel, if that is due. Stop the monitor if the reader of its output has gone."""
        if self._unread:
            monitor.stop()
        if self._live and time.monotonic() - self._drawn >= _REFRESH:
            self._drawn = time.monotonic()
            with suppress(OSError):
                self._print(self._live)
                self._live.update(_panel(monitor.status(), list(monitor.troubles.values())), refresh=True)

    def _print(self, live: Live) -> None:
        lines, self._unprinted = self._unprinted, deque()
        if lines:
            live.console.print(Group(*lines))


def _panel(status: Status, troubles: list[str]) -> Panel:
    if event := status.open:
        figures = ", ".join(f"{name} {value}" for name, value in measurements(event.verdict).items())
        status = replace(status, events=event.number)
        label = (_printable(event.verdict.label), "bold yellow")
        now = Text.assemble(label, f" for {length(event.duration)}: {figures}")
    else:
        now = Text("clean", "bold green") if status.examined and not troubles else Text("no event", "bold")
    lines = [now, Text(status_line(status)), *(Text(_printable(trouble), "red") for trouble in troubles)]
    title = Text(_printable(f"Watching {status.source}"))
    return Panel(
        Group(*lines), title=title, title_align="left", subtitle="Ctrl-C stops", subtitle_align="right"
    )
