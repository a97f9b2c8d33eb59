"""Every notebook, as ``pynq get-notebooks`` delivers it, run on the emulator."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import jam_edge as je

nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
pytest.importorskip("pynq")

FOLDER = Path(__file__).parents[2] / "notebooks"
NOTEBOOKS = sorted(path.name for path in FOLDER.glob("*.ipynb"))
DOCUMENTED = {"jam_edge", "jam_edge.notebooks", "jam_edge.workflows.nulling"}

# What each notebook's text promises, checked in a last cell.
PROMISES = {
    "1_first_capture.ipynb": """
assert verdict.label == "chirp" and abs(verdict.sweep_period - 40e-6) < 1e-6
assert abs(verdict.bandwidth - 30e6) < 2e6""",
    "2_live_view.ipynb": """
import time
assert not view.running  # running this cell stopped it
view.start()
view.waveform.value = "cw"
while view.running and not (view.verdict and view.verdict.label == "cw"):
    time.sleep(0.02)
assert view.running
view.stop()""",
    "3_teach_a_jammer.ipynb": """
assert [v.label for v in verdicts] == ["van", "truck", "chirp"]
assert "van" in je.Classifier.load("van_and_truck.onnx").labels""",
    "4_calibrate_and_null.ipynb": """
assert [(round(d.azimuth / 5), round(d.elevation / 5)) for d in found] == [(26, 5), (46, 6)]
assert not nulling.before.satellites and len(nulling.after.satellites) >= 4""",
    "5_recognition_paper.ipynb": """
assert right[:, -1].sum() >= 20 and right[:, 0].sum() < right[:, -1].sum()""",
    "6_nulling_paper.ipynb": """
assert all(-16 < case["dnn"] < -13.9 for case in (one, two, mismatched))
assert mismatched["paper_dnn"] < mismatched["dnn"] - 10""",
}


@pytest.fixture(scope="module")
def delivered(tmp_path_factory):
    folder = tmp_path_factory.mktemp("delivered")
    pynq = Path(sys.executable).with_name("pynq")
    command = [pynq, "get-notebooks", "jam_edge", "--ignore-overlays", "--path", folder]
    path = {"PATH": str(pynq.parent)}  # where it looks for its subcommands
    subprocess.run(command, check=True, cwd=folder, env=path)
    return folder / "jam_edge"


def test_get_notebooks_delivers_the_notebooks_and_their_scenarios(delivered):
    assert {path.name for path in delivered.glob("[!.]*")} == {*PROMISES, "sky.toml", "splitter.toml"}


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_runs_and_keeps_its_promises(delivered, name):
    notebook = nbformat.read(delivered / name, 4)
    notebook.cells.append(nbformat.v4.new_code_cell(PROMISES[name]))
    nbclient.NotebookClient(notebook, timeout=300, resources={"metadata": {"path": delivered}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert [output for output in outputs if "data" not in output] == []  # warnings, and pictures that failed
    plain = [output.data["text/plain"] for output in outputs if set(output.data) == {"text/plain"}]
    assert plain == ["'emulated'"]  # every other result draws itself


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_is_stored_bare_and_uncabled_and_uses_the_public_api(name):
    notebook = nbformat.read(FOLDER / name, 4)
    nbformat.validate(notebook)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs or cell.execution_count for cell in cells)
    source = "\n".join(cell.source for cell in cells)
    assert source.count("CABLED = ") == source.count("\nCABLED = False") == 1
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("jam_edge"):
            assert node.module in DOCUMENTED
        elif isinstance(node, ast.Attribute):
            assert not node.attr.startswith("_")
            assert ast.unparse(node.value) != "je" or node.attr in je.__all__
        elif isinstance(node, ast.keyword) and node.arg == "cabled":
            assert ast.unparse(node.value) == "CABLED"
