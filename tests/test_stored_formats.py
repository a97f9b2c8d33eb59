"""Whatever happens to a stored file, it opens or is refused by name. Files of version 1 always open."""

import copy
import html
import json
import math
from pathlib import Path

import numpy as np
import onnx
import pytest
import tomli
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import jam_edge as je
from jam_edge.array.calibration import Calibration
from jam_edge.array.stored import load_array
from jam_edge.cli.main import run
from jam_edge.signals.scenario import Jammer, Mismatch, SkySatellite, load_scenario
from jam_edge.workflows.sweep_plan import Source, Span, load_plan

STORED = Path(__file__).parent / "stored"
LOADERS = {
    "array-1.toml": load_array,
    "calibration-1.json": Calibration.load,
    "scenario-1.toml": load_scenario,
    "sweep-1.toml": load_plan,
}
RATE = 10e6
VAN = je.waveform("chirp", RATE, 0, 4096, 15, bandwidth=2e6, period=20e-6)

ODD = [None, True, "", "x", -1, 0, 1e-320, 1e299, 10**400, math.nan, math.inf, [], {}, [[]], [1, [2]], ["x"]]
VALUES = st.sampled_from(ODD) | st.recursive(
    st.floats() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=5,
)
each_format = pytest.mark.parametrize("name", LOADERS)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("stored")


@pytest.fixture(scope="module")
def model(folder):
    """A model with a learnt class and a baseline, and the settings in it."""
    quiet = np.random.default_rng(0).standard_normal((65536, 2)) @ [0.1, 0.1j]
    je.Classifier.load().learn({"van": [VAN]}, RATE).with_baseline(quiet, RATE).save(folder / "whole.onnx")
    proto = onnx.load(folder / "whole.onnx")
    return proto, json.loads(next(p.value for p in proto.metadata_props if p.key == "jam_edge"))


def parsed(name):
    return (tomli.loads if name.endswith(".toml") else json.loads)((STORED / name).read_text())


def places(tree, prefix=()):
    """The path to every value, but only to the first two of a list."""
    for key in tree if isinstance(tree, dict) else range(min(len(tree), 2)) if isinstance(tree, list) else ():
        yield (*prefix, key)
        yield from places(tree[key], (*prefix, key))


def changed(tree, place, value):
    branch = tree = copy.deepcopy(tree)
    for key in place[:-1]:
        branch = branch[key]
    branch[place[-1]] = value
    return tree


def spliced(data, content):
    start = data.draw(st.integers(0, len(content)))
    return (
        content[:start] + data.draw(st.binary(max_size=4)) + content[start + data.draw(st.integers(0, 40)) :]
    )


def opened(load, path):
    try:
        return load(path)
    except je.JamEdgeError as error:
        assert path.name in str(error)
        return None


def with_metadata(proto, values, path):
    proto = copy.deepcopy(proto)
    proto.metadata_props[0].value = json.dumps(values)
    path.write_bytes(proto.SerializeToString())
    return path


def test_version_1_of_an_array():
    expected = je.Array([[0, 0, 0], [0.12, 0, 0], [0, 0.12, 0.01]], 1227.6e6)
    assert load_array(STORED / "array-1.toml") == expected


def test_version_1_of_a_calibration():
    expected = Calibration([0, 0.5, -0.25], [0, 12.5, -170], [0, 1.5e-9, -2e-10], [1, -1, 1], 163.84e6, 500e6)
    assert Calibration.load(STORED / "calibration-1.json") == expected


def test_version_1_of_a_model_keeps_its_class_and_its_baseline():
    stored = je.Classifier.load(STORED / "model-1.onnx")
    noise = np.random.default_rng(1).standard_normal((32768, 2)) @ [0.1, 0.1j]
    van = 0.5 * je.waveform("chirp", 10e6, 9, 32768, frequency=1e6, bandwidth=2e6, period=20e-6)
    labels = [stored.classify(iq, 10e6).label for iq in (noise, noise + van, 2 * noise)]
    assert labels == ["clean", "van", "band_noise"]


def test_version_1_of_a_scenario():
    scenario = load_scenario(STORED / "scenario-1.toml")
    assert (scenario.array, scenario.source) == (je.Array.linear(3, 0.45), (30, 10))
    assert scenario.mismatch == Mismatch(0.25, 3, 1e-10, 0.1, 7)
    assert scenario.jammers == (Jammer("chirp", (120, 25), 20, 0, {"bandwidth": 10e6, "shape": "triangle"}),)
    assert scenario.satellites == (SkySatellite(3, (20, 80), 48, -1200.5, 5000),)


def test_version_1_of_a_sweep_still_resumes_its_folders():
    plan = load_plan(STORED / "sweep-1.toml")
    assert plan.sources[0] == Source("comb", "multitone", {"frequencies": Span(22e6, 28e6)}, Span(3, 3))
    assert (plan.jnrs_db, plan.captures, plan.samples, plan.port) == ((-5, 12.5), 3, 4096, "ADC_B")
    assert plan.fingerprint == "f83b7820c07e80471d0af1455f001e04d4a65f00b1f416391dce70699f1ab003"


@each_format
@given(data=st.data())
def test_damaged_bytes(folder, name, data):
    (path := folder / name).write_bytes(spliced(data, (STORED / name).read_bytes()))
    opened(LOADERS[name], path)


@each_format
@settings(max_examples=150)
@given(data=st.data(), value=VALUES)
def test_a_wrong_value_anywhere(folder, name, data, value):
    tree = parsed(name)
    (path := folder / "wrong.json").write_text(
        json.dumps(changed(tree, data.draw(st.sampled_from([*places(tree)])), value))
    )
    opened(LOADERS[name], path)


@each_format
@given(version=st.integers(2, 10**30))
@settings(max_examples=5)
def test_a_newer_version(folder, name, version):
    (path := folder / "future.json").write_text(json.dumps(parsed(name) | {"version": version, "new": 1}))
    with pytest.raises(je.JamEdgeError, match=r"future\.json .* newer"):
        LOADERS[name](path)


@each_format
def test_an_emptied_file(folder, name):
    (path := folder / name).write_bytes(b"")
    with pytest.raises(je.JamEdgeError, match=f"{name} is empty"):
        LOADERS[name](path)


def test_a_key_that_is_given_twice(folder):
    (path := folder / "twice.json").write_text('{"array": {"elements": 4, "elements": 3}}')
    with pytest.raises(je.JamEdgeError, match=r"twice\.json .* 'elements' is given twice"):
        load_array(path)


def test_a_newer_model(folder, model):
    with pytest.raises(je.JamEdgeError, match=r"future\.onnx .* newer"):
        je.Classifier.load(with_metadata(model[0], {"version": 2}, folder / "future.onnx"))


@given(seed=st.integers(0, 2**32), bit=st.integers(0, 7))
@settings(max_examples=25)
def test_a_model_with_a_flipped_bit_is_refused(folder, model, seed, bit):
    content = bytearray((folder / "whole.onnx").read_bytes())
    content[np.random.default_rng(seed).integers(len(content))] ^= 1 << bit
    (path := folder / "flipped.onnx").write_bytes(content)
    with pytest.raises(je.JamEdgeError, match=r"flipped\.onnx"):
        je.Classifier.load(path)


@given(data=st.data())
@settings(max_examples=25)
def test_a_cut_model_is_refused(folder, model, data):
    whole = (folder / "whole.onnx").read_bytes()
    (path := folder / "cut.onnx").write_bytes(whole[: -data.draw(st.integers(1, len(whole)))])
    with pytest.raises(je.JamEdgeError, match=r"cut\.onnx"):
        je.Classifier.load(path)


@given(data=st.data(), value=VALUES)
@settings(max_examples=25)
def test_a_model_with_a_changed_setting_is_refused(folder, model, data, value):
    proto, values = model
    wrong = changed(values, data.draw(st.sampled_from([*places(values)])), value)
    assume(json.dumps(wrong) != json.dumps(values))
    with pytest.raises(je.JamEdgeError, match=r"wrong\.onnx"):
        je.Classifier.load(with_metadata(proto, wrong, folder / "wrong.onnx"))


def test_a_model_that_onnx_stores_again_still_opens(folder, model):
    assert "van" in je.Classifier.load(with_metadata(*model, folder / "again.onnx")).labels


@pytest.mark.parametrize("name", ["<script>alert(1)</script>", "../x", "[bold red]$\\frac{$"])
def test_a_class_name_stays_text(name, tmp_path, monkeypatch, capsys):
    (work := tmp_path / "a" / "b").mkdir(parents=True)
    monkeypatch.chdir(work)
    source = {"label": name, "waveform": "chirp", "bandwidth": 20e6, "period": 10e-6}
    plan = {"sweep": {"jnr_db": [15], "captures": 2, "samples": 8192, "waveforms": [source]}}
    Path("plan.json").write_text(json.dumps(plan))
    for line in (
        "sweep plan.json -o data --report sweep.html",
        "learn data -o my.onnx",
        "classify data/0001_chirp_+15dB_000 --model my.onnx --report one.html --annotate",
        "classify data --model my.onnx --report all.html",
    ):
        assert run(line.split()) == 0
        assert name in capsys.readouterr().out
    for page in ("sweep.html", "one.html", "all.html"):
        text = Path(page).read_text(encoding="utf-8")
        assert "<script" not in text and name in html.unescape(text)
    assert {path.parent for path in tmp_path.rglob("*") if path.is_file()} == {work, work / "data"}
