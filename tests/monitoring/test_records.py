import json
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jam_edge import JamEdgeError, Verdict
from jam_edge.monitoring.log_file import LogFile
from jam_edge.monitoring.records import Fault, LoggedEvent, Status, decode, encode, read_log
from jam_edge.recognition.verdict import Line

PATH = Path("events.jsonl")
text, whole, real = st.text(max_size=12), st.integers(0, 2**62), st.floats(-1e12, 1e12)
times = st.integers(0, 2**37).map(lambda ticks: ticks / 64)
lines = st.lists(st.builds(Line, real, real), max_size=2).map(tuple)
verdicts = st.builds(Verdict, text, st.floats(0, 1), st.none() | real, tones=lines, spurs=lines)
events = st.builds(LoggedEvent, text, whole, times, times, times, verdicts, text, st.none() | text, whole)
statuses = st.builds(
    Status, text, times, text, text, st.floats(1, 1e10), samples=whole, open=st.none() | events
)
records = events | statuses | st.builds(Fault, text, times, text)
anything = st.recursive(
    st.none() | st.integers() | st.floats() | text, lambda inner: st.lists(inner, max_size=2)
)


@given(records)
def test_a_record_is_one_line_of_json_that_reads_back(record):
    line = encode(record)
    assert len(line.decode("ascii").splitlines()) == 1 and json.loads(line)["version"] == 1
    assert decode(line, PATH) == record == decode(b"\xef\xbb\xbf" + line[:-1] + b"\r\n", PATH)


@given(records, st.data())
def test_a_damaged_field_gives_a_usable_record_or_none(record, data):
    values = json.loads(encode(record))
    values[data.draw(st.sampled_from(sorted(values.keys() - {"version"})))] = data.draw(anything)
    if damaged := decode(json.dumps(values).encode(), PATH):
        assert decode(encode(damaged), PATH) == damaged


@given(st.lists(records, min_size=1, max_size=4), records, st.floats(0, 1), st.sampled_from([0, 50]))
def test_a_log_cut_anywhere_keeps_its_whole_lines_and_goes_on(written, added, share, zeros):
    data = b"".join(map(encode, written))
    data = data[: round(share * len(data))].removesuffix(b"}" if zeros else b"")
    kept = [
        record
        for i, record in enumerate(written)
        if len(b"".join(map(encode, written[: i + 1]))) <= len(data) + 1
    ]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "log")
        path.write_bytes(data + bytes(zeros))
        with closing(LogFile(path)) as log:
            assert log.last == (kept[-1] if kept else None)
            log.add(added)
            log.write()
        assert list(read_log(path)) == [*kept, added]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'{"version": 2, "type": "event", "run": "a"}\n', "newer"),
        (b'{"version": 1, "mine": true}', "not a monitor's log"),
        (b"\nnotes", "not a monitor's log"),
    ],
)
def test_another_file_is_refused_by_name_and_left_alone(tmp_path, data, message):
    (tmp_path / "log").write_bytes(data)
    with pytest.raises(JamEdgeError, match=f"log .*{message}"):
        LogFile(tmp_path / "log")
    assert (tmp_path / "log").read_bytes() == data
