"""Every format, written by its own library or by its specification, against the samples that went in."""

import io
import json
import struct
import sys
import tarfile
import tempfile
import wave
import zipfile
from pathlib import Path

import numpy as np
import pytest
import scipy.io
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import wavfile

import jam_edge as je
from jam_edge.recordings.formats import check_plausible
from jam_edge.recordings.reading import is_recording

RATE = 2_000_000
META = {"global": {"core:datatype": "ci16_le", "core:sample_rate": RATE}, "captures": []}


def noise(n=300, seed=0):
    return np.random.default_rng(seed).integers(-(2**15), 2**15, (n, 2)).astype("<i2")


def floats(pairs):
    return (pairs @ [1, 1j] / 2**15).astype("c8")


def chunk(kind, content, size=None):
    return (
        kind + struct.pack("<I", len(content) if size is None else size) + content + bytes(len(content) % 2)
    )


def riff(*chunks, magic=b"RIFF"):
    return magic + b"\xff\xff\xff\xffWAVE" + b"".join(chunks)


FMT = chunk(b"fmt ", struct.pack("<HHIIHH", 1, 2, RATE, 4 * RATE, 4, 16))


def members(pairs, name="a/a"):
    return {f"{name}.sigmf-data": pairs.tobytes(), f"{name}.sigmf-meta": json.dumps(META).encode()}


def tar(path, contents, mode="w"):
    with tarfile.open(path, mode) as archive:
        for name, content in contents.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))


def zipped(path, pairs):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members(pairs).items():
            archive.writestr(name, content)


def wav24(path, pairs):
    with wave.open(str(path), "wb") as file:
        file.setparams((2, 3, RATE, 0, "NONE", ""))
        file.writeframes((pairs.astype("<i4") << 8).view("u1").reshape(-1, 4)[:, :3].tobytes())


def rf64(path, pairs):
    sizes = chunk(b"ds64", struct.pack("<QQQI", 0, pairs.nbytes, len(pairs), 0))
    data = chunk(b"data", pairs.tobytes(), 2**32 - 1)
    path.write_bytes(riff(sizes, FMT, data, chunk(b"LIST", bytes(999)), magic=b"RF64"))


def kiwi(path, pairs):
    parts = (chunk(b"kiwi", bytes(10)) + chunk(b"data", p.tobytes()) for p in np.array_split(pairs, 5))
    path.write_bytes(riff(FMT, *parts))


WRITERS = {
    "a.cs16": lambda path, pairs: pairs.tofile(path),
    "a.CFILE": lambda path, pairs: floats(pairs).tofile(path),
    "a.sigmf": lambda path, pairs: tar(path, members(pairs)),
    "a.sigmf.gz": lambda path, pairs: tar(path, members(pairs), "w:gz"),
    "a.sigmf.xz": lambda path, pairs: tar(path, members(pairs), "w:xz"),
    "a.sigmf.zip": zipped,
    "16.WAV": lambda path, pairs: wavfile.write(path, RATE, pairs),
    "24.wav": wav24,
    "32.wav": lambda path, pairs: wavfile.write(path, RATE, pairs.astype("i4") << 16),
    "float.wav": lambda path, pairs: wavfile.write(path, RATE, pairs / np.float32(2**15)),
    "rf64.wav": rf64,
    "kiwi.wav": kiwi,
    "unfinished.wav": lambda path, pairs: path.write_bytes(riff(FMT, chunk(b"data", pairs.tobytes(), 0))),
    "wav.bin": lambda path, pairs: wavfile.write(path, RATE, pairs),
    "pairs.npy": np.save,
    "swapped.npy": lambda path, pairs: np.save(path, floats(pairs).astype(">c16")),
    "fortran.npy": lambda path, pairs: np.save(path, np.asfortranarray(pairs)),
    "a.npz": lambda path, pairs: np.savez_compressed(path, iq=floats(pairs), note="text", fs=RATE),
    "4.mat": lambda path, pairs: scipy.io.savemat(path, {"x": floats(pairs)}, format="4"),
    "6.mat": lambda path, pairs: scipy.io.savemat(path, {"I": pairs[:, 0], "Q": pairs[:, 1]}),
    "7.mat": lambda path, pairs: scipy.io.savemat(
        path, {"capture": {"rx": floats(pairs)[:, None], "fs": RATE, "note": "text"}}, do_compression=True
    ),
    "a.csv": lambda path, pairs: np.savetxt(path, pairs / 2**15, delimiter=",", header="I,Q"),
    "text.dat": lambda path, pairs: np.savetxt(path, pairs / 2**15),
}
each_format = pytest.mark.parametrize("name", WRITERS)
few = settings(max_examples=12, deadline=None)


def written(folder, name, pairs):
    WRITERS[name](folder / name, pairs)
    return folder / name


@each_format
@few
@given(st.integers(70, 400), st.integers(0, 2**16), st.integers(1, 500))
def test_what_was_written_is_read_whole_and_in_blocks(tmp_path_factory, name, n, seed, size):
    pairs = noise(n, seed)
    recording = je.read(written(tmp_path_factory.mktemp("trip"), name, pairs), RATE)
    assert np.array_equal(recording.iq, floats(pairs))
    assert np.array_equal(np.concatenate(list(recording.blocks(size, 0))), recording.raw)
    assert [file.name for file in recording.files] == [name]


@each_format
@few
@given(st.floats(0, 1))
def test_a_cut_file_gives_its_first_samples_or_is_refused(tmp_path_factory, name, share):
    path = written(tmp_path_factory.mktemp("cut"), name, noise())
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    try:
        iq = je.read(path, RATE, "variable=I,Q" if name == "6.mat" else None).iq
    except je.JamEdgeError:
        return
    assert np.array_equal(iq[:-1], floats(noise())[: len(iq) - 1])


@pytest.mark.parametrize(
    "name",
    ["a.cs16", "a.CFILE", "16.WAV", "24.wav", "float.wav", "kiwi.wav", "pairs.npy", "swapped.npy", "a.csv"],
)
def test_a_cut_off_last_sample_costs_only_that_sample(tmp_path, name):
    path = written(tmp_path, name, noise())
    path.write_bytes(path.read_bytes()[: -3 if name != "a.csv" else -9])
    assert np.array_equal(je.read(path, RATE).iq, floats(noise())[:-1])


@each_format
@few
@given(st.lists(st.tuples(st.integers(0, 255) | st.integers(-2000, 2000), st.integers(0, 255)), max_size=4))
def test_damaged_bytes_are_read_or_refused(tmp_path_factory, name, damage):
    path = written(tmp_path_factory.mktemp("damaged"), name, noise())
    data = bytearray(path.read_bytes())
    for place, value in damage:
        data[place % len(data)] = value
    path.write_bytes(data)
    try:
        recording = je.read(path, RATE)
        assert sum(block.shape[1] for block in recording.blocks(999)) == recording.iq.shape[-1]
    except je.JamEdgeError as error:
        assert str(error).endswith(".") and "\n" not in str(error)


def test_one_signal_gives_one_verdict_in_every_format_and_at_any_scale(tmp_path):
    iq = 3000 * je.waveform("chirp", RATE, seed=0)[:8192]
    pairs = (np.stack([iq.real, iq.imag], 1) + noise(8192) / 30).astype("<i2")
    paths = [written(tmp_path, name, pairs) for name in WRITERS]
    for scale in (1e-12, 1e-6, 1e6, 1e12):
        (floats(pairs) * scale).tofile(tmp_path / f"{scale}.cf32")
        paths.append(tmp_path / f"{scale}.cf32")
    for kind in ("i4", "i8"):
        np.save(tmp_path / kind, pairs.astype(kind))
        paths.append(tmp_path / f"{kind}.npy")
    classifier = je.Classifier.load()
    verdicts = [classifier.classify(je.read(path, RATE).raw, RATE) for path in paths]
    assert {verdict.label for verdict in verdicts} == {"chirp"}
    assert np.ptp([verdict.jnr_db for verdict in verdicts]) < 0.01


@settings(deadline=None)
@given(
    st.sampled_from(["i1", "u1", "<i2", "<u2", "<i4", ">i2"]),
    st.sampled_from(["c8", "c16", "f4"]),
    st.floats(0, 1),
    st.booleans(),
)
def test_integers_misread_as_floats_are_refused(stored, misread, loudness, tone):
    info, rng = np.iinfo(stored), np.random.default_rng(0)
    signal = np.sin(0.37 * np.arange(16384)) if tone else rng.normal(size=16384) / 3
    values = signal * 3 * ((info.max - info.min) / 6) ** loudness + (info.min + info.max + 1) / 2
    with pytest.raises(je.JamEdgeError, match="--format"):
        check_plausible(np.clip(np.rint(values), info.min, info.max).astype(stored).view(misread), "a")


def test_silence_and_a_decaying_burst_are_plausible(tmp_path):
    burst = (floats(noise(4000)) * np.exp(-np.arange(4000) / 10)).astype("c8")
    for samples in (burst, 0 * burst):
        samples.tofile(tmp_path / "a.cf32")
        assert np.array_equal(je.read(tmp_path / "a.cf32", RATE).iq, samples)


def test_a_silent_start_does_not_hide_integers(tmp_path):
    (tmp_path / "a.cf32").write_bytes(bytes(2**16) + noise(2**14).tobytes())
    with pytest.raises(je.JamEdgeError, match="integers are read as floats"):
        je.read(tmp_path / "a.cf32", RATE)


@pytest.mark.parametrize(
    ("name", "facts"),
    [
        ("g001_433.92M_250k.cu8", (600, 250e3, 433.92e6)),
        ("G012_868M_1024K.CS16", (300, 1024e3, 868e6)),
        ("gqrx_20240101_120000_1575420000_2000000_fc.raw", (150, 2e6, 1575.42e6)),
        ("roof_2.5Msps.complex16s", (600, 2.5e6, None)),
    ],
)
def test_a_name_gives_the_rate_unless_an_option_does(tmp_path, name, facts):
    floats(noise(150)).tofile(tmp_path / name)
    recording = je.read(tmp_path / name)
    assert (recording.samples, recording.sample_rate, recording.center_frequency) == facts
    assert je.read(tmp_path / name, 7).sample_rate == 7


def test_a_wav_header_gives_rate_and_frequency_unless_an_option_does(tmp_path):
    extra = chunk(b"auxi", struct.pack("<H30xI", 2024, 1_575_420_000))
    (path := tmp_path / "a.wav").write_bytes(riff(FMT, extra, chunk(b"data", noise().tobytes())))
    assert (je.read(path).sample_rate, je.read(path).center_frequency) == (RATE, 1575.42e6)
    assert (je.read(path, 5e6).sample_rate, je.read(path, format="ri16").channels) == (5e6, 2)


def test_four_wav_channels_are_ambiguous(tmp_path):
    wavfile.write(path := tmp_path / "a.wav", RATE, noise().reshape(-1, 4))
    with pytest.raises(je.JamEdgeError, match="--format ci16"):
        je.read(path)
    assert np.array_equal(je.read(path, format="ci16").raw[1], noise()[1::2])


def test_headers_between_captures_are_skipped(tmp_path):
    pairs = noise()
    captures = [{"core:sample_start": s, "core:header_bytes": h} for s, h in ((0, 3), (100, 0), (120, 5))]
    metadata = {"global": META["global"] | {"core:dataset": "a.dat"}, "captures": captures}
    (tmp_path / "a.sigmf-meta").write_text(json.dumps(metadata))
    (tmp_path / "a.dat").write_bytes(b"one" + pairs[:120].tobytes() + b"three" + pairs[120:].tobytes())
    assert np.array_equal(je.read(tmp_path / "a.dat").raw, pairs)
    assert np.array_equal(je.read(tmp_path / "a").section(90, 130, 0), pairs[90:130])
    assert [file.name for file in tmp_path.iterdir() if is_recording(file)] == ["a.sigmf-meta"]


def test_a_folder_has_one_answer_for_each_recording(tmp_path):
    wanted = {"a.sigmf-meta", "B.SIGMF-META", "c.CU8", "c.wav", "d.sigmf.gz", "lone.sigmf-data"}
    for name in (*wanted, "a.sigmf-data", "B.SIGMF-DATA", "notes.txt", "._c.wav", "events.jsonl"):
        (tmp_path / name).touch()
    assert {file.name for file in tmp_path.iterdir() if is_recording(file)} == wanted


def test_an_archive_from_the_sigmf_library(tmp_path):
    import sigmf

    noise().tofile(tmp_path / "a.sigmf-data")
    described = sigmf.SigMFFile(data_file=tmp_path / "a.sigmf-data", global_info=META["global"])
    described.add_capture(0, {"core:frequency": 1e9})
    recording = je.read(described.archive(str(tmp_path / "b.sigmf")))
    assert np.array_equal(recording.raw, noise()) and recording.center_frequency == 1e9


def test_an_archive_leaves_nothing_behind_whatever_its_names(tmp_path, monkeypatch):
    (scratch := tmp_path / "x" / "y").mkdir(parents=True)
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    path = tmp_path / "a.sigmf.gz"
    tar(path, members(noise(), "../../a") | members(noise(seed=1), "b/b"), "w:gz")
    before = set(tmp_path.rglob("*"))
    with pytest.raises(je.JamEdgeError, match="a, b: choose one with --format recording="):
        je.read(path)
    assert np.array_equal(je.read(path, format="recording=b").iq, floats(noise(seed=1)))
    assert np.array_equal(je.read(path, format="recording=a").iq, floats(noise()))
    assert set(tmp_path.rglob("*")) == before


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(
    ("shape", "arranged"),
    [
        ((1, 90), lambda a: a[0]),
        ((8, 90), lambda a: a),
        ((90, 4), lambda a: a.T),
        ((9, 90), lambda a: a.ravel()),
        ((3, 4, 90), lambda a: np.hstack(list(a))),
    ],
)
def test_up_to_8_rows_or_columns_are_channels_and_more_are_blocks(tmp_path, shape, arranged, order):
    array = np.array(floats(noise(np.prod(shape))).reshape(shape), order=order)
    np.save(tmp_path / "a.npy", array)
    scipy.io.savemat(tmp_path / "a.mat", {"x": array})
    for name in ("a.npy", "a.mat"):
        assert np.array_equal(je.read(tmp_path / name, RATE).iq, arranged(array))


@pytest.mark.parametrize("arrange", [np.ravel, np.transpose, np.asarray])
def test_a_complex_format_pairs_real_arrays(tmp_path, arrange):
    np.save(tmp_path / "a.npy", arrange(noise() / 2**15))
    assert np.array_equal(je.read(tmp_path / "a.npy", RATE, "cf32").iq, floats(noise()))


@pytest.mark.parametrize("pairs", [noise() / 2**15, noise().T])
def test_two_real_rows_or_columns_are_ambiguous(tmp_path, pairs):
    np.save(tmp_path / "a.npy", pairs)
    with pytest.raises(je.JamEdgeError, match="--format cf32 if it is I and Q"):
        je.read(tmp_path / "a.npy", RATE)
    assert np.array_equal(je.read(tmp_path / "a.npy", RATE, "rf32").iq, noise().T / 2**15)


def test_two_variables_are_ambiguous(tmp_path):
    scipy.io.savemat(path := tmp_path / "a.mat", {"rx": floats(noise()), "tx": np.ones(300), "Fs": 4e6})
    with pytest.raises(je.JamEdgeError, match="rx, tx: choose with --format variable="):
        je.read(path)
    recording = je.read(path, format="variable=rx")
    assert np.array_equal(recording.iq, floats(noise())) and recording.sample_rate == 4e6


def test_nothing_is_unpickled(tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "sprung",)

    np.save(tmp_path / "a.npy", np.array([Trap()]))
    np.savez(tmp_path / "a.npz", trap=np.array([Trap()]), iq=noise())
    with pytest.raises(je.JamEdgeError, match="pickled"):
        je.read(tmp_path / "a.npy", RATE)
    assert je.read(tmp_path / "a.npz", RATE).samples == 300 and not (tmp_path / "sprung").exists()


@pytest.mark.parametrize("name", ["a.csv", "6.mat"])
def test_a_file_past_its_limit_is_refused_unread(tmp_path, name):
    with written(tmp_path, name, noise()).open("r+b") as file:
        file.truncate(2**36)
    with pytest.raises(je.JamEdgeError, match="past the limit"):
        je.read(tmp_path / name, RATE)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_long_files_stream_in_flat_memory(tmp_path):
    def resident():
        return 4096 * int(Path("/proc/self/statm").read_text().split()[1])

    np.lib.format.open_memmap(tmp_path / "a.npy", "w+", "c8", (2, 2**23))
    with (tmp_path / "a.wav").open("wb") as file:
        file.write(riff(FMT, chunk(b"data", b"", 2**27)))
        file.truncate(44 + 2**27)
    before = resident()
    for name in ("a.npy", "a.wav"):
        recording = je.read(tmp_path / name, RATE)
        assert sum(block.nbytes for block in recording.blocks(2**17) if not block.any()) == 2**27
        assert resident() - before < 2**25


def test_a_wav_past_4_gib_outgrows_its_header(tmp_path):
    with (tmp_path / "a.wav").open("wb") as file:
        file.write(riff(FMT, chunk(b"data", b"", 400)))
        file.truncate(44 + 2**32 + 400)
    assert je.read(tmp_path / "a.wav").samples == 2**30 + 100


def test_public_wav_and_matlab_files(recordings):
    assert je.read(next(recordings.glob("formats/*DF0KL_iq.wav"))).samples == 351_744
    path = recordings / "formats/vdl2_model_16b_1050kHz.wav"
    assert np.array_equal(je.read(path, 1.05e6).raw, wavfile.read(path)[1])
    path, name = recordings / "array/client_x1_for_az.mat", "output_samples_frame_2"
    expected = np.hstack(list(scipy.io.loadmat(path)[name]))
    np.testing.assert_array_equal(je.read(path, 1e6, f"variable={name}").raw, expected)
