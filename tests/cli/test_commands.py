import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import jam_edge as je
from jam_edge.signals.waveforms import FAMILIES


def test_help_lists_every_command_without_heavy_imports():
    code = "import sys; from jam_edge.cli.main import run; run(['--help']); print(*sys.modules)"
    words = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert {"demo", "classify", "generate", "capture", "train"} <= set(words)
    assert not {"numpy", "torch", "rich", "matplotlib"} & set(words)


def test_generate_stores_the_waveform(jam_edge):
    jam_edge("generate chirp -o a --rate 2M -n 4096 --seed 3 --set period=128us --set shape=sawtooth")
    expected = je.waveform("chirp", 2e6, seed=3, samples=4096, period=128e-6)
    assert np.array_equal(je.read("a").iq, expected)


def test_a_long_file_repeats_the_loop(jam_edge, monkeypatch):
    monkeypatch.setattr("jam_edge.cli.generate._LONGEST_LOOP", 1024)
    (stored,) = jam_edge("generate cw -o a --rate 1M --seconds 2.5ms --format ci8 --json")
    raw = je.read(stored["path"]).raw
    assert (raw.shape, raw.dtype) == ((2500, 2), np.int8)
    assert np.array_equal(raw[1024:], raw[:-1024])


def test_generate_plays_on_a_radio(jam_edge):
    assert "DAC is off" in jam_edge("generate cw --radio sim --seconds 10ms --level -30dBFS")


def test_capture_records_what_is_played(jam_edge):
    jam_edge("capture -o a -n 8192 --play cw --set frequency=-16MHz")
    recording = je.read("a")
    assert recording.raw.shape == (4, 8192, 2)
    frequencies, density = je.psd(recording.raw, recording.sample_rate)
    np.testing.assert_allclose(frequencies[density.argmax(axis=1)], -16e6, atol=200e3)


def test_classify_times_an_event_and_reports_it(jam_edge):
    iq = np.random.default_rng(0).normal(size=(12 * 32768, 2)) @ [1, 1j]
    iq[4 * 32768 : 8 * 32768] += 5 * je.waveform("cw", 1e6, samples=4 * 32768, frequency=2e5)
    iq.astype(np.complex64).tofile("a.cf32")
    (event,) = jam_edge("classify a.cf32 --rate 1M --json --report a.html")
    assert (event["label"], event["start"], event["duration"]) == ("cw", 0.131072, 0.131072)
    assert "cw in a.cf32" in Path("a.html").read_text("utf-8")
    assert "1 event" in jam_edge("classify a.cf32 --rate 1M")


@pytest.mark.parametrize(
    ("name", "options", "label"),
    [
        ("jammers/JammerData.bin", "10M --format ci8", "chirp"),
        ("gnss/20170911_1118Z.dat", "5M --format ci16", "clean"),
    ],
)
def test_classify_public_recordings(jam_edge, recordings, name, options, label):
    assert [event["label"] for event in jam_edge(f"classify --json --rate {options}", recordings / name)] == [
        label
    ]


def test_the_demo_names_every_waveform_and_wins_the_satellites_back(jam_edge):
    *trials, story = jam_edge("demo --json --report demo.html")
    assert [trial["label"] for trial in trials] == ["clean", *FAMILIES]
    assert Path("demo.html").read_text("utf-8").count("<img") == len(trials) + 3
    assert len(story["quiet_satellites"]) == 6 and story["before"]["satellites"] == []
    assert {s["prn"] for s in story["after"]["satellites"]} == {s["prn"] for s in story["quiet_satellites"]}
    (jammer,) = story["directions"]
    assert (jammer["azimuth"], jammer["elevation"]) == pytest.approx((125, 20), abs=1)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("classify missing.cf32 --rate 1M", "No such file"),
        ("classify empty.cf32 --rate 1M", "empty"),
        ("classify short.cf32 --rate 1M", "too short"),
        ("classify nan.cf32 --rate 1M", "NaN"),
        ("classify nan.cf32", "--rate"),
        ("classify nan.cf32 --rate fast", "10MHz"),
        ("classify nan.cf32 --rate 1M --format q7", "Unknown sample format"),
        ("classify short.cf32 --rate 1M --channel 1", "no channel 1"),
        ("classify nan.cf32 --rate 1M --report nan.cf32", ".html"),
        ("classify --rate 1M --report nan.cf32 short.cf32", ".html"),
        ("calibrate -o short.cf32", "would replace the recording"),
        ("null short.cf32 --rate 1M", "jam-edge clean"),
        ("generate cw --radio sim --level -30ms", "decibels"),
        ("demo --report nowhere/a.html", "does not exist"),
        ("capture -o a --radio walkie", "walkie"),
        ("capture -o a --seconds 100", "samples"),
        ("generate siren -o a", "chirp"),
        ("generate cw", "-o NAME"),
        ("generate cw -o a --set colour=red", "no parameter"),
        ("generate cw -o a --set seed=1", "not a parameter"),
        ("generate cw -o a --format ri8", "complex format"),
        ("generate cw -o a -n 999 --seconds 1", "not both"),
        ("generate cw -o a --seconds 1e12", "are free"),
        ("dance", "choose from demo, classify"),
    ],
)
def test_bad_input_gets_one_sentence_and_writes_nothing(jam_edge, line, cause):
    for name, samples in {"empty": 0, "short": 100, "nan": 4096}.items():
        np.full(samples, np.nan if name == "nan" else 0.5, np.complex64).tofile(f"{name}.cf32")
    assert cause in jam_edge(line, fails=True)
    assert len(list(Path().iterdir())) == 3
