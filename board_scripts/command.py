"""jam-edge deploy, which joins the command line through an entry point."""

from pathlib import Path

import click

from jam_edge.cli import options

_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.argument("target", metavar="USER@HOST")
@click.option("--bitfile", type=options.FILE, help="The overlay's .bit file, with its .hwh beside it.")
@click.option(
    "--radio",
    metavar="NAME",
    help="The radio to self-test.  [default: board once an overlay is deployed, else board:base]",
)
@click.option("--port", type=click.IntRange(1, 65535), metavar="N", help="The port of the board's ssh.")
@click.option(
    "--ssh-config",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Use this instead of ~/.ssh/config.",
)
@click.option(
    "--python",
    metavar="PATH",
    default="/usr/local/share/pynq-venv/bin/python3",
    show_default=True,
    help="The Python that runs Jupyter on the board.",
)
@click.option("--notebooks", metavar="PATH", default="", help="Jupyter's folder on the board, if not PYNQ's.")
@click.option("--source", type=_FOLDER, help="The checkout to deploy, if not the one that you are in.")
@click.option(
    "--cache",
    type=_FOLDER,
    default="~/.cache/jam_edge/wheels",
    show_default=True,
    help="Where the host keeps the board's wheels.",
)
def deploy(
    target: str,
    bitfile: Path | None,
    radio: str | None,
    port: int | None,
    ssh_config: Path | None,
    python: str,
    notebooks: str,
    source: Path | None,
    cache: Path,
) -> None:
    """Install on a PYNQ board over ssh. The board needs no internet."""
    from jam_edge.radio.opening import RADIOS

    from . import deploying, ssh, wheels

    if radio and radio not in RADIOS:
        raise click.BadParameter(f"choose from {', '.join(RADIOS)}.", param_hint="--radio")
    overlay = deploying.overlay_files(bitfile) if bitfile else []
    checkout = wheels.find_checkout(source)
    with ssh.connect(target, port, ssh_config) as connection:
        deploying.deploy(
            connection,
            checkout,
            python=python,
            overlay=overlay,
            radio=radio,
            notebooks=notebooks,
            cache=cache.expanduser(),
            say=click.echo,
        )
    click.echo("Deployed. Open the jam_edge folder in the board's Jupyter, and restart any running kernel.")
