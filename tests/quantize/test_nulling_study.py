import copy
import json
import shutil
from dataclasses import asdict, astuple, replace

import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jam_edge.array.paper_dnn import paper_weights
from jam_edge.cli.main import run

torch = pytest.importorskip("torch")
from jam_edge.quantize.beamformer.scenes import draw_scenes, sinr_loss_db  # noqa: E402
from jam_edge.quantize.nulling_study import benchmark, claims, runner, search, training  # noqa: E402
from jam_edge.quantize.nulling_study.benchmark import DUAL, FLOAT, INT8, PI, PSO, SINGLE  # noqa: E402
from jam_edge.quantize.nulling_study.labels import ARRAY, make_examples  # noqa: E402
from jam_edge.quantize.nulling_study.network import FloatNetwork, Hyperparameters  # noqa: E402
from jam_edge.quantize.nulling_study.results import Plan, Results, Trial  # noqa: E402
from jam_edge.quantize.nulling_study.swarm import advance, scattered  # noqa: E402
from jam_edge.quantize.nulling_study.timing import PLAIN_PI  # noqa: E402

QUICK = Plan.quick(seed=500)
SMALL = Hyperparameters(64, 64, 32, 24, rate=1e-2, l2=0.0, dropout=0.1, batch=64)


def study(folder, *options):
    return run(["study", "nulling", "--quick", "--seed", "500", "-o", str(folder), *options])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nulling")
    assert study(folder) == 0
    return folder


@pytest.fixture
def results(folder):
    return Results.resume(folder / "results.json", QUICK)


@pytest.fixture(scope="module")
def examples():
    return make_examples(1500, np.random.default_rng(0))


@given(st.integers(0, 2**32), st.integers(1, 8), st.integers(1, 20))
def test_a_step_of_the_swarm_is_the_textbooks(seed, dimensions, particles):
    rng = np.random.default_rng(seed)
    swarm = scattered(rng, dimensions, particles)
    fitness, records, r1, r2 = rng.random((4, particles))
    x, v, own = swarm.copy()
    own, kept = np.where(fitness > records, x, own), np.maximum(fitness, records)
    v = 0.7 * v + 1.8 * r1 * (own - x) + 1.8 * r2 * (own[:, [kept.argmax()]] - x)
    advance(swarm, fitness, records, np.array([r1, r2]))
    assert np.allclose(swarm, [x + v, v, own]) and np.array_equal(records, kept)


@pytest.mark.parametrize("jammers", range(4))
def test_the_labels_are_the_closed_form_optimum_in_phase_and_scale_too(jammers):
    scenes = draw_scenes(np.random.default_rng(jammers), 100, jammers, azimuths=(0, 360))
    best = np.linalg.solve(scenes.interference, scenes.wanted[..., None])[..., 0]
    found = benchmark.by_swarm(scenes)
    errors = np.abs(found - best / np.linalg.norm(best, axis=1, keepdims=True)).max(axis=1)
    assert np.median(errors) < 1e-4 and np.percentile(sinr_loss_db(scenes, found), 95) < 0.01


def test_each_target_nulls_the_jammers_in_its_own_input(examples):
    halves = examples.features.view(np.complex64).reshape(-1, 4, 2)
    steering = np.concatenate([halves, halves.conj()], axis=2)
    gains = np.einsum("sc,skc->sk", examples.targets.view(np.complex64).conj(), steering)
    assert np.abs(gains[:, 0].imag).max() < 1e-5 and gains[:, 0].real.min() > 0
    assert np.percentile(np.abs(gains[:, 1:]).max(axis=1), 90) < 1e-3


def test_the_search_space_is_the_papers():
    assert astuple(search.decode(-np.ones(8))) == pytest.approx((1024, 512, 256, 24, 1e-6, 1e-7, 0.1, 64))
    assert astuple(search.decode(np.ones(8))) == pytest.approx((2048, 1024, 512, 512, 1e-2, 1e-3, 0.5, 256))


def test_the_search_finds_a_known_minimum_and_resumes_anywhere(monkeypatch, examples):
    def bowl(candidates, *_):
        for one in candidates:
            yield Trial(asdict(one), [(np.log10(one.rate) + 3) ** 2 + (one.dropout - 0.2) ** 2])

    monkeypatch.setattr(search, "cross_validate", bowl)
    plan = Plan(particles=12, rounds=30)
    trials = list(search.search(examples, plan, [], 1))
    assert len(trials) == 361 and trials[0].settings == asdict(Hyperparameters())
    assert Results(plan, trials).best_trial.settings["rate"] == pytest.approx(1e-3, rel=0.05)
    assert list(search.search(examples, plan, trials[:17], 1)) == trials[17:]


def test_the_folds_are_disjoint_and_cover_the_labels(monkeypatch, examples):
    trained, tested = [], []
    monkeypatch.setattr(search, "fit", lambda network, rows, *_: trained.append(set(map(bytes, rows[0]))))
    monkeypatch.setattr(search, "squared_error", lambda _, rows: tested.append(set(map(bytes, rows[0]))))
    list(search.cross_validate([SMALL], examples, QUICK, 1))
    assert [(len(a), len(b), len(a & b)) for a, b in zip(trained, tested, strict=True)] == [
        (1200, 300, 0)
    ] * 5
    assert len(set.union(*tested)) == 1500


def test_training_learns_and_a_stopped_run_ends_the_same(examples, tmp_path):
    def trained(**extra):
        torch.manual_seed(0)
        training.fit(network := FloatNetwork(SMALL), examples, SMALL, 8, 0, **extra)
        return training.squared_error(network, examples)

    def stop(epochs):
        if epochs:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        trained(checkpoint=tmp_path / "state", advance=stop)
    steps = []
    assert trained(checkpoint=tmp_path / "state", advance=steps.append) == trained()
    assert len(steps) == 8 and trained() < 0.5 * examples.targets.var(axis=0).mean()


def test_the_cases_have_the_papers_angles_and_levels():
    scenes = DUAL.draw(np.random.default_rng(0), 400)
    assert np.array_equal(scenes.jammers[7], [(40, 90 - 40), (125, 90 - 40)])
    values = np.linalg.eigvalsh(scenes.covariance)
    assert values[:, -1].mean() == pytest.approx(2 * 4 * 1e4, rel=0.1) and values[:, -2].max() < 1.3


def test_quick_mode_scores_every_method_and_writes_the_report(folder, results):
    assert {path.name for path in folder.iterdir()} == {"results.json", "report.html", *runner.MODELS}
    assert len(results.summary()) == 10 * 7 and [len(trial.errors) for trial in results.trials] == [5] * 3
    assert results.median("Ideal 2", PSO, "loss") < 0.01 < 5 < results.median("Mismatched 2", PSO, "loss")
    assert results.median("Mismatched 2", benchmark.OURS, "loss") < 0.2
    assert results.training["int8_error"] == pytest.approx(results.training["float_error"], rel=0.1)
    page = (folder / "report.html").read_text()
    assert page.count("<img") == 8 and page.count("<table") == 8


def test_a_users_own_model_has_the_papers_layers_in_int8_and_runs(folder, examples):
    tensors = onnx.load(folder / "paper_dnn.onnx").graph.initializer
    layers = [t.dims for t in tensors if t.data_type == onnx.TensorProto.INT8 and len(t.dims) == 2]
    assert sorted(rows for rows, _ in layers) == [8, 96, 392, 984, 1768]
    in_float, in_int8 = runner.load_networks(folder)
    assert np.abs(in_float.predict(examples.features) - in_int8.predict(examples.features)).mean() < 0.02
    scene = SINGLE.draw(np.random.default_rng(0), 1, (150, 20))
    weights = paper_weights(scene.covariance[0], 1024, ARRAY, (150, 20), folder / "paper_dnn.onnx")
    assert np.allclose(weights, in_int8.weights(ARRAY, scene.look, scene.jammers)[0], atol=0.02)


def test_the_verdicts_follow_the_numbers(results):
    def verdicts(results):
        return [claim.verdict for claim in claims.judge(results)]

    results.timings |= {FLOAT: 2.0, PLAIN_PI: 1.0}
    assert verdicts(results)[2:] == ["unconfirmed"] * 3 + ["fails", "holds", "fails", "fails"]
    ideal = copy.deepcopy(results)
    for methods in ideal.scores.values():
        methods[FLOAT], methods[PI] = {"loss": [0], "depth": [80]}, {"loss": [30], "depth": [5]}
    ideal.timings[FLOAT] = 0.25
    ideal.trials.append(replace(ideal.trials[0], errors=[0.0]))
    assert set(verdicts(ideal)) == {"holds"}


def test_a_stopped_study_scores_only_what_is_missing(folder, results, tmp_path, monkeypatch, capsys):
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    lost = results.scores.pop("Coherent 3")
    results.save(tmp_path / "results.json")
    monkeypatch.setattr(runner, "train", None)
    assert study(tmp_path, "--json") == 0
    again = Results.resume(tmp_path / "results.json", QUICK)
    assert again.scores["Coherent 3"] == lost and again.timings == results.timings
    lines = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    (line,) = (x for x in lines if (x.get("condition"), x.get("method")) == ("Coherent 3", INT8))
    assert line["median_loss_db"] == pytest.approx(np.median(lost[INT8]["loss"])) and lines[-1]["verdict"]


@pytest.mark.parametrize(
    ("name", "content", "options", "cause"),
    [
        ("results.json", None, ["--rounds", "2"], "another size, seed"),
        ("results.json", "[1, 2]", [], "not a study's results"),
        ("results.json", "{", [], "not a study's results"),
        ("paper_dnn.onnx", None, [], "already holds a model"),
    ],
)
def test_what_cannot_resume_is_refused_and_kept(folder, tmp_path, capsys, name, content, options, cause):
    path = shutil.copyfile(folder / name, tmp_path / name)
    if content:
        path.write_text(content)
    before = path.read_bytes()
    assert study(tmp_path, *options) == 1
    assert cause in capsys.readouterr().err and path.read_bytes() == before
