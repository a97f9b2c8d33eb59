import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jam_edge import JamEdgeError
from jam_edge.settings_file import read_settings, write_settings

finite = st.floats(-1e100, 1e100)


@given(finite, st.text(), st.lists(finite))
def test_what_is_written_reads_back(tmp_path_factory, number, text, numbers):
    path = tmp_path_factory.getbasetemp() / "settings.json"
    write_settings(path, "thing", {"a": number, "b": {"c": text}, "d": numbers})
    with read_settings(path, "thing") as settings:
        found = settings.number("a"), settings.table("b").text("c"), settings.numbers("d").tolist()
    assert found == (number, text, numbers)


@pytest.mark.parametrize("name", ["a.toml", "A.TOML"])
def test_a_file_saved_on_windows(tmp_path, name):
    (tmp_path / name).write_bytes("\ufeff# 5 µs\r\n[table]\r\nvalue = 3\r\n".encode())
    with read_settings(tmp_path / name, "thing") as settings:
        assert settings.table("table").integer("value") == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"version": 2, "value": 1}, "newer jam_edge"),
        ({"version": "1"}, "damaged"),
        ({"kind": "other"}, "kind 'other'"),
        ({}, "value is missing"),
        ({"value": True}, "value must be a number"),
        ({"value": float("nan")}, "value must be a number"),
        ({"value": 11}, "from 0 up to 10, not 11"),
        ({"value": 1, "valeu": 2}, "valeu is not a setting: there are value"),
        ([1], "damaged"),
    ],
)
def test_mistakes_are_named(tmp_path, content, message):
    (path := tmp_path / "mine.json").write_text(json.dumps(content))
    with pytest.raises(JamEdgeError, match=message) as caught, read_settings(path, "thing") as settings:
        settings.number("value", low=0, high=10)
    assert "mine.json" in str(caught.value)


@pytest.mark.parametrize("data", [b"", b'{"a": 1', b"\xff\xfe{\0}\0", b"[" * 100_000, b" " * 2**21])
def test_damage_is_refused(tmp_path, data):
    (tmp_path / "bad.json").write_bytes(data)
    with pytest.raises(JamEdgeError, match=r"bad\.json"):
        read_settings(tmp_path / "bad.json", "thing")
