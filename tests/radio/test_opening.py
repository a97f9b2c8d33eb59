import subprocess
import sys

import numpy as np
import pytest

import jam_edge as je
from jam_edge.radio import opening


def test_sim_needs_no_pynq_and_emulated_says_how_to_get_it():
    program = """
import sys
sys.modules["pynq"] = None
import jam_edge as je
print(je.open_radio("sim").capture(8).samples)
try:
    je.open_radio("emulated")
except je.JamEdgeError as error:
    print(error)
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert result.stdout.startswith("8\n")
    assert "jam_edge[emulator]" in result.stdout


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("usrp", {}, "choose from sim, emulated, board"),
        ("sim", {"seed": -1}, "seed"),
        ("sim", {"bitfile": "a.bit"}, "no bitfile"),
        ("board", {}, "not a PYNQ board"),
    ],
)
def test_refusals(name, options, cause, monkeypatch, tmp_path):
    monkeypatch.setattr(opening, "_PYNQ_MARKER", tmp_path / "absent")
    with pytest.raises(je.JamEdgeError, match=cause):
        je.open_radio(name, **options)


def test_the_seed_fixes_the_samples():
    first, again, other = (je.open_radio("sim", seed=seed).capture(256).raw for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.fixture
def bitfile(blank_device, monkeypatch, tmp_path):
    """Dresses this machine as a board, with the emulator under it."""
    import pynq

    platform = blank_device.platform()
    monkeypatch.setattr(opening, "_PYNQ_MARKER", tmp_path)
    monkeypatch.setattr(pynq.Device, "_active_device", blank_device, raising=False)
    monkeypatch.setitem(sys.modules, "xrfdc", platform.xrfdc)
    monkeypatch.setitem(sys.modules, "xrfclk", platform.xrfclk)
    monkeypatch.setattr("jam_edge.radio.bring_up.time.sleep", lambda seconds: None)
    monkeypatch.delenv("BOARD", raising=False)
    monkeypatch.delenv("JAM_EDGE_BITFILE", raising=False)
    return platform.bitfile


def test_a_board_transmits_only_when_declared_cabled(bitfile, blank_device):
    for cabled in (False, "no"):
        with je.open_radio("board", bitfile=bitfile, cabled=cabled) as radio:
            assert radio.capture(64).raw.any()
            with pytest.raises(je.JamEdgeError, match="cabled=True"):
                radio.play([1.0])
            assert not blank_device.core.playing
    with je.open_radio("board", bitfile=bitfile, cabled=True) as radio:
        radio.play([1.0])
        assert blank_device.core.playing


def test_a_board_has_one_user_at_a_time(bitfile, monkeypatch):
    monkeypatch.setenv("JAM_EDGE_BITFILE", str(bitfile))
    with je.open_radio("board") as radio:
        for name in ("board", "board:base"):
            with pytest.raises(je.JamEdgeError, match="already open"):
                je.open_radio(name)
        assert radio.capture(64).raw.any()
    je.open_radio("board").close()


def test_a_board_is_known_by_its_name(bitfile, monkeypatch):
    for board, name in (("Pynq-Z2", "board"), ("ZCU208", "board:base")):
        monkeypatch.setenv("BOARD", board)
        with pytest.raises(je.JamEdgeError, match=f"this is a {board}"):
            je.open_radio(name, bitfile=bitfile)


def test_a_board_names_a_missing_overlay(bitfile):
    with pytest.raises(je.JamEdgeError, match="JAM_EDGE_BITFILE"):
        je.open_radio("board")
    with pytest.raises(je.JamEdgeError, match="Cannot read the overlay"):
        je.open_radio("board", bitfile=bitfile.with_name("absent.bit"))
