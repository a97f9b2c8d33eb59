import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import jam_edge as je
from jam_edge.model_file import SHIPPED
from jam_edge.signals.waveforms import FAMILIES

RATE, N = 10e6, 32768


@pytest.fixture(scope="module")
def classifier():
    return je.Classifier.load()


def noise(seed=0, n=N):
    return np.random.default_rng(seed).standard_normal(2 * n).view(complex) / np.sqrt(2)


def tone(frequency, db, n=N):
    return 10 ** (db / 20) * np.exp(2j * np.pi * frequency / RATE * np.arange(n))


@pytest.mark.parametrize("jnr_db", [0, 15, 40])
@pytest.mark.parametrize("name", FAMILIES)
def test_each_family_is_named(classifier, name, jnr_db):
    for seed in range(5):
        assert classifier.classify(je.waveform(name, RATE, seed, jnr_db=jnr_db)[:N], RATE).label == name


@given(st.sampled_from(FAMILIES), st.floats(-15, 15), st.floats(1e3, 1e9))
def test_gain_and_rate_do_not_change_the_label(classifier, name, decades, rate):
    assert (
        classifier.classify(je.waveform(name, RATE, samples=N, jnr_db=10) * 10**decades, rate).label == name
    )


@given(st.integers(2048, 70000), st.booleans())
def test_any_length_works_for_real_and_complex_samples(classifier, n, real):
    iq = noise(n, n) + tone(1.3e6, 10, n)
    verdict = classifier.classify(iq.real if real else iq, RATE)
    assert (verdict.label, verdict.frequency) == ("cw", pytest.approx(1.3e6, abs=RATE / n))
    json.dumps(verdict.as_dict(), allow_nan=False)


@given(
    st.lists(st.integers(-32768, 32767), min_size=1, max_size=9),
    st.integers(2048, 5000),
    st.integers(1, 3000),
)
def test_degenerate_samples_still_give_a_finite_verdict(classifier, pattern, n, hold):
    raw = np.resize(np.repeat(np.array(pattern, np.int16), hold), (n, 2))
    verdict = classifier.classify(raw, RATE)
    assert 0 <= verdict.confidence <= 1
    json.dumps(verdict.as_dict(), allow_nan=False)


def test_integer_pairs_and_channels(classifier):
    iq = np.stack([noise(), noise(1) + tone(2e6, 5)])
    raw = np.rint(iq.view(float).reshape(2, N, 2) * 20)
    for samples in iq, raw.astype(np.int8), raw.astype(np.int16), (raw + 128).astype(np.uint8):
        assert [classifier.classify(samples, RATE, channel).label for channel in (0, 1)] == ["clean", "cw"]


def test_a_weak_line_is_a_spur_and_the_receivers_products_change_nothing(classifier):
    verdict = classifier.classify(noise() + tone(1e6, -18) + 3, RATE)
    assert verdict.label == "clean"
    assert [(round(s.frequency, -4), round(s.jnr_db)) for s in verdict.spurs] == [(1e6, -18)]
    assert classifier.classify(noise() + tone(1e6, -14), RATE).label == "cw"
    products = tone(-1.1e6, 8) + tone(-3.3e6, 5) + tone(4e6, 2) + 10
    assert classifier.classify(noise() + tone(1.1e6, 30) + products, RATE).label == "cw"


def test_interference_in_one_block_of_many_is_reported(classifier):
    iq = noise(n=6 * N)
    iq[2 * N : 3 * N] += tone(1e6, 0)
    assert classifier.classify(iq, RATE).label == "cw"


def test_threads_get_the_same_verdicts(classifier):
    blocks = [je.waveform(name, RATE, seed, N, 5) for name in FAMILIES for seed in range(6)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda b: classifier.classify(b, RATE), blocks)) == [
            classifier.classify(b, RATE) for b in blocks
        ]


@pytest.mark.parametrize(
    ("iq", "cause"),
    [
        (noise(n=2047), "at least 2,048"),
        (np.append(noise(), np.nan), "NaN"),
        (np.append(noise(), np.inf), "NaN"),
        (np.append(noise().real, np.inf), "NaN"),
        (noise().reshape(-1, 4), "transposed"),
        ([], "no samples"),
    ],
)
def test_bad_samples_name_their_cause(classifier, iq, cause):
    with pytest.raises(je.JamEdgeError, match=cause):
        classifier.classify(iq, RATE)


def test_a_missing_damaged_or_newer_model_is_refused_by_name(tmp_path):
    model = onnx.load(SHIPPED / "classifier.onnx")
    (tmp_path / "cut.onnx").write_bytes(model.SerializeToString()[:5000])
    model.metadata_props[0].value = json.dumps(json.loads(model.metadata_props[0].value) | {"version": 99})
    onnx.save(model, tmp_path / "newer.onnx")
    for name, cause in ("gone", "Cannot read"), ("cut", "damaged"), ("newer", "upgrade"):
        with pytest.raises(je.JamEdgeError, match=cause) as error:
            je.Classifier.load(tmp_path / f"{name}.onnx")
        assert f"{name}.onnx" in str(error.value)
