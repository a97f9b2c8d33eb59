"""Deployment with real ssh, pip and wheels. The package and its libraries are miniatures, for speed."""

import os
import platform
import pty
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from importlib.metadata import distribution
from pathlib import Path
from types import SimpleNamespace

import pytest

from jam_edge.board_scripts import wheels
from jam_edge.board_scripts.board import Board

# A build backend that hands over the wheel beside it.
PROJECT = """
[project]
name = "jam_edge"
[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]
"""
BACKEND = """
import pathlib, shutil
def build_wheel(folder, *_, **__):
    return pathlib.Path(shutil.copy(next(pathlib.Path("backend").glob("*.whl")), folder)).name
"""
MAIN = """
import os, sys, jam_edge, numpy, pynq
def main():
    print(jam_edge.NAME, *sys.argv[1:], "numpy", numpy.V, "pynq", pynq.V, os.environ.get("JAM_EDGE_BITFILE"))
    sys.exit(jam_edge.NAME == "broken")
"""
STATUS = "from jam_edge.cli.main import main; main()"


def make_wheel(folder, name, version, needs=(), files=None, tag="py3-none-any"):
    info = f"{name}-{version}.dist-info"
    metadata = [
        f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}",
        *(f"Requires-Dist: {n}" for n in needs),
    ]
    contents = (files or {f"{name}/__init__.py": f"V = '{version}'"}) | {
        f"{info}/METADATA": "\n".join(metadata),
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}",
        f"{info}/RECORD": "",
    }
    path = folder / f"{name}-{version}-{tag}.whl"
    with zipfile.ZipFile(path, "w") as archive:
        for member, text in contents.items():
            archive.writestr(zipfile.ZipInfo(member), text)
    return path


@pytest.fixture
def index(tmp_path, monkeypatch):
    """The only place where the host's pip finds wheels."""
    folder = tmp_path / "index"
    folder.mkdir()
    for name, value in {"NO_INDEX": "1", "FIND_LINKS": str(folder), "CONFIG_FILE": os.devnull}.items():
        monkeypatch.setenv(f"PIP_{name}", value)
    return folder


@pytest.fixture
def board(tmp_path, index):
    """An image with an old numpy, and a checkout to deploy to it."""
    image, source, notebooks = (tmp_path / name for name in ("the $image", "checkout", "my 'note; books"))
    venv.create(image, symlinks=True)
    site = Path(sysconfig.get_path("purelib", vars={"base": image}))
    (site / "pip").symlink_to(distribution("pip").locate_file("pip"))  # importing pip breaks pynq's import
    for name, version, needs in [("numpy", "1.21.5", []), ("pynq", "3.0.1", ["rich<14"]), ("rich", "12", [])]:
        shutil.unpack_archive(make_wheel(tmp_path, name, version, needs), site, "zip")
    for name, version in [
        ("numpy", "1.26.4"),
        ("numpy", "2.2"),
        ("pynq", "4"),
        ("rich", "13"),
        ("rich", "14"),
    ]:
        make_wheel(index, name, version)
    (source / "backend").mkdir(parents=True)
    (source / "backend/__init__.py").write_text(BACKEND)
    (source / "pyproject.toml").write_text(PROJECT)
    notebooks.mkdir()

    def write(name):
        files = {
            "jam_edge/__init__.py": f"NAME = '{name}'",
            "jam_edge/cli/main.py": MAIN,
            "jam_edge/board_scripts/warm_up.py": "print('warm')",
            "jam_edge/notebooks/first.ipynb": f"first {name}",
            "jam_edge/notebooks/live.ipynb": f"live {name}",
        }
        make_wheel(source / "backend", "jam_edge", "1", ["numpy>=1.22", "rich>=13"], files)

    def says():
        return subprocess.check_output([image / "bin/python", "-Ic", STATUS], text=True).strip()

    write("one")
    places = {
        "python": image / "bin/python",
        "source": source,
        "notebooks": notebooks,
        "cache": tmp_path / "c",
    }
    options = [f"--{name}={path}" for name, path in places.items()]
    home, notebooks = image / "share/jam_edge", notebooks / "jam_edge"
    return SimpleNamespace(options=options, write=write, says=says, site=site, home=home, notebooks=notebooks)


def test_install_repeat_failure_and_upgrade(deploy, board, index, tmp_path):
    for suffix in ("bit", "hwh"):
        (tmp_path / f"ours.{suffix}").write_text(suffix)
    printed = deploy(*board.options, "--bitfile", tmp_path / "ours.bit")
    first = (board.home / "current").resolve()
    working = f"numpy 1.26.4 pynq 3.0.1 {first}/overlay/ours.bit"
    assert f"one selftest --radio=board --no-transmit {working}" in printed and "warm" in printed
    assert board.says() == f"one {working}"
    assert "1.21.5" in (board.site / "numpy/__init__.py").read_text()
    assert list(first.glob("lib/*/site-packages/rich-13.dist-info"))  # the newest that pynq accepts
    assert (board.notebooks / "live.ipynb").read_text() == "live one"

    shutil.rmtree(index)  # from here on the host is offline too
    (board.notebooks / "live.ipynb").write_text("my work")
    printed = deploy(*board.options)
    assert "already on the board" in printed and "one selftest --radio=board " in printed
    assert sorted(path.read_text() for path in board.notebooks.iterdir()) == ["first one", "my work"]

    board.write("broken")
    assert "Error: The self-test failed" in deploy(*board.options, fails=True)
    assert board.says() == f"one {working}"
    assert (board.notebooks / "first.ipynb").read_text() == "first one"

    board.write("two")
    deploy(*board.options)
    name, *_, bitfile = board.says().split(" ", 5)
    assert name == "two" and Path(bitfile).with_suffix(".hwh").read_text() == "hwh"
    assert set((board.home / "releases").iterdir()) == {first, (board.home / "current").resolve()}
    assert (board.notebooks / "live.ipynb").read_text() == "my work"
    assert sorted(path.read_text() for path in board.notebooks.iterdir()) == [
        "first two",
        "live two",
        "my work",
    ]


def test_sudo_asks_for_its_password_on_the_terminal(sshd, deploy, board, request):
    (sshd.home / "password").write_text("xilinx")
    request.addfinalizer((sshd.home / "password").unlink)
    assert "deploy from a terminal" in deploy(*board.options, fails=True)
    assert not board.home.exists()

    ours, theirs = pty.openpty()
    line = [sys.executable, "-c", STATUS, *sshd.line, *board.options]
    with subprocess.Popen(line, stdin=theirs, stdout=subprocess.PIPE) as command:
        printed = b""
        while not printed.endswith(b"password: ") and (more := command.stdout.read1()):
            printed += more
        os.write(ours, b"xilinx\n")
        printed += command.communicate(timeout=120)[0]
    os.close(ours)
    os.close(theirs)
    assert b"--radio=board:base" in printed and b"Deployed" in printed
    assert board.says() == "one numpy 1.26.4 pynq 3.0.1 None"


@pytest.mark.parametrize("key, message", [(None, "is unknown"), ("user.pub", "has changed")])
def test_a_wrong_host_key_stops_it(sshd, deploy, board, tmp_path, key, message):
    known = f"[127.0.0.1]:{sshd.port} {(sshd.home / key).read_text()}" if key else ""
    (tmp_path / "known").write_text(known)
    settings = f"UserKnownHostsFile {tmp_path}/known\n{(sshd.home / 'ssh_config').read_text()}"
    (tmp_path / "config").write_text(settings)
    assert message in deploy(*board.options, "--ssh-config", tmp_path / "config", fails=True)
    assert (tmp_path / "known").read_text() == known and not board.home.exists()


def test_a_board_without_pynq_is_refused(deploy, board, tmp_path):
    assert "boot a PYNQ image" in deploy(*board.options, "--python", tmp_path / "none", fails=True)
    shutil.rmtree(board.site / "pynq-3.0.1.dist-info")
    assert "has no pynq" in deploy(*board.options, fails=True)


def test_wheels_suit_the_board_and_not_the_host(index, tmp_path):
    needs = [
        "numpy",
        "old; python_version == '3.10'",
        f"absent; python_full_version == '{platform.python_version()}'",
    ]
    wheel = make_wheel(tmp_path, "jam_edge", "1", needs)
    right = [
        make_wheel(index, "numpy", "1.24", tag="cp310-cp310-manylinux_2_28_aarch64"),
        make_wheel(index, "old", "1"),
    ]
    make_wheel(index, "numpy", "1.25", tag="cp310-cp310-manylinux_2_39_aarch64")
    make_wheel(index, "numpy", "1.26", tag="cp310-cp310-manylinux_2_28_x86_64")
    make_wheel(index, "numpy", "1.27", tag="cp311-cp311-manylinux_2_28_aarch64")
    make_wheel(index, "numpy", "2.0", tag="cp310-cp310-manylinux_2_28_aarch64")
    markers = {"python_version": "3.10", "python_full_version": "3.10.4", "platform_machine": "aarch64"}
    found = wheels.gather(wheel, Board(markers, "2.35", {"pynq": "3.0.1"}, [], [], False), tmp_path / "cache")
    assert [path.name for path in found] == [path.name for path in right]
