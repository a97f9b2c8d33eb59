from datetime import datetime, timezone

import numpy as np
import pytest
import sigmf
from hypothesis import given
from hypothesis import strategies as st

import jam_edge as je
from jam_edge.recordings.formats import SampleFormat
from jam_edge.recordings.writing import write_sigmf

ONES = np.ones(100, np.complex64)


@given(
    st.sampled_from(["cu8", "ci8", "ci16", "ci16_be", "cf32", "cf64_be", "ri8", "rf32"]),
    st.integers(1, 4),
    st.integers(4, 90),
    st.integers(1, 100),
)
def test_what_is_written_in_blocks_reads_back_exactly(tmp_path_factory, name, channels, samples, size):
    dtype = SampleFormat.named(name).dtype
    raw = np.random.default_rng(0).integers(0, 100, (channels, samples, *dtype.shape)).astype(dtype.base)
    original = je.Recording(raw, 2e6)
    copy = je.read(write_sigmf(tmp_path_factory.mktemp("w") / "a.b", original.blocks(size), 2e6, 1e9))
    assert np.array_equal(copy.iq, original.iq)
    assert (copy.sample_rate, copy.center_frequency) == (2e6, 1e9)


def test_the_sigmf_library_accepts_it(tmp_path):
    started = datetime(2020, 1, 2, tzinfo=timezone.utc)
    stored = sigmf.fromfile(write_sigmf(tmp_path / "a", [ONES, ONES], 1e6, label="cw", started=started))
    stored.validate()
    assert stored.read_samples().tolist() == [1] * 200
    assert stored.get_annotations() == [
        {"core:label": "cw", "core:sample_start": 0, "core:sample_count": 200}
    ]


def test_a_failed_write_leaves_the_old_recording(tmp_path):
    meta = write_sigmf(tmp_path / "a", [ONES], 1e6)
    with pytest.raises(je.JamEdgeError, match="same type"):
        write_sigmf(meta, [2 * ONES, ONES.real], 5e6)
    with pytest.raises(je.JamEdgeError, match="no samples"):
        write_sigmf(meta, [], 5e6)
    with pytest.raises(je.JamEdgeError, match="also an input"):
        write_sigmf(tmp_path / "a", [2 * ONES], 5e6, inputs=je.read(meta).files)
    assert len(list(tmp_path.iterdir())) == 2
    assert np.array_equal(je.read(meta).iq, ONES)


@pytest.mark.parametrize("name", ["cu8", "ci8", "ci16", "ci32", "cu32"])
def test_integers_are_scaled_to_just_under_full_scale(name):
    tone = 7 * np.exp(2j * np.pi * np.arange(100) / 20).astype(np.complex64)
    stored = je.Recording(SampleFormat.named(name).encode(tone), 1e6)
    np.testing.assert_allclose(stored.iq, tone / 7 * 10 ** (-1 / 20), atol=0.01)
