import json
from pathlib import Path

import numpy as np
import pytest

import jam_edge as je
from jam_edge.cli.main import run
from jam_edge.recordings.labelled import find_labelled
from jam_edge.recordings.writing import write_sigmf

RATE, N = 10e6, 16384


def chirp(period, seed):
    return je.waveform("chirp", RATE, seed, N, 10, bandwidth=2e6, period=period)


def annotate(meta, notes):
    keys = ("core:label", "core:sample_start", "core:sample_count")
    annotations = [dict(zip(keys, note, strict=False)) for note in notes]
    meta.write_text(json.dumps(json.loads(meta.read_text()) | {"annotations": annotations}))
    return meta


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, period in (("van", 20e-6), ("truck", 80e-6)):
        (tmp_path / "data" / name).mkdir(parents=True)
        write_sigmf(f"data/{name}/0", [chirp(period, 0)], RATE, label="chirp")
        chirp(period, 1).tofile(f"data/{name}/1.cf32")
        for clutter in (".DS_Store", "notes.txt", "Thumbs.db"):
            (tmp_path / "data" / name / clutter).write_text("x")
    return tmp_path / "data"


def lines(capsys, command):
    assert run(command.split()) == 0
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def test_a_folder_for_each_class(folder, capsys):
    scores = lines(capsys, "learn data --rate 10M -o my.onnx --json")
    assert [(s["label"], s["captures"], s["accuracy"]) for s in scores] == [("truck", 2, 1), ("van", 2, 1)]
    write_sigmf("new", [chirp(20e-6, 5)], RATE)
    assert [e["label"] for e in lines(capsys, "classify new --model my.onnx --json")] == ["van"]


def test_annotations_of_one_recording_are_left_out_together(tmp_path, capsys):
    meta = write_sigmf(tmp_path / "a", [chirp(p, k) for k, p in enumerate([20e-6, 80e-6] * 2)], RATE)
    annotate(meta, [(name, k * N, N) for k, name in enumerate(["van", "[red]"] * 2)])
    assert run(["learn", str(meta), "-o", str(tmp_path / "my.onnx")]) == 0
    printed = capsys.readouterr().out
    assert "[red]" in printed and "cannot be tested" in printed
    assert je.Classifier.load(tmp_path / "my.onnx").classify(chirp(80e-6, 9), RATE).label == "[red]"


def test_a_clip_holds_its_annotation_and_a_short_one_is_widened(tmp_path):
    x = np.arange(N).astype(np.complex64) + 1j
    meta = write_sigmf(tmp_path / "a", [np.stack([x, -x])], RATE)
    clips = find_labelled(annotate(meta, [("a", 5000, 3000), ("a", 9000, 48), ("a", N - 9), ("a", N, 9)]))[
        "a"
    ]
    for clip, expected in zip(clips, [x[5000:8000], x[8000:10048], x[-2048:]], strict=False):
        assert np.array_equal(clip.open(2048).section(0, N, 1), -expected)
    with pytest.raises(je.JamEdgeError, match="annotation at sample"):
        clips[3].open()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("learn data -o my.onnx", "--rate"),
        ("learn data --rate 10M -o data/van/0.sigmf-data", "would replace the recording"),
        ("learn nowhere -o my.onnx", "Cannot read nowhere"),
        ("learn . --rate 10M --model my.onnx -o other.onnx", "Cannot read the model"),
        ("classify data/van/0 --baseline data/van/0.sigmf-meta", "not quiet"),
    ],
)
def test_mistakes_are_named_and_nothing_is_written(folder, capsys, command, message):
    assert run(command.split()) == 1
    assert message in capsys.readouterr().err
    assert [path.name for path in folder.parent.iterdir()] == ["data"]


def test_classify_with_a_baseline(folder, capsys):
    for seed, name in enumerate(("quiet", "later")):
        write_sigmf(name, [je.waveform("cw", RATE, seed, jnr_db=0, frequency=1e6)], RATE)
    assert [e["label"] for e in lines(capsys, "classify later --json")] == ["cw"]
    assert [e["label"] for e in lines(capsys, "classify later --baseline quiet --json")] == ["clean"]


def test_the_classifiers_own_annotations_are_not_lessons(jam_edge):
    jam_edge("generate chirp -o site --jnr 10")
    jam_edge("classify site.sigmf-meta --annotate")
    metadata = json.loads(Path("site.sigmf-meta").read_bytes())
    metadata["annotations"] = [note for note in metadata["annotations"] if "core:uuid" in note]
    Path("site.sigmf-meta").write_text(json.dumps(metadata))
    assert metadata["annotations"] and "no labelled" in jam_edge(
        "learn site.sigmf-meta -o my.onnx", fails=True
    )
