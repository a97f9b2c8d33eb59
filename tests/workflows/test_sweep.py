import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import jam_edge as je
from jam_edge.cli.main import run
from jam_edge.radio.guarded import GuardedRadio
from jam_edge.recordings.labelled import find_labelled
from jam_edge.signals.scenario import Scenario, load_scenario
from jam_edge.workflows import sweep
from jam_edge.workflows.sweep_level import Leveller
from jam_edge.workflows.sweep_plan import load_plan

PAPER = Path(__file__).parents[2] / "examples" / "paper_sweep.toml"
PLAN = """
[sweep]
jnr_db = [10, -5]
captures = 2
samples = 8192
waveforms = ["cw", { label = "van", waveform = "chirp", bandwidth = 20e6, period = 8e-6 }]
"""


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs a line beside plan.toml, and returns its JSON lines, its text or its error."""
    monkeypatch.chdir(tmp_path)
    Path("plan.toml").write_text(PLAN)

    def call(line, status=0):
        assert run(line.split()) == status
        out, err = capsys.readouterr()
        return err if status else [*map(json.loads, out.splitlines())] if "--json" in line else out

    return call


def data(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.suffix != ".sigmf-meta"}


def attenuated(loss_db):
    radio = je.open_radio("sim")
    bench = radio.backend.bench
    bench.channels = tuple(replace(c, gain_db=c.gain_db - loss_db) for c in bench.channels)
    return radio


@pytest.mark.parametrize(("jnr_db", "loss_db"), [(-20, 0), (-5, 13), (0, 0), (15, 13), (30, -20)])
def test_the_level_gives_the_jnr_through_an_unknown_loss(jnr_db, loss_db):
    loop = je.waveform("cw", 163.84e6, frequency=20e6)
    with attenuated(loss_db) as radio:
        level = Leveller(radio, 0).find(loop, jnr_db)
        assert not radio.playing
        noise = np.var(radio.capture(65536).iq[0])
        radio.play(loop, level.level_dbfs)
        line = abs(np.vdot(loop, radio.capture(65536).iq[0]) / 65536) ** 2  # by correlation, not by power
    assert 10 * np.log10(line / noise) == pytest.approx(jnr_db, abs=0.6)
    assert level.jnr_db == pytest.approx(jnr_db, abs=0.2)


def test_a_missing_cable_is_an_error_and_leaves_the_dac_off():
    with attenuated(100) as radio:
        with pytest.raises(je.JamEdgeError, match="check the cable"):
            Leveller(radio, 0).find(je.waveform("cw", 163.84e6), 10)
        assert not radio.playing


def test_learn_reads_the_data_set_and_its_model_is_scored_without_a_radio(command, monkeypatch):
    points = command("sweep plan.toml --json")
    wanted = [("clean", None), ("cw", -5), ("cw", 10), ("van", -5), ("van", 10)]
    assert [(p["label"], p["jnr_db"]) for p in points] == wanted
    assert points[-1]["verdicts"] == {"chirp": 2} and points[-1]["accuracy"] == points[0]["accuracy"] == 1
    assert {k: len(v) for k, v in find_labelled("plan_data").items()} == {"clean": 2, "cw": 4, "van": 4}
    command("learn plan_data -o my.onnx")
    monkeypatch.delattr(sweep, "open_radio")
    again = command("sweep plan.toml --json --model my.onnx")[-1]
    assert (again["expected"], again["verdicts"]) == ("van", {"van": 2})


def test_train_reads_the_data_set(command):
    from jam_edge.quantize import finetuning

    command("sweep plan.toml")
    classes = finetuning._read(je.Classifier.load(), find_labelled("plan_data"), 8, np.random.default_rng(0))
    assert set(classes) == {"clean", "cw", "van"} and all(classes.values())


def test_an_interrupted_sweep_resumes_to_the_same_bytes(command, monkeypatch):
    whole = command("sweep plan.toml -o whole --json")
    write, written = sweep.write_sigmf, []

    def failing(path, *arguments, **options):
        written.append(path)
        if len(written) == 6:
            raise KeyboardInterrupt
        write(path, *arguments, **options)

    monkeypatch.setattr(sweep, "write_sigmf", failing)
    command("sweep plan.toml -o cut", 130)
    assert command("sweep plan.toml -o cut --json") == whole
    assert data("cut") == data("whole") and len(written) == 12  # only the point that was cut is repeated
    Path("cut/0004_chirp_+10dB_001.sigmf-data").unlink()
    assert command("sweep plan.toml -o cut --json") == whole and data("cut") == data("whole")


def test_only_the_same_sweep_may_use_a_folder(command):
    command("sweep plan.toml")
    before = data("plan_data")
    Path("same.toml").write_text("# A comment\n" + PLAN.replace("[10, -5]", "[-5.0, 1e1]"))
    Path("other.toml").write_text(PLAN.replace("8e-6", "9e-6"))
    command("sweep same.toml -o plan_data")
    assert "another plan" in command("sweep other.toml -o plan_data", 1)
    assert "another seed" in command("sweep plan.toml --seed 1", 1)
    assert "not a sweep's folder" in command("sweep plan.toml -o .", 1)
    assert ".html" in command("sweep plan.toml --report plan_data/sweep.json", 2)
    assert data("plan_data") == before


def test_points_out_of_reach_are_named_and_store_nothing(command):
    Path("plan.toml").write_text('[sweep]\nwaveforms = ["cw"]\njnr_db = [-60, 10, 60]\ncaptures = 1')
    text = command("sweep plan.toml --report r.html")
    for said in (text, Path("r.html").read_text(encoding="utf-8")):
        assert "lowest level still gives -40 dB" in said and "highest level gives only 3" in said
    assert len(find_labelled("plan_data")["cw"]) == 1


@pytest.mark.parametrize(("radio", "reason"), [("mts", "loops only 4,096"), ("base", "only a tone")])
def test_a_prebuilt_overlay_plays_what_it_can(command, radio, reason):
    pytest.importorskip("pynq")
    sources = '["cw", { waveform = "chirp", period = 50e-6 }]'
    Path("plan.toml").write_text(
        f'[sweep]\nwaveforms = {sources}\njnr_db = [10]\ncaptures = 1\nport = "ADC_C"'
    )
    _, tone, chirp = command(f"sweep plan.toml --radio emulated:{radio} --json")
    assert tone["accuracy"] == 1 and tone["true_jnr_db"] == pytest.approx(10, abs=0.3)
    assert reason in chirp["unreached"] and chirp["accuracy"] is None


def test_a_board_is_opened_once_and_only_if_cabled(command, monkeypatch):
    radios = []

    def open_board(name, seed, scenario, cabled):
        assert scenario is None
        radios.append(GuardedRadio(je.open_radio("sim").backend, may_transmit=cabled))
        return radios[-1]

    monkeypatch.setattr(sweep, "open_radio", open_board)
    assert "--cabled" in command("sweep plan.toml --radio board", 1) and not radios
    command("sweep plan.toml --radio board --cabled")
    assert len(radios) == 1 and "closed" in repr(radios[0])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version = 1", "no [sweep]"),
        ("[sweep]\njnr = [1]", "sweep.jnr is not a setting"),
        ("[sweep]\nwaveforms = []", "at least one"),
        ('[sweep]\nwaveforms = ["cw", "cw"]', "another label"),
        ('[sweep]\nwaveforms = [{ waveform = "cw", label = "Clean" }]', "built-in"),
        ('[sweep]\nwaveforms = [{ waveform = "cw", period = 1 }]', "period is not a setting"),
        ('[sweep]\nwaveforms = [{ waveform = "cw", frequency = { from = 0, to = 1e9 } }]', "frequency must"),
        ('[sweep]\nport = "ADC_Z"', "ADC_A, ADC_B"),
        ("[sweep]\nsamples = 1e9", "at most"),
        (f"[sweep]\ncaptures = 1000\njnr_db = {list(range(20))}", "the limit"),
        ('[sweep]\n[[jammers]]\nwaveform = "cw"\nazimuth = 0\nelevation = 0\njnr_db = 0', "always on"),
    ],
)
def test_a_bad_plan_is_refused_before_anything_is_written(command, text, message):
    Path("plan.toml").write_text(text)
    assert message in command("sweep plan.toml", 1)
    assert not Path("plan_data").exists()


def test_the_papers_plan_can_be_played_and_is_a_scenario():
    plan = load_plan(PAPER)
    assert len(plan.points) == 1 + 8 * 9 and load_scenario(PAPER) == Scenario()
    for source in plan.sources:
        source.check(163.84e6, 65536)
    spectrum = np.abs(np.fft.fft(plan.sources[5].draw(163.84e6, 65536, np.random.default_rng(0))))
    tones = np.fft.fftfreq(65536, 1 / 163.84e6)[spectrum > spectrum.max() / 2]
    assert 2 <= len(tones) <= 6 and tones.min() >= 22e6 and tones.max() <= 28e6
