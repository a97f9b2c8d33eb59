import shutil

import pytest

verilog = pytest.importorskip("jam_edge.overlays.verilog")


def test_it_marks_its_synchronizers_and_passes_the_lint(tmp_path):
    path = verilog.write_verilog(tmp_path)
    assert path.read_text().count("ASYNC_REG") == 4 * 6 + 3 * 2 + 6 + 2  # mailboxes, levels, FIFO, reset
    if not shutil.which("verilator"):
        pytest.skip("needs Verilator")
    verilog.lint(path)
