from pathlib import Path

import numpy as np
import pytest

import jam_edge as je
from jam_edge.recordings.writing import write_sigmf

EXAMPLE = Path(__file__).parents[2] / "examples/two_jammers.toml"


def test_a_calibrated_scenario_is_located_and_nulled(jam_edge):
    jam_edge("calibrate --radio sim -o cal.json --scenario", EXAMPLE)
    line = "null --look 0,90 --calibration cal.json --seed 3 -o out --json --report null.html --scenario"
    (found,) = jam_edge(line, EXAMPLE)
    places = [(d["azimuth"], d["elevation"]) for d in found["directions"]]
    np.testing.assert_allclose(places, [(120, 25), (250, 35)], atol=1)
    assert found["before"]["satellites"] == [] and found["after"]["verdict"]["label"] == "clean"
    written = je.read(found["path"])
    assert {s.prn for s in je.acquire_gps(written.iq, written.sample_rate)} == {3, 8, 14, 19, 22, 27}
    assert Path("null.html").read_text("utf-8").count("<img") == 3


def test_a_short_recording_is_nulled_blind(jam_edge):
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(4, 1000, 2)) @ [1, 1j]
    write_sigmf("in", [(noise[:3] + 100 * np.outer([1, 1j, -1], noise[3])).astype("c8")], 1e6)
    (found,) = jam_edge("null in.sigmf-meta --json --report null.html")
    assert found["suppression_db"] == pytest.approx(40 - 10 * np.log10(1.5), abs=0.5)
    assert found["directions"] is None and found["after"] == {"verdict": None, "satellites": None}
    assert "also an input" in jam_edge("null in.sigmf-meta -o in", fails=True)


def test_a_dead_channel_is_named(jam_edge):
    noise = np.random.default_rng(0).normal(size=(5, 1000, 2)) @ [1, 1j]
    iq = (noise[:4] + 100 * np.outer([1, 1j, -1, 1], noise[4])) * [[1], [1], [0], [1]]
    write_sigmf("in", [iq.astype("c8")], 1e6)
    (found,) = jam_edge("null in.sigmf-meta --json")
    assert found["suppression_db"] > 35 and [note[:9] for note in found["notes"]] == ["Channel 2"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("null", "either a recording"),
        ("null --radio sim --look 0,90", "--array"),
        ("null --radio sim --look north", "such as 0,90"),
        ("null --radio sim --method magic", "choose from"),
        ("null --scenario missing.toml", "missing.toml"),
    ],
)
def test_bad_input(jam_edge, line, cause):
    assert cause in jam_edge(line, fails=True)
