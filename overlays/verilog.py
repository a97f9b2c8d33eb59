"""The core as Verilog, and its lint."""

import subprocess
from pathlib import Path

from amaranth.back import verilog

from jam_edge.files import atomic_write
from jam_edge.radio.design import CORE

from .core import Core

# Yosys writes Verilog that relies on implicit extension, and on a default assigned before each case.
_WAIVED = ("WIDTH", "CASEINCOMPLETE")


def write_verilog(folder: Path) -> Path:
    """Write the core into ``folder``, as a module with the name of its IP."""
    core, path = Core(), folder / f"{CORE.vlnv.split(':')[2]}.v"
    ports = [(name, signal, None) for name, signal in core.ports().items()]
    with atomic_write(path) as file:
        file.write(verilog.convert(core, name=path.stem, ports=ports, emit_src=False).encode())
    return path


def lint(path: Path) -> None:
    """Raise ``CalledProcessError`` if Verilator has any warning that is not waived."""
    waivers = [f"-Wno-{warning}" for warning in _WAIVED]
    subprocess.run(["verilator", "--lint-only", *waivers, "--top-module", path.stem, path], check=True)
