"""The jam-edge command: finds its subcommands, and turns every failure into one sentence."""

import gc
import signal
import sys
from collections.abc import Sequence
from functools import cached_property
from importlib.metadata import EntryPoint, entry_points

import click

from ..errors import JamEdgeError

_GROUP = "jam_edge.commands"
_BUILT_IN = {
    name: EntryPoint(name, f"jam_edge.cli.{name}:{name}", _GROUP)
    for name in (
        "demo",
        "classify",
        "learn",
        "generate",
        "capture",
        "null",
        "clean",
        "gps",
        "monitor",
        "calibrate",
        "sweep",
        "selftest",
    )
}


class _Commands(click.Group):
    """Imports a command's module only when it is asked for."""

    @cached_property
    def _added(self) -> dict[str, EntryPoint]:
        return {point.name: point for point in entry_points(group=_GROUP)}

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_BUILT_IN | self._added)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        point = _BUILT_IN.get(cmd_name) or self._added.get(cmd_name)
        try:
            return point.load() if point else None
        except ImportError as error:
            return _unavailable(cmd_name, error)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in (names := self.list_commands(ctx)):
            ctx.fail(f"No such command {args[0]!r}: choose from {', '.join(names)}.")
        return super().resolve_command(ctx, args)


def _unavailable(name: str, error: ImportError) -> click.Command:
    """Stands in for a command that cannot load, so that the others still work."""

    def refuse() -> None:
        raise JamEdgeError(f"The {name} command cannot load: {error}.")

    anything = {"ignore_unknown_options": True, "allow_extra_args": True}
    return click.Command(name, anything, refuse, help=f"Unavailable: {error}.")


@click.group(
    cls=_Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="jam_edge", message="jam-edge %(version)s")
@click.pass_context
def cli(context: click.Context) -> None:
    """Name, locate and remove interference to GNSS and satellite receivers.

    Start with: jam-edge demo --report demo.html
    """
    if not context.invoked_subcommand:
        click.echo(context.get_help())


def run(arguments: Sequence[str] | None = None) -> int:
    """Run a command line, and return its exit status."""
    try:
        return int(cli.main(arguments, "jam-edge", standalone_mode=False) or 0)
    except click.ClickException as error:
        message, status = error.format_message(), error.exit_code
    except (JamEdgeError, OSError) as error:
        message, status = str(error), 1
    except MemoryError:
        message, status = "There is not enough memory: ask for fewer samples.", 1
    except click.Abort:
        message, status = "Interrupted.", 130
    click.echo(f"Error: {' '.join(message.split())}", err=True)
    return status


def main() -> None:
    """The console script. A request to terminate unwinds, so the DAC stops and no partial file stays."""
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    # Importing numba makes many objects and no garbage: searching them took a fifth of a short command.
    gc.set_threshold(100_000)
    # Where Jupyter has installed this, sigmf's jsonschema spends 0.7 s on a grammar that SigMF never uses.
    sys.modules["rfc3987_syntax"] = None  # type: ignore[assignment]
    status = run()
    gc.freeze()  # or they are searched again on the way out
    sys.exit(status)
