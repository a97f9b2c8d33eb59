import io
import json
import sys
from pathlib import Path

import numpy as np
import pytest
import sigmf

import jam_edge as je
from jam_edge.cli.main import run
from jam_edge.recordings.writing import write_sigmf
from jam_edge.signals.formulas import white_noise

RATE, BLOCK = 1e6, 32768
MINE = {"core:sample_start": 90000, "core:sample_count": 10, "core:label": "Zürich", "my:field": [1]}


def samples(jammed=True):
    """Noise, with a sweep from 150 to 250 kHz in its second and third blocks."""
    iq = white_noise(4 * BLOCK, np.random.default_rng(0))
    iq[BLOCK : 3 * BLOCK] += (
        5 * jammed * je.waveform("chirp", RATE, frequency=2e5, bandwidth=1e5, period=2e-3)
    )
    return iq / 20


def metadata(name="a.sigmf-meta"):
    return json.loads(Path(name).read_bytes())


def store(values, name="a.sigmf-meta"):
    Path(name).write_text(json.dumps(values))


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_a_folder_goes_on_past_bad_files(jam_edge, capsys):
    Path("night/deep").mkdir(parents=True)
    write_sigmf("night/a", [samples()], RATE)
    Path("night/b.cf32").touch()
    samples()[:100].tofile("night/c.cf32")
    samples(False).tofile("night/deep/d.cf32")
    Path("night/notes.md").write_text("Not a recording.")
    line = "classify night night/a.sigmf-data --rate 1M --report all.html"
    assert run([*line.split(), "--json"]) == 1
    out, err = capsys.readouterr()
    found = [(event["file"], event["label"]) for event in map(json.loads, out.splitlines())]
    assert found == [("night/a.sigmf-meta", "chirp"), ("night/deep/d.cf32", "clean")]
    empty, short, total = err.splitlines()
    assert "b.cf32" in empty and "c.cf32" in short and "2 of the 4" in total
    page = Path("all.html").read_text(encoding="utf-8")
    assert "Interference in 1 of 2" in page and page.count(">failed<") == 2 and page.count("<img") == 1


def test_a_folder_without_recordings_is_an_error(jam_edge):
    assert "holds no recordings" in jam_edge("classify .", fails=True)


def test_a_report_never_replaces_one_of_many_inputs(jam_edge):
    write_sigmf("a", [samples()], RATE)
    before = files()
    assert ".html" in jam_edge("classify . --report a.sigmf-data", fails=True)
    assert files() == before


def test_standard_input_gives_what_the_file_gives(jam_edge, monkeypatch):
    samples().tofile("a.cf32")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(samples().tobytes())))
    (piped,) = jam_edge("classify - --rate 1M --format cf32 --json --report a.html")
    assert [piped] == [event | {"file": "-"} for event in jam_edge("classify a.cf32 --rate 1M --json")]
    assert "chirp in standard input" in Path("a.html").read_text(encoding="utf-8")


def test_annotations_frame_the_event_and_keep_all_else(jam_edge):
    write_sigmf("a", [samples()], RATE, 1575.42e6)
    store(original := metadata() | {"annotations": [MINE]})
    Path("a.sigmf-meta").chmod(0o640)
    data = Path("a.sigmf-data").read_bytes()
    jam_edge("classify a --annotate")
    ours, mine = metadata()["annotations"]
    assert metadata() | {"annotations": [mine]} == original and Path("a.sigmf-data").read_bytes() == data
    assert (ours["core:label"], ours["core:sample_start"], ours["core:sample_count"]) == (
        "chirp",
        BLOCK,
        2 * BLOCK,
    )
    edges = np.array([ours["core:freq_lower_edge"], ours["core:freq_upper_edge"]]) - 1575.42e6
    np.testing.assert_allclose(edges, [150e3, 250e3], atol=10e3)
    assert Path("a.sigmf-meta").stat().st_mode & 0o777 == 0o640
    before = files()
    jam_edge("classify a --annotate")
    assert files() == before


def test_a_new_run_replaces_its_own_annotations_but_no_edited_one(jam_edge):
    write_sigmf("a", [samples()], RATE)
    jam_edge("classify a --annotate")
    sigmf.SigMFFile(values := metadata()).validate()
    samples(False).tofile("a.sigmf-data")
    jam_edge("classify a --annotate")
    assert metadata()["annotations"] == []
    values["annotations"][0]["core:label"] = "van"
    for jammed in (False, True):
        store(values)
        samples(jammed).tofile("a.sigmf-data")
        jam_edge("classify a --annotate")
        assert metadata() == values


def test_each_channel_keeps_its_annotations(jam_edge):
    write_sigmf("a", [np.stack([samples(), samples()])], RATE)
    for channel in (0, 1, 0):
        jam_edge(f"classify a --annotate --channel {channel}")
    assert sorted(note["core:generator"][-9:] for note in metadata()["annotations"]) == [
        "channel 0",
        "channel 1",
    ]


def test_a_raw_file_gets_one_annotated_copy(jam_edge):
    samples().tofile("a.cf32")
    samples(False).tofile("quiet.cf32")
    assert len(jam_edge("classify . --rate 1M --annotate --json")) == 2
    before = files()
    assert (
        len(before) == 4
        and before[Path("a.cf32.sigmf-data")] == before[Path("a.cf32")] == samples().tobytes()
    )
    assert [note["core:label"] for note in metadata("a.cf32.sigmf-meta")["annotations"]] == ["chirp"]
    assert len(jam_edge("classify . --rate 1M --annotate --json")) == 2
    assert files() == before


@pytest.mark.parametrize("obstacle", ["another recording", "an older copy", "read-only"])
def test_annotating_loses_nothing(jam_edge, capsys, obstacle):
    samples().tofile("a.cf32")
    if obstacle == "an older copy":
        jam_edge("classify a.cf32 --rate 1M --annotate")
        (2 * samples()).tofile("a.cf32")
    else:
        write_sigmf("a.cf32.sigmf-meta", [samples()], RATE)
        Path("a.cf32.sigmf-meta").chmod(0o444)
    before = files()
    name = "a.cf32.sigmf-meta" if obstacle == "read-only" else "a.cf32"
    assert run(["classify", name, "--rate", "1M", "--annotate"]) == 1
    assert ("read-only" if obstacle == "read-only" else "in the way") in capsys.readouterr().err
    assert files() == before
