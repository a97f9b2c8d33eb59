import json
import sys
from pathlib import Path

import numpy as np
import pytest
import sigmf
from hypothesis import given
from hypothesis import strategies as st

import jam_edge as je

NUMBERS = ["i8", "u8"] + [
    f"{n}_{o}" for n in ("i16", "u16", "i32", "u32", "f32", "f64") for o in ("le", "be")
]


def pair(folder, data, fields=(), captures=({"core:sample_start": 0},)):
    fields = {"core:datatype": "ci16_le", "core:sample_rate": 2e6, "core:version": "1.2.0"} | dict(fields)
    (folder / "a.sigmf-data").write_bytes(bytes(data))
    meta = folder / "a.sigmf-meta"
    meta.write_text(json.dumps({"global": fields, "captures": list(captures), "annotations": []}))
    return meta


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("datatype", [kind + number for kind in "cr" for number in NUMBERS])
def test_every_datatype_reads_as_the_sigmf_library_reads_it(tmp_path, datatype, channels):
    component = sigmf.sigmffile.dtype_info(datatype)["component_dtype"]
    rng = np.random.default_rng(0)
    data = rng.normal(size=240).astype(component).tobytes() if component.kind == "f" else rng.bytes(960)
    meta = pair(tmp_path, data, {"core:datatype": datatype, "core:num_channels": channels})
    recording = je.read(meta)
    np.testing.assert_allclose(recording.iq, sigmf.fromfile(meta).read_samples().T, atol=1e-6)
    streamed = np.concatenate(list(recording.blocks(7)), axis=1)
    assert streamed.dtype.isnative
    assert np.array_equal(streamed.reshape(recording.raw.shape), recording.raw)


@pytest.mark.parametrize("name", ["a", "a.sigmf-meta", "a.sigmf-data"])
def test_a_pair_opens_by_any_of_its_names(tmp_path, name):
    pair(tmp_path, 400, captures=[{"core:sample_start": 0, "core:frequency": 1575.42e6}])
    recording = je.read(tmp_path / name)
    assert (recording.samples, recording.sample_rate, recording.center_frequency) == (100, 2e6, 1575.42e6)


def test_options_win_over_the_metadata(tmp_path):
    recording = je.read(pair(tmp_path, 400), sample_rate=5e6, format="ci8")
    assert (recording.samples, recording.sample_rate) == (200, 5e6)


def test_header_and_trailing_bytes_are_not_samples(tmp_path):
    data = b"head!" + np.arange(6, dtype="<i2").tobytes() + b"the tail"
    meta = pair(
        tmp_path, data, {"core:trailing_bytes": 8}, [{"core:sample_start": 0, "core:header_bytes": 5}]
    )
    recording = je.read(meta)
    assert recording.raw.tolist() == recording.section(0, 9, 0).tolist() == [[0, 1], [2, 3], [4, 5]]


@pytest.mark.parametrize("extra", [0, 1, 3])
def test_an_extension_names_the_format_and_a_cut_sample_is_dropped(tmp_path, extra):
    (tmp_path / "a.CS16").write_bytes(np.arange(8, dtype="<i2").tobytes() + bytes(extra))
    assert je.read(tmp_path / "a.CS16", 1e6).raw.tolist() == [[0, 1], [2, 3], [4, 5], [6, 7]]


@pytest.mark.parametrize(
    ("name", "content", "arguments", "message"),
    [
        ("a.bin", None, (1e6, "ci8"), "No such file"),
        ("a.bin", b"", (1e6, "ci8"), "is empty"),
        ("a.bin", b"x", (1e6, "ci16"), "no samples"),
        ("a.bin", bytes(64), (None, "ci8"), "--rate"),
        ("a.bin", bytes(64), (1e6, None), "--format"),
        ("a.bin", bytes(64), (1e6, "ci12"), "Unknown sample format"),
        ("a.bin", bytes(64), (0, "ci8"), "positive"),
        ("a.zip", bytes(64), (1e6, "ci8"), "Cannot read .zip"),
        ("a.sigmf-meta", b"{", (), "not valid SigMF"),
        ("a.sigmf-meta", b"[]", (), "not valid SigMF"),
        ("a.sigmf-meta", b'{"global": {"core:datatype": "ci8"}}', (), "is missing"),
    ],
)
def test_bad_input_names_its_cause(tmp_path, name, content, arguments, message):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(je.JamEdgeError, match=message):
        je.read(tmp_path / name, *arguments)


@pytest.mark.filterwarnings("ignore:core.dataset is defined")
@given(
    st.sampled_from(["datatype", "sample_rate", "num_channels", "trailing_bytes", "dataset", "version"]),
    st.none() | st.integers() | st.floats() | st.text(max_size=4) | st.lists(st.integers(), max_size=2),
)
def test_damaged_metadata_is_read_or_refused(tmp_path_factory, key, value):
    meta = pair(tmp_path_factory.mktemp("damaged"), 400, {f"core:{key}": value})
    try:
        recording = je.read(meta)
    except je.JamEdgeError as error:
        assert str(error).endswith(".")
    else:
        assert 0 < recording.raw.nbytes <= 400


def test_a_file_that_shrinks_is_noticed(tmp_path):
    recording = je.read(pair(tmp_path, 400))
    (tmp_path / "a.sigmf-data").write_bytes(bytes(40))
    with pytest.raises(je.JamEdgeError, match="shorter"):
        list(recording.blocks(50))


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_streaming_leaves_nothing_resident(tmp_path):
    def resident_pages():
        return int(Path("/proc/self/statm").read_text().split()[1])

    with (tmp_path / "long.ci16").open("wb") as file:
        file.truncate(2**28)
    recording, before = je.read(tmp_path / "long.ci16", 1e6), resident_pages()
    assert not any(block.any() for block in recording.blocks(2**18))
    assert (resident_pages() - before) * 4096 < 2**25


@pytest.mark.parametrize("name", ["sigmf_logo", "V16-beacon-NB-IoT-uplink"])
def test_public_sigmf_recordings(recordings, name):
    path = recordings / "formats" / f"{name}.sigmf-meta"
    np.testing.assert_allclose(je.read(path).iq, sigmf.fromfile(path).read_samples().T)
