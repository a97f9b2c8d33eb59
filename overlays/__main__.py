"""``python -m jam_edge.overlays FOLDER``: the work of ``make gateware``."""

import shutil
import subprocess
from pathlib import Path

import click

from .resources import BUDGET, DEVICE, synthesize, usage
from .verilog import lint, write_verilog
from .vivado import write_vivado_sources


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    """Write the core's Verilog and its Vivado build into FOLDER, lint it, and count its resources."""
    if not shutil.which("verilator"):
        raise click.ClickException("The lint needs Verilator: install it, as with apt install verilator.")
    folder.mkdir(parents=True, exist_ok=True)
    write_vivado_sources(folder)
    verilog = write_verilog(folder)
    try:
        lint(verilog)
        click.echo(f"{verilog} passes Verilator's lint. Yosys is mapping it, which takes a few minutes.")
        used = usage(synthesize(verilog))
    except subprocess.CalledProcessError as error:
        raise click.ClickException(f"{verilog} was refused: see the messages above.") from error
    for resource, count in used.items():
        click.echo(f"{resource:10}{count:8,g} of {DEVICE[resource]:8,}{count / DEVICE[resource]:7.1%}")
    if any(count >= BUDGET * DEVICE[resource] for resource, count in used.items()):
        raise click.ClickException(f"The core must take under {BUDGET:.0%} of each resource.")


if __name__ == "__main__":
    main()
