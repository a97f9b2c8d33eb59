"""Bad input is refused before ssh starts."""

import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jam_edge import JamEdgeError
from jam_edge.board_scripts.ssh import check_target
from jam_edge.cli.main import run


@pytest.mark.parametrize("target", ["xilinx@192.168.3.1", "lab-board", "a.b@pynq.local", "me@fe80::1%eth0"])
def test_usual_targets_pass(target):
    assert check_target(target) == target


@pytest.mark.parametrize(
    "target", ["", "-v", "me@-v", "-l@board", "me@board:22", "a b", "a;b", "$a", "a\n", "me@"]
)
def test_other_targets_are_refused(target):
    with pytest.raises(JamEdgeError, match="USER@HOST"):
        check_target(target)


@given(st.text("ab1@:.-_% ;$`'\n", max_size=5))
def test_no_target_is_an_option_or_shell_text(target):
    try:
        check_target(target)
    except JamEdgeError:
        return
    assert shlex.quote(target) == target
    assert not any(part.startswith("-") for part in target.split("@"))


@pytest.mark.parametrize(
    "option, message",
    [
        ("--bitfile=ours.bit", "ours.hwh is missing"),
        ("--bitfile=ours.xsa", "not a .bit file"),
        ("--source=.", "not a checkout"),
        ("--radio=bord", "choose from"),
    ],
)
def test_bad_options(option, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", "")  # there is no ssh to start
    (tmp_path / "ours.bit").write_text("bits")
    assert run(["deploy", "me@127.0.0.1", option])
    assert message in capsys.readouterr().err
