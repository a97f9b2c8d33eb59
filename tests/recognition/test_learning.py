import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import jam_edge as je
from jam_edge.model_file import open_session, with_settings
from jam_edge.recognition.captures import thinned
from jam_edge.recognition.descriptors import TRAITS
from jam_edge.recognition.prototypes import Prototype
from jam_edge.signals.formulas import white_noise
from jam_edge.signals.waveforms import FAMILIES

RATE, N = 10e6, 32768


def chirp(period, seed, jnr_db=10, rate=RATE, samples=N, **more):
    return je.waveform("chirp", rate, seed, samples, jnr_db, bandwidth=2e6, period=period, **more)


def noise(seed, samples=N):
    return white_noise(samples, np.random.default_rng(seed))


def keyed(kind, seed):
    bits = np.repeat(np.random.default_rng(seed).integers(0, 2, N // 16), 16)
    cycles = bits / 2 if kind == "bpsk" else np.cumsum(bits - 0.5) / 16
    return 3 * np.exp(2j * np.pi * (cycles + 0.1 * np.arange(N))) + noise(seed)


@pytest.fixture(scope="module")
def shipped():
    return je.Classifier.load()


@pytest.fixture(scope="module")
def taught(shipped):
    periods = {"van": 20e-6, "truck": 40e-6}
    return shipped.learn({name: [chirp(p, k) for k in range(5)] for name, p in periods.items()}, RATE)


@pytest.mark.parametrize(("jnr_db", "rate", "samples"), [(0, RATE, N), (30, RATE, 4096), (10, 25e6, N)])
def test_sweep_rates_are_told_apart_at_any_jnr_rate_and_length(taught, jnr_db, rate, samples):
    for name, period in (("van", 20e-6), ("truck", 40e-6)):
        verdict = taught.classify(chirp(period, 50, jnr_db, rate, samples), rate)
        assert verdict.label == name
        assert verdict.sweep_rate == pytest.approx(2e6 / period, rel=0.15)


def test_built_in_classes_remain_and_the_original_is_unchanged(shipped, taught):
    assert taught.labels == (*shipped.labels, "van", "truck")
    assert shipped.classify(chirp(20e-6, 0), RATE).label == "chirp"
    assert taught.classify(chirp(100e-6, 0), RATE).label == "chirp"
    assert taught.classify(noise(0), RATE).label == "clean"
    for family in FAMILIES:
        assert taught.classify(je.waveform(family, RATE, 1, N, 10), RATE).label == family


@pytest.mark.parametrize(
    "jammers",
    [
        {kind: lambda seed, kind=kind: keyed(kind, seed) for kind in ("bpsk", "fsk")},
        {f"at {f}": lambda seed, f=f: chirp(50e-6, seed, frequency=f) for f in (-2e6, 1e6)},
        {f"at {f}": lambda seed, f=f: je.waveform("cw", RATE, seed, N, 5, frequency=f) for f in (1e6, 1.2e6)},
    ],
)
@pytest.mark.parametrize("shots", [1, 4])
def test_jammers_of_one_family_are_told_apart(shipped, jammers, shots):
    mine = shipped.learn({name: map(draw, range(shots)) for name, draw in jammers.items()}, RATE)
    for name, draw in jammers.items():
        assert {mine.classify(draw(seed), RATE).label for seed in range(10, 14)} == {name}
        assert mine.scores[name].accuracy == (None if shots == 1 else 1)


def test_the_score_is_not_flattered_by_the_training_blocks(shipped):
    tones = [je.waveform("cw", RATE, 0, 4 * N, 10, frequency=f) for f in (-3e6, 2e6)]
    mine = shipped.learn({"tone": tones}, RATE)
    assert mine.classify(tones[0], RATE).label == "tone"
    assert (mine.scores["tone"].tested, mine.scores["tone"].right) == (2, 0)


def test_quiet_stretches_and_quiet_captures_teach_nothing(shipped):
    burst = np.concatenate([noise(1, 5 * N + 999), 3 * chirp(20e-6, 1, samples=2 * N), noise(2, 4 * N)])
    mine = shipped.learn({"van": [burst, noise(3)]}, RATE)
    assert mine.scores["van"].quiet == 1
    assert [mine.classify(x, RATE).label for x in (chirp(20e-6, 9), noise(4))] == ["van", "clean"]


def test_built_in_names_mean_the_built_in_classes_and_clean_hides_nothing(shipped):
    mine = shipped.learn({"Chirp": chirp(20e-6, 0), "clean": [noise(0), chirp(80e-6, 0)]}, RATE)
    assert mine.labels == shipped.labels
    assert mine.classify(chirp(80e-6, 0), RATE).label == "chirp"
    assert mine.scores["clean"].accuracy == 0.5


def test_a_saved_model_gives_the_same_verdicts_and_learns_on(taught, tmp_path):
    taught.save(tmp_path / "my.onnx")
    loaded = je.Classifier.load(tmp_path / "my.onnx")
    assert loaded.classify(chirp(20e-6, 7), RATE) == taught.classify(chirp(20e-6, 7), RATE)
    more = loaded.learn({"<b>../é": [chirp(80e-6, 0)], "van": [chirp(160e-6, 0)]}, RATE)
    named = [more.classify(chirp(period * 1e-6, 8), RATE).label for period in (20, 40, 80, 160)]
    assert named == ["van", "truck", "<b>../é", "van"]


@pytest.mark.parametrize("damage", [{"learnt": [{"name": "x"}]}, {"learnt": 3}, {"baseline": {"spurs": []}}])
def test_damaged_settings_are_refused_by_name(taught, tmp_path, damage):
    taught.save(tmp_path / "my.onnx")
    model = (tmp_path / "my.onnx").read_bytes()
    settings = open_session(model, "classifier", "")[1] | damage
    with pytest.raises(je.JamEdgeError, match="mine is damaged"):
        je.Classifier(with_settings(model, "classifier", settings), "mine")


@pytest.mark.parametrize(
    ("examples", "message"),
    [
        ({}, "classes with their captures"),
        ({"van": []}, "has no captures"),
        ({"van": "file.bin"}, "list of captures"),
        ({"": [noise(0)]}, "needs a name"),
        ({"a\nb": [noise(0)]}, "needs a name"),
        ({3: [noise(0)]}, "needs a name"),
        ({"van": [noise(0)]}, "No interference"),
        ({"van": [noise(0), noise(0, 100)]}, "capture 2 of 'van'.*too few"),
    ],
)
def test_bad_examples_are_refused(shipped, examples, message):
    with pytest.raises(je.JamEdgeError, match=message):
        shipped.learn(examples, RATE)


@given(st.lists(st.lists(st.floats(-20, 20), min_size=len(TRAITS), max_size=len(TRAITS)), min_size=1))
def test_a_prototype_survives_json_and_matches_its_typical_block(rows):
    prototype = Prototype.fit("van", "chirp", [np.array([row]) for row in rows], RATE)
    restored = Prototype.from_dict(json.loads(json.dumps(prototype.as_dict())))
    assert restored.evidence(prototype.typical) == prototype.evidence(prototype.typical) is not None


@given(st.integers(0, 3000), st.integers(2, 40))
def test_thinning_keeps_an_even_spread(count, most):
    kept = thinned(range(count), most)
    assert min(count, most // 2) <= len(kept) <= most
    assert len(set(np.diff(kept))) <= 1


def test_lora_spreading_factors(shipped, recordings):
    captures = {
        folder.name: [je.read(file, 500e3, "cf32").iq[-4096:] for file in sorted(folder.iterdir())]
        for folder in (recordings / "lora").iterdir()
    }
    mine = shipped.learn({name: c[:5] for name, c in captures.items()}, 500e3)
    assert np.mean([mine.classify(x, 500e3).label == n for n, c in captures.items() for x in c[5:]]) >= 0.95
