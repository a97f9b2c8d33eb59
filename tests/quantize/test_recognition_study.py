import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import scipy.signal
from hypothesis import given, settings
from hypothesis import strategies as st

from jam_edge.cli.main import run

pytest.importorskip("torch")
metrics = pytest.importorskip("sklearn.metrics")
from jam_edge.quantize.recognition_study import benchmark, inputs, methods, ours, report, runner  # noqa: E402
from jam_edge.quantize.recognition_study.descriptors import Descriptors, describe, noise_power  # noqa: E402
from jam_edge.quantize.recognition_study.results import METHODS, OURS, Method, Plan, Results  # noqa: E402

QUICK = Plan.quick(seed=500)


def study(folder, *more):
    return run(["study", "recognition", "--quick", "--seed", "500", "-o", str(folder), *more])


def record(name, jnr_db, seed=0):
    return benchmark.record(name, jnr_db, np.random.default_rng(seed))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("study") / "new"
    assert study(path) == 0
    return path


@pytest.fixture
def results(folder):
    return Results.resume(folder / "results.json", QUICK)


@pytest.mark.parametrize(
    ("name", "low", "high"),
    [
        ("CWJ_A", 20, 20),
        ("CWJ_W", 20, 30),
        ("AMJ", 25, 25),
        ("NAMJ", 23.5, 26.5),
        ("NBNJ", 20, 30),
        ("MTJ", 22, 28),
        ("LFMJ", 23, 28),
        ("PPNJ", 24, 26),
    ],
)
def test_each_class_lies_in_the_band_of_the_papers_table(name, low, high):
    for seed in range(5):
        megahertz, power = scipy.signal.periodogram(
            record(name, 60, seed), 163.84, "hann", return_onesided=False, detrend=False
        )
        assert power[(megahertz > low - 0.1) & (megahertz < high + 0.1)].sum() > 0.95 * power.sum()


@pytest.mark.parametrize("jnr_db", [-20, 0, 20])
def test_the_interferer_keeps_its_level_and_the_noise_sets_the_jnr(jnr_db):
    samples, noise = record("NBNJ", jnr_db), 400 / 10 ** (jnr_db / 10)
    assert np.mean(np.abs(samples) ** 2) == pytest.approx(400 + noise, rel=0.03)
    assert noise_power(samples) == pytest.approx(noise, rel=0.06)


def test_test_records_are_not_training_records_and_cover_the_jnrs_evenly():
    training = {x[0] for x in benchmark.training_records(9, seed=0)}
    assert not training & {x[0] for label in range(8) for x in benchmark.held_out_records(label, 9, seed=0)}
    counts = metrics.confusion_matrix(benchmark.labels(400), benchmark.held_out_jnrs(400))[:8]
    assert set(counts.ravel()) == {44, 45}


def test_the_spectra_equal_numpys_and_scipys():
    x = record("MTJ", 0)
    density = scipy.signal.welch(x, 163.84e6, nperseg=800, return_onesided=False, detrend=False)[1]
    assert np.allclose(inputs.welch(x), np.fft.fftshift(10 * np.log10(density)), atol=0.01)
    assert np.allclose(
        inputs.literal_fft(x), np.fft.fftshift(10 * np.log10(abs(np.fft.fft(x[:800])))), atol=0.01
    )


@pytest.mark.parametrize(
    ("name", "descriptor"),
    [("AMJ", "tone_am"), ("NAMJ", "noise_am"), ("MTJ", "second_line"), ("PPNJ", "steadiness")],
)
def test_a_descriptor_marks_its_signal_and_not_a_plain_tone_or_band(name, descriptor):
    marked, tone, band = (
        getattr(Descriptors(*describe(record(each, 20))), descriptor) for each in (name, "CWJ_W", "NBNJ")
    )
    assert marked > 0.8 and max(tone, band) < 0.5


@settings(max_examples=25)
@given(st.sampled_from(benchmark.CLASSES), st.floats(-20, 20), st.integers(0, 2**32), st.integers(-8, 8))
def test_gain_changes_only_the_level(name, jnr_db, seed, octaves):
    x = record(name, jnr_db, seed)
    change = describe(x * np.float32(2.0**octaves)) - describe(x)
    assert change[1] == pytest.approx(2 * octaves * np.log10(2), abs=1e-3)
    assert np.allclose(np.delete(change, 1), 0, atol=1e-3)


def test_noisier_copies_spread_down_to_the_lowest_jnr():
    copies = ours.noisier(record("CWJ_W", 20), np.random.default_rng(0))
    jnrs = [10 * np.log10(400 / noise_power(copy)) for copy in copies]
    assert jnrs == sorted(jnrs, reverse=True) and jnrs[1] > 15.5 and -20.5 < jnrs[-1] < -15.5


def test_the_full_plan_has_three_seeds_at_5_10_and_30():
    jobs = [(shots, seed) for method, shots, seed in Plan().jobs() if method == OURS]
    assert sorted(jobs) == [(3, 0), *((k, seed) for k in (5, 10, 30) for seed in range(3)), (100, 0)]


def test_quick_mode_runs_every_method_and_writes_the_report(folder, results):
    assert sorted(run.method for run in results.runs) == sorted(map(str, METHODS))
    assert results.accuracy(OURS, 3) > 80
    assert round(results.of(Method("CGAN + CNN", "FFT"), 3)[0].parameters / 1e6, 2) == 4.97
    multiplies = 800 * 16 * 7 + 200 * 32 * 16 * 5 + 100 * 64 * 32 * 3 + 3200 * 284 + 284 * 8
    assert results.of(Method("CNN", "FFT"), 3)[0].flops == 2 * multiplies
    page = (folder / "report.html").read_text()
    assert page.count("<img") == 4 and page.count("<table") == 3


def test_the_scores_equal_scikit_learns(results):
    truth, predicted = benchmark.labels(18), np.array(list(results.of(OURS, 3)[0].predictions), int)
    assert np.allclose(
        results.confusion(OURS, 3), 100 * metrics.confusion_matrix(truth, predicted, normalize="true")
    )
    assert np.allclose(results.accuracy_by_jnr(OURS, 3), 100 * (truth == predicted).reshape(-1, 9).mean(0))
    assert (
        report.accuracy_table(results).rows[-1][1] == f"{100 * metrics.accuracy_score(truth, predicted):.1f}"
    )


def test_the_cnn_learns_from_welch_spectra():
    test = np.concatenate([inputs.prepare("Welch", benchmark.held_out_records(c, 18, 500)) for c in range(8)])
    plan, method = Plan(500, test_records=18, epochs=60), Method("CNN", "Welch")
    assert Results(plan, [methods.run_method(method, 4, 500, test, plan, "cpu")]).accuracy(method, 4) > 40


def test_a_stopped_study_makes_only_the_missing_run_and_gets_the_same_result(results, tmp_path):
    lost = results.runs.pop(1)
    results.save(tmp_path / "results.json")
    *kept, again = runner.run_study(tmp_path, QUICK).runs
    assert kept == results.runs  # with their timings, so none ran again
    assert (again.method, again.predictions, again.tsne) == (lost.method, lost.predictions, lost.tsne)


def test_json_is_one_line_for_each_run(folder, results, capsys):
    assert study(folder, "--json") == 0
    lines = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [line["accuracy_percent"] for line in lines] == [results.accuracy(m, 3)[0] for m in METHODS]


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (None, ["--seed", "1"], "another size, seed"),
        (None, ["--device", "abacus"], "'abacus'"),
        ("[1, 2]", [], "not a study's results"),
        ("{", [], "not a study's results"),
    ],
)
def test_what_cannot_resume_is_refused_and_kept(folder, tmp_path, capsys, content, options, cause):
    path = shutil.copyfile(folder / "results.json", tmp_path / "results.json")
    if content:
        path.write_text(content)
    before = path.read_bytes()
    assert study(tmp_path, *options) == 1
    assert cause in capsys.readouterr().err and path.read_bytes() == before


def test_the_command_is_light_to_import():
    code = (
        "import sys, jam_edge.quantize.study_command; sys.exit(bool({'torch', 'numpy'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
