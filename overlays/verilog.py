"""The core as Verilog, and its lint."""

import re
import subprocess
from pathlib import Path

from amaranth.back import verilog

from jam_edge.files import atomic_write
from jam_edge.radio.design import CORE

from .core import Core

# Yosys writes Verilog that relies on implicit extension, and on a default assigned before each case.
_WAIVED = ("WIDTH", "CASEINCOMPLETE")
# Block RAM starts as zeros anyway, and a line for each word costs synthesis minutes.
_ZERO_WORD = re.compile(r"^ +\w+\[\d+\] = \d+'[dh]0+;\n", re.MULTILINE)
# Vivado must keep these as adjacent flip-flops, and not fold them into a shift register.
_SYNCHRONIZER = re.compile(r"^  reg (\[\d+:0\] )?stage\d\b", re.MULTILINE)


def write_verilog(folder: Path) -> Path:
    """Write the core into ``folder``, as a module with the name of its IP."""
    core, path = Core(), folder / f"{CORE.vlnv.split(':')[2]}.v"
    ports = [(name, signal, None) for name, signal in core.ports().items()]
    text = verilog.convert(core, name=path.stem, ports=ports, emit_src=False)
    text = _SYNCHRONIZER.sub(r'  (* ASYNC_REG = "TRUE" *)\n\g<0>', _ZERO_WORD.sub("", text))
    with atomic_write(path) as file:
        file.write(text.encode())
    return path


def lint(path: Path) -> None:
    """Raise ``CalledProcessError`` if Verilator has any warning that is not waived."""
    waivers = [f"-Wno-{warning}" for warning in _WAIVED]
    subprocess.run(["verilator", "--lint-only", *waivers, "--top-module", path.stem, path], check=True)
