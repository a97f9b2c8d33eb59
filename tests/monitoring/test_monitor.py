import errno
import json
import runpy
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import sigmf

import jam_edge as je
from jam_edge.monitoring import clips, monitor
from jam_edge.monitoring.feeds import Feed
from jam_edge.monitoring.folder import RESERVE, open_folder
from jam_edge.monitoring.log_file import LogFile
from jam_edge.recognition.blocks import BLOCK
from jam_edge.recognition.pipeline import Piece

CLIP = 8 * BLOCK * 4 + 2000  # bytes
BURST = "....cc......"


def logged(folder, name="events"):
    return [json.loads(line) for line in (folder / f"{name}.jsonl").read_text().splitlines()]


def brief(folder):
    return [(e["label"], e["start"], e["duration"], e["ended"]) for e in logged(folder)]


def blocks_in(clip):
    return list(je.read(clip).section(0, 99 * BLOCK, 0)[::BLOCK, 1])


def test_events_have_clips_from_before_their_triggers(watch, tmp_path):
    status = watch("c" + "." * 15 + "c" * 15 + "sssss" + "...." + "c")
    expected = [
        ("cw", 0, 1, "over"),
        ("cw", 16, 15, "over"),
        ("chirp", 31, 5, "over"),
        ("cw", 40, 1, "stopped"),
    ]
    assert brief(tmp_path) == expected
    assert (status.share, status.dropped, status.events, status.faults) == (1, 0, 4, 0)
    for event, held in zip(logged(tmp_path), [(0, 6), (14, 22), (29, 37), (38, 41)], strict=True):
        assert blocks_in(tmp_path / event["clip"]) == list(range(*held))
        described = sigmf.sigmffile.fromfile(str(tmp_path / event["clip"]))
        described.validate()
        (note,) = described.get_annotations()
        assert note["core:label"] == event["label"]
        assert note["core:sample_start"] == event["trigger"] == (event["start"] - held[0]) * BLOCK


def test_a_long_event_has_one_short_clip_and_is_noted_while_open(watch, tmp_path, monkeypatch):
    monkeypatch.setattr(monitor, "_SYNC", 0)
    watch("..." + "c" * 300)
    (event,) = logged(tmp_path)
    assert event["duration"] == 300 and blocks_in(tmp_path / event["clip"]) == list(range(1, 9))
    assert [s["open"]["clip"] for s in logged(tmp_path, "journal") if s["open"]] == [event["clip"]]


def test_a_gap_is_marked_in_a_clip_and_a_long_one_ends_the_event(watch, story, tmp_path):
    raw = story("..cccc").raw
    feed = Feed("gaps", story("."))
    feed.pieces = lambda: (
        Piece(at * BLOCK, raw[i * BLOCK :][: 2 * BLOCK]) for at, i in [(0, 0), (3, 2), (20, 4)]
    )
    watch(feed)
    assert brief(tmp_path) == [("cw", 3, 2, "gap"), ("cw", 20, 2, "stopped")]
    captures = json.loads((tmp_path / logged(tmp_path)[0]["clip"]).read_text())["captures"]
    assert [(c["core:sample_start"], c["core:global_index"]) for c in captures] == [
        (0, 0),
        (2 * BLOCK, 3 * BLOCK),
    ]


def test_refused_blocks_are_dropped_unless_all_are(watch, tmp_path):
    status = watch("..!!.c..")
    assert (status.examined, status.dropped, status.events, status.faults) == (6 * BLOCK, 2 * BLOCK, 1, 1)
    with pytest.raises(je.JamEdgeError, match="Not finite"):
        watch("!!")


def test_a_time_limit_ends_the_run(watch):
    status = watch("." * 40, seconds=18)
    assert status.samples == status.examined == 18 * BLOCK


def test_only_the_oldest_of_its_own_clips_are_removed(watch, tmp_path):
    watch(BURST * 3, label="../x")
    first, second, _ = (tmp_path / event["clip"] for event in logged(tmp_path))
    second.write_text("{}")  # no longer provably the monitor's
    theirs = {second, second.with_suffix(".sigmf-data")}
    for name in ("00000000-20200101T000000Z", "keep"):
        for suffix in (".sigmf-meta", ".sigmf-data"):
            theirs.add(shutil.copy(first.with_suffix(suffix), first.with_name(name + suffix)))
    watch(BURST * 3, quota=2 * CLIP)
    ours = set(first.parent.iterdir()) - theirs
    assert all(path.exists() for path in theirs)
    assert {path.stem for path in ours} == {Path(event["clip"]).stem for event in logged(tmp_path)[-2:]}
    assert sorted(path.name for path in tmp_path.iterdir()) == ["clips", "events.jsonl", "journal.jsonl"]


def test_a_clip_that_is_an_input_stays(watch, tmp_path):
    watch(BURST)
    clip = tmp_path / logged(tmp_path)[0]["clip"]
    with open_folder(tmp_path, CLIP, je.read(clip).files) as folder:
        folder.clips.remove_oldest()
    assert len(blocks_in(clip)) == 8


@pytest.mark.parametrize(("quota", "free", "faults"), [(0, 10**9, 0), (1000, 10**9, 1), (10**8, 0, 1)])
def test_a_clip_that_cannot_fit_costs_no_event_and_no_clip(watch, tmp_path, monkeypatch, quota, free, faults):
    watch(BURST)
    monkeypatch.setattr(clips.shutil, "disk_usage", lambda path: SimpleNamespace(free=free))
    assert watch(BURST * 2, quota).faults == faults
    assert [bool(e["clip"] and (tmp_path / e["clip"]).exists()) for e in logged(tmp_path)] == [
        True,
        False,
        False,
    ]


def test_a_full_disk_takes_the_reserve_first(watch, tmp_path, monkeypatch):
    write = LogFile.write

    def full(log):
        if log.waiting and (tmp_path / RESERVE).exists():
            raise OSError(errno.ENOSPC, "No space left on device")
        write(log)

    watch(BURST)
    monkeypatch.setattr(LogFile, "write", full)
    assert watch(BURST).faults == 0
    assert [(tmp_path / event["clip"]).exists() for event in logged(tmp_path)] == [True, True]


def test_what_a_crash_leaves_of_a_clip_is_cleared(watch, tmp_path):
    watch(BURST)
    (tmp_path / logged(tmp_path)[0]["clip"]).with_suffix(".sigmf-data").rename(
        tmp_path / "clips/.clip.partial"
    )
    watch("..")
    assert not list((tmp_path / "clips").iterdir())


@pytest.mark.skipif(not Path("/proc/self/statm").exists(), reason="The soak reads Linux's /proc")
def test_a_short_soak(tmp_path):
    soak = runpy.run_path(Path(__file__).parents[2] / "benchmarks/soak.py")
    result = soak["soak"](3200, tmp_path, spacing=2)
    assert len(result.injected) == 4 and len(result.played) == 50
    assert result.logged == result.played and result.examined == result.sent
    assert np.ptp(result.memory[3:]) < 10
