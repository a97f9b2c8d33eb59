"""The build script, run by tclsh with Vivado's commands only recorded. It is no test of Vivado."""

import re
import shutil
import subprocess

import pytest

from jam_edge.radio.design import CORE, DMA, RFDC

vivado = pytest.importorskip("jam_edge.overlays.vivado")

RECORDER = """
proc unknown {command args} {
    if {[string match get_bd_* $command]} { return [lindex $args 0] }
    if {$command eq "get_property"} { return [dict get {PROGRESS 100% STATS.WNS -0.1} [lindex $args 0]] }
    puts "$command $args"
}
source build.tcl
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    if not shutil.which("tclsh"):
        pytest.skip("needs tclsh")
    folder = tmp_path_factory.mktemp("vivado")
    vivado.write_vivado_sources(folder)
    (folder / "recorder.tcl").write_text(RECORDER)
    return subprocess.run(["tclsh", "recorder.tcl", "boards"], cwd=folder, capture_output=True, text=True)


def test_it_runs_to_the_end_and_refuses_missed_timing(run):
    assert run.stderr.startswith("The overlay misses its timing")


def test_blocks_are_where_the_driver_looks(run):
    for block in (CORE, DMA, RFDC):
        assert f"-vlnv {block.vlnv} {block.name}\n" in run.stdout
        assert re.search(f"-offset {block.address:#x} -range {block.size:#x} .* {block.name}/", run.stdout)


def test_every_port_of_the_core_is_wired(run):
    from amaranth import Fragment

    from jam_edge.overlays.core import Core

    Fragment.get(core := Core(), None)
    ports = {re.sub(r"^([sm]_axi\w*)_[a-z]+$", r"\1", name) for name in core.ports()}
    assert set(re.findall(r"connect_bd_\w+ (?:\S+ )?core/(\w+)", run.stdout)) == ports
    for wire in ("rfdc/m22_axis core/s_axis_adc0i", "rfdc/m01_axis core/s_axis_adc3q", "dac rfdc/s20_axis"):
        assert wire in run.stdout  # ADC_A, ADC_D and DAC_A, as in AMD's base overlay
