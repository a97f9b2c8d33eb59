import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jam_edge import JamEdgeError, Verdict
from jam_edge.monitoring.records import LoggedEvent, Status, encode
from jam_edge.report import night_plot
from jam_edge.report.night import night_report
from jam_edge.report.page import write_report


def test_totals_and_pictures_follow_the_log(watch, tmp_path):
    watch("..cc....sss....c....", label="<script>$x^$")
    with (tmp_path / "events.jsonl").open("ab") as log:
        log.write(b'{"version": 1, "ty')
    report = night_report(tmp_path)
    _, totals, worst = report.sections
    assert report.title.startswith("3 events") and "1 damaged line" in report.lead
    assert [list(map(str, row)) for row in totals.table.rows] == [
        ["<script>$x^$", "2", "3.0 s", "2.0 s", "10.0 dB"],
        ["chirp", "1", "3.0 s", "3.0 s", "20.0 dB"],
    ]
    assert [card.badge.text[:5] for card in worst.cards] == ["chirp", "<scri", "<scri"]
    write_report(tmp_path / "night.html", report)
    assert "<script" not in (tmp_path / "night.html").read_text()


def test_a_log_cannot_name_a_file_outside_its_clips(watch, tmp_path):
    watch("..cc....")
    event = json.loads((tmp_path / "events.jsonl").read_text())
    shutil.copytree(tmp_path / "clips", tmp_path / "other")
    (tmp_path / "events.jsonl").write_text(
        json.dumps(event | {"clip": event["clip"].replace("/", "/../other/")})
    )
    assert not night_report(tmp_path).sections[2].cards


def test_the_last_hours_hold_an_event_that_has_lasted_all_night(tmp_path):
    early = LoggedEvent("a", 1, 1e9, 0.0, 5.0, Verdict("cw", 0.9), "over")
    lasting = LoggedEvent("a", 2, 1e9 + 3600, 3600.0, 9 * 3600.0, Verdict("chirp", 0.9), "open")
    journal = [
        Status("a", 1e9 + 3600 * hour, "running", "x", 1.0, None, 3600 * hour, 900 * hour, open=lasting)
        for hour in range(11)
    ]
    (tmp_path / "events.jsonl").write_bytes(encode(early))
    (tmp_path / "journal.jsonl").write_bytes(b"".join(map(encode, journal)))
    assert night_report(tmp_path).title == "2 events of interference in 10 h 00 min"
    report = night_report(tmp_path, hours=2)
    assert [row[2] for row in report.sections[1].table.rows] == ["9 h 00 min"]
    assert report.facts["Samples examined"] == "25%"


def test_a_folder_with_no_log_is_refused(tmp_path):
    with pytest.raises(JamEdgeError, match="holds no events"):
        night_report(tmp_path)


@given(st.lists(st.tuples(st.integers(0, 1000), st.integers(0, 30)), max_size=60))
def test_a_timeline_stays_small_and_covers_every_event(stretches):
    spans = night_plot.Spans()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(night_plot, "_MOST", 4)
        for start, length in stretches:
            spans.add(start, start + length)
    assert len(spans.bars) <= 8
    assert all(any(a <= start and start + length <= b for a, b in spans.bars) for start, length in stretches)
