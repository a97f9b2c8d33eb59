"""Builds jam_edge's wheel, and gathers the wheels of its libraries for a board."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from importlib.metadata import PathDistribution
from pathlib import Path

import tomli

from jam_edge.errors import JamEdgeError

from .board import Board

# pip's --platform and --python-version choose files, but it still evaluates markers such as
# python_version < "3.11" for the host. This runs pip with the board's values instead.
_PIP_FOR_BOARD = """
import json, runpy, sys
from pip._vendor.packaging.markers import Marker
board, evaluate = json.loads(sys.argv.pop(1)), Marker.evaluate
Marker.evaluate = lambda self, environment=None, **more: evaluate(self, board | (environment or {}), **more)
runpy.run_module("pip", run_name="__main__")
"""


def find_checkout(source: Path | None) -> Path:
    """Return ``source``, or else the checkout that holds the working folder or this file."""
    for folder in [source] if source else [Path.cwd(), *Path.cwd().parents, Path(__file__).parents[1]]:
        settings = folder / "pyproject.toml"
        try:
            if tomli.loads(settings.read_text("utf-8"))["project"]["name"] == "jam_edge":
                return folder
        except (OSError, KeyError, ValueError):
            continue
    raise JamEdgeError(f"{source or Path.cwd()} is not a checkout of jam_edge: name one with --source.")


def build_wheel(checkout: Path, folder: Path) -> Path:
    """Build from a copy, so that no stale build folder gets in. The same source gives the same bytes."""
    source = folder / "source"
    source.mkdir()
    for path in checkout.iterdir():
        if (path / "__init__.py").exists():
            shutil.copytree(path, source / path.name, ignore=shutil.ignore_patterns(".*", "__pycache__"))
        elif path.name in ("pyproject.toml", "setup.py", "README.md", "LICENSE"):
            shutil.copy(path, source)
    _run(["-m", "pip", "wheel", "--no-deps", "-w", str(folder), str(source)], "Cannot build jam_edge")
    (wheel,) = folder.glob("*.whl")
    return wheel


def gather(wheel: Path, board: Board, cache: Path) -> list[Path]:
    """Return every wheel that ``wheel`` may need on the board. Only a new set of needs is downloaded."""
    with zipfile.ZipFile(wheel) as archive:
        (info,) = (path for path in zipfile.Path(archive).iterdir() if path.name.endswith(".dist-info"))
        needs = PathDistribution(info).requires  # type: ignore[arg-type, unused-ignore]
    python = board.markers["python_full_version"]
    key = json.dumps([needs, python, board.platforms, board.constraints])
    folder = cache / hashlib.sha256(key.encode()).hexdigest()[:12]
    if not folder.is_dir():
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as work:
            limits, partial = Path(work, "limits.txt"), Path(work, "wheels")
            limits.write_text(board.constraints)
            pip = ["-c", _PIP_FOR_BOARD, json.dumps(board.markers), "download", "--only-binary=:all:"]
            tags = [f"--python-version={python}", *(f"--platform={name}" for name in board.platforms)]
            files = ["--constraint", str(limits), "--dest", str(partial), str(wheel)]
            _run([*pip, *tags, *files], f"Cannot gather wheels for the board ({board})")
            (partial / wheel.name).unlink()
            partial.rename(folder)
    return sorted(folder.glob("*.whl"))


def _run(arguments: list[str], failure: str) -> None:
    environment = os.environ | {"SOURCE_DATE_EPOCH": "315532800"}  # 1980, the first date that zip can hold
    done = subprocess.run([sys.executable, *arguments], capture_output=True, env=environment)
    if done.returncode:
        lines = done.stderr.decode(errors="replace").strip().splitlines()
        cause = "; ".join(line for line in lines if "error:" in line.lower()) or " ".join(lines[-1:])
        raise JamEdgeError(f"{failure}, so check that pip works on this host: {cause.rstrip('.')}.")
