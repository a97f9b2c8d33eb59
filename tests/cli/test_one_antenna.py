import json
from pathlib import Path

import numpy as np
import pytest

import jam_edge as je
from jam_edge.cli.main import run
from jam_edge.recordings.writing import write_sigmf
from jam_edge.signals.formulas import white_noise
from jam_edge.signals.gps import ca_signal

RATE, N = 4e6, 300000
SKY = white_noise(N, np.random.default_rng(0)) + np.float32(0.1) * ca_signal(12, RATE, N, 2500, 1000)
JAMMED = SKY + 300 * white_noise(N, np.random.default_rng(1)) * (np.arange(N) % 2000 < 300)


@pytest.fixture
def call(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_sigmf("jammed", [np.array([JAMMED, SKY], np.complex64)], RATE, 1575.42e6)

    def call(line, fails=False):
        status = run(line.split())
        out, err = capsys.readouterr()
        assert bool(status) == fails, err
        return err if fails else [json.loads(s) for s in out.splitlines()] if "--json" in line else out

    return call


def test_cleaning_brings_the_satellite_back(call):
    assert call("gps jammed --json") == []
    assert "Found no satellites" in call("gps jammed --milliseconds 2 --report none.html")
    assert "sweeps or pulses in 100%" in call("clean jammed -o out --report clean.html")
    assert "won back" in Path("clean.html").read_text()
    assert je.read("out").center_frequency == 1575.42e6
    np.testing.assert_array_equal(np.fromfile("out.sigmf-data", "<c8"), je.excise(JAMMED, RATE))
    (found,) = call("gps out --json --start 30ms --report gps.html")
    assert found == pytest.approx({"prn": 12, "doppler": 2500, "code_phase": 1000, "cn0_dbhz": 45.3}, 0.02)
    assert "PRN 12" in Path("gps.html").read_text()


def test_a_quiet_channel_is_copied(call):
    (result,) = call("clean jammed -o out --channel 1 --json")
    assert (result["removed_db"], result["notched"], result["masked"], result["samples"]) == (0, 0, 0, N)
    np.testing.assert_array_equal(je.read("out").iq, SKY)


@pytest.mark.parametrize("scale", [1e-5, 1e4])
@pytest.mark.parametrize("real", [False, True])
def test_integers_hold_floats_of_any_scale(call, scale, real):
    iq = (JAMMED * scale).astype(np.complex64)
    iq = iq.real if real else iq
    write_sigmf("scaled", [iq], RATE)
    (result,) = call("clean scaled -o out --output-format ci16 --json")
    stored, expected = je.read("out"), je.excise(iq, RATE)
    assert (stored.section(0, 9, 0).dtype, result["clipped"]) == (np.int16, 0)
    assert np.std(stored.iq / result["gain"] - expected) < 0.01 * np.std(expected)


def test_the_centre_frequency_gives_the_if(call):
    write_sigmf("offset", [(SKY * 1j ** (np.arange(N) % 4)).astype(np.complex64)], RATE, 1574.42e6)
    assert "Found 1 satellite," in call("gps offset")
    assert call("gps offset --if -1M --max-doppler 3k --json") == []


def test_refusals_leave_the_input_alone(call):
    before = Path("jammed.sigmf-data").read_bytes()
    assert "also an input" in call("clean jammed -o jammed", fails=True)
    assert ".html" in call("gps jammed --report jammed.sigmf-data", fails=True)
    assert ".html" in call("clean jammed -o out --report out.sigmf-data", fails=True)
    assert "no channel 2" in call("clean jammed -o out --channel 2", fails=True)
    assert "lasts 0.075 s" in call("gps jammed --start 1", fails=True)
    assert Path("jammed.sigmf-data").read_bytes() == before and not list(Path().glob("out*"))
