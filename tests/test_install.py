"""The wheel, unpacked away from the checkout."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]

DEMO = """
import os, sys
sys.modules.update(torch=None, brevitas=None, pynq=None, amaranth=None, pyfftw=None)  # not importable
import jam_edge.cli.main as cli
assert cli.__file__.startswith(os.getcwd())
sys.exit(cli.run(["demo", "--report", "demo.html"]))
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    work = tmp_path_factory.mktemp("install")
    junk = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "dist", "runs", "venv")
    source = shutil.copytree(ROOT, work / "source", ignore=junk)
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", work, source]  # by way of the sdist
    subprocess.run(build, check=True, capture_output=True)
    (wheel,) = work.glob("*-py3-none-any.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(work / "site")
    return work / "site"


def test_the_wheel_holds_one_namespace_with_its_data(installed):
    assert {path.name.split("-")[0] for path in installed.iterdir()} == {"jam_edge"}
    data = ("py.typed", "models/*.onnx", "report/templates/*.css", "notebooks/*.ipynb", "overlays/*.tcl")
    for pattern in (*data, "quantize/__init__.py", "board_scripts/on_board/install.py"):
        assert list((installed / "jam_edge").glob(pattern)), pattern


def test_the_demo_runs_without_the_extras(installed):
    done = subprocess.run([sys.executable, "-c", DEMO], cwd=installed, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "8 of 8" in (installed / "demo.html").read_text("utf-8")
