import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import jam_edge as je
from jam_edge.recognition.spurs import subtract_spur
from jam_edge.signals.formulas import cw, white_noise
from jam_edge.signals.waveforms import FAMILIES

RATE, N = 10e6, 32768
SPURS = ((0.1234, 20), (-0.3, -8), (0.31, -17))


def tone(frequency, jnr_db, n=N, seed=0):
    return cw(n, np.random.default_rng(seed), frequency) * 10 ** (jnr_db / 20)


def site(seed, n=N):
    drift = 1e-5 * (seed % 5)
    return white_noise(n, np.random.default_rng(seed)) + sum(tone(f + drift, db, n, seed) for f, db in SPURS)


@pytest.fixture(scope="module")
def sited():
    return je.Classifier.load().with_baseline(site(0, 4 * N), RATE)


@pytest.mark.parametrize("n", [2048, 5001, N])
def test_a_quiet_site_raises_no_event(sited, n):
    assert je.Classifier.load().classify(site(1, n), RATE).label != "clean"
    assert {sited.classify(site(seed, n), RATE).label for seed in range(1, 100)} == {"clean"}


@pytest.mark.parametrize("family", FAMILIES)
def test_jammers_far_under_the_spurs_are_named_and_measured(sited, family):
    shipped, right = je.Classifier.load(), 0
    for seed in range(20):
        jammer = je.waveform(family, RATE, seed, N)
        verdict = sited.classify(site(1) + jammer, RATE)
        without_spurs = shipped.classify(white_noise(N, np.random.default_rng(1)) + jammer, RATE)
        right += verdict.label == family and abs(verdict.jnr_db - without_spurs.jnr_db) < 0.5
    assert right >= 18


@pytest.mark.parametrize(
    ("frequency", "jnr_db", "label"), [(0.2, -19, "cw"), (0.2, -22, "clean"), (-0.3, 15, "cw")]
)
def test_lines_count_from_minus_20_db_and_on_top_of_a_spur(sited, frequency, jnr_db, label):
    assert sited.classify(site(5) + tone(frequency, jnr_db), RATE).label == label


@pytest.mark.parametrize("jnr_db", [-5, 0, 25])
def test_noise_over_the_whole_band_is_a_rise_of_the_floor(sited, jnr_db):
    verdict = sited.classify(site(3) + white_noise(N, np.random.default_rng(9)) * 10 ** (jnr_db / 20), RATE)
    assert (verdict.label, verdict.bandwidth) == ("band_noise", RATE)
    assert verdict.jnr_db == pytest.approx(jnr_db, abs=0.5)


def test_real_integers_have_a_baseline_too():
    quiet, later = (np.rint(100 * site(seed).real).astype(np.int16) for seed in (0, 1))
    sited = je.Classifier.load().with_baseline(quiet, RATE)
    louder = np.rint(later + 100 * white_noise(N, np.random.default_rng(7)).real).astype(np.int16)
    assert [sited.classify(x, RATE).label for x in (later, louder)] == ["clean", "band_noise"]


def test_the_baseline_is_saved_and_the_samples_are_untouched(sited, tmp_path):
    sited.save(tmp_path / "site.onnx")
    x = (site(1) + tone(0.2, -18)).astype(np.complex64)
    original = x.copy()
    assert je.Classifier.load(tmp_path / "site.onnx").classify(x, RATE) == sited.classify(x, RATE)
    assert np.array_equal(x, original)


def test_what_does_not_fit_is_refused(sited):
    for call, message in [
        (lambda: sited.classify(site(1), RATE / 2), "same rate"),
        (lambda: sited.classify(site(1).real, RATE), "both real or both complex"),
        (lambda: sited.classify(site(1) * np.nan, RATE), "NaN"),
        (lambda: sited.with_baseline(np.zeros(N, complex), RATE), "no noise"),
        (lambda: sited.with_baseline(je.waveform("chirp", RATE, jnr_db=10), RATE), "not quiet"),
    ]:
        with pytest.raises(je.JamEdgeError, match=message):
            call()


@given(st.floats(-0.5, 0.5), st.floats(-5e-4, 5e-4), st.integers(1024, N))
def test_a_drifted_spur_is_cancelled_by_45_db(frequency, drift, n):
    x = np.exp(2j * np.pi * (frequency + drift) * np.arange(n)).astype(np.complex64)
    subtract_spur(x, frequency, 1.0, 1e-3)
    assert np.mean(np.abs(x) ** 2) < 10**-4.5
