"""The commands on AMD's overlays: each works, or refuses with the reason."""

from pathlib import Path

import pytest

import jam_edge as je

pytest.importorskip("pynq")

SKY = """
version = 1
[array]
elements = 3
[[jammers]]
waveform = "band_noise"
azimuth = 125
elevation = 20
jnr_db = 30
"""


def test_the_demo_names_every_waveform_on_mts(jam_edge):
    trials = jam_edge("demo --radio emulated:mts --json")
    assert [trial["correct"] for trial in trials] == [True] * 8


def test_the_demo_on_base_plays_a_tone_and_says_why(jam_edge):
    out = jam_edge("demo --radio emulated:base")
    assert "2 of 2" in out and "only a tone" in out and "not sampled together" in out


def test_base_is_never_stored_as_an_array(jam_edge):
    assert "only ADC_A" in jam_edge("capture --radio emulated:base --play cw -o tone")
    assert je.read("tone.sigmf-meta").channels == 1
    assert jam_edge("classify tone.sigmf-meta --json")[0]["label"] == "cw"
    assert "channel" in jam_edge("null tone.sigmf-meta", fails=True)


def test_a_port_selects_its_channel(jam_edge):
    jam_edge("capture --radio emulated:mts -o all")
    jam_edge("capture --radio emulated:mts --port ADC_C -o one")
    assert (je.read("one.sigmf-meta").iq == je.read("all.sigmf-meta").iq[1]).all()


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("null --radio emulated:base", "not sampled together"),
        ("calibrate --radio emulated:base -o out.json", "not sampled together"),
        ("capture --radio emulated:base --play chirp -o out", "one steady tone"),
        ("capture --radio emulated:mts --port ADC_A -o out", "ADC_B, ADC_C, ADC_D"),
        ("capture --radio emulated:mts -n 32768 -o out", "4,032"),
    ],
)
def test_refusals(jam_edge, line, reason):
    assert reason in jam_edge(line, fails=True)
    assert not list(Path().iterdir())


def test_mts_calibrates_locates_and_nulls(jam_edge):
    Path("sky.toml").write_text(SKY)
    jam_edge("calibrate --radio emulated:mts --scenario sky.toml -o mts.json")
    (found,) = jam_edge(
        "null --radio emulated:mts --scenario sky.toml --calibration mts.json --seed 1 --json"
    )
    assert found["suppression_db"] > 25
    assert [round(d["azimuth"]) for d in found["directions"]] == [125]
    Path("sky.toml").write_text(SKY.replace("= 3\n", "= 4\n"))
    assert "3 inputs" in jam_edge("null --radio emulated:mts --scenario sky.toml", fails=True)
