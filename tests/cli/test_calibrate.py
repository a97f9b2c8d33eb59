import json
from pathlib import Path

import numpy as np
import pytest

import jam_edge as je
from jam_edge.cli.main import run
from jam_edge.recordings.writing import write_sigmf

SCENARIO = """
[mismatch]
gain_db = 1
phase = 30
skew = 1e-9
[[jammers]]
waveform = "band_noise"
azimuth = 120
elevation = 35
jnr_db = 30
"""


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_scenarios_calibration_puts_its_jammer_in_place(capsys):
    Path("sky.toml").write_text(SCENARIO)
    assert run(["calibrate", "--scenario", "sky.toml", "-o", "cal.json", "--json"]) == 0
    assert [json.loads(line)["channel"] for line in capsys.readouterr().out.splitlines()] == [0, 1, 2, 3]
    with je.open_radio("sim", seed=5, scenario="sky.toml") as radio:
        iq = radio.capture(8192).raw
    (found,) = je.find_directions(iq, je.Array.circular(4), calibration=je.Calibration.load("cal.json"))
    assert (found.azimuth, found.elevation) == pytest.approx((120, 35), abs=2)


def test_the_radios_epoch_is_stored(monkeypatch):
    with je.open_radio("sim") as radio:
        monkeypatch.setattr(type(radio), "epoch", "first start")
    assert run(["calibrate", "-o", "cal.json"]) == 0
    with pytest.raises(je.JamEdgeError, match="stale"):
        je.Calibration.load("cal.json").check(4, epoch="second start")
    assert je.Calibration.load("cal.json").epoch == "first start"


def test_a_recorded_tone(capsys):
    noise = np.random.default_rng(0).normal(0, 0.001, (2, 8192)).view(complex)
    iq = np.outer([0.1, -0.2], np.exp(0.77j * np.arange(4096))) + noise
    write_sigmf("tone", [iq.astype(np.complex64)], 1e6, 1.2e9)
    assert run(["calibrate", "tone.sigmf-meta", "-o", "cal.json"]) == 0
    printed = capsys.readouterr().out
    assert all(words in printed for words in ("+6.02 dB", "inverted", "cannot give delays"))
    assert je.Calibration.load("cal.json").center_frequency == 1.2e9
    assert run(["calibrate", "tone.sigmf-meta", "-o", "tone.sigmf-data"]) == 1
    assert "would replace the recording" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--level", "-60"], "too weak"),
        (["x.cf32", "--radio", "sim"], "not both"),
        (["--rate", "1M"], "recording"),
    ],
)
def test_failures_write_nothing(capsys, arguments, words):
    assert run(["calibrate", "-o", "cal.json", *arguments])
    assert words in capsys.readouterr().err and not Path("cal.json").exists()


def test_a_recording_carries_its_epoch_to_the_calibration_and_to_null(jam_edge, monkeypatch):
    for name in ("first", "second"):
        monkeypatch.setattr("jam_edge.radio.guarded.GuardedRadio.epoch", name)
        jam_edge(f"capture -o {name} -n 8192 --play band_noise")
    jam_edge("calibrate first.sigmf-meta -o cal.json")
    jam_edge("null first.sigmf-meta --calibration cal.json")
    assert "stale" in jam_edge("null second.sigmf-meta --calibration cal.json", fails=True)
