import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jam_edge import JamEdgeError, Recording


def test_pairs_become_scaled_complex_samples():
    recording = Recording(np.array([[16384, -32768], [0, 8192], [0, 0]], np.int16), 3.0)
    assert recording.iq.dtype == np.complex64
    assert recording.iq.tolist() == [0.5 - 1j, 0.25j, 0]
    assert (recording.channels, recording.samples, recording.duration) == (1, 3, 1.0)


@pytest.mark.parametrize(("shape", "expected"), [((1, 9, 2), (9,)), ((4, 9, 2), (4, 9)), ((9,), (9,))])
def test_one_channel_has_no_channel_axis(shape, expected):
    assert Recording(np.zeros(shape, np.int16), 1e6).iq.shape == expected


@given(st.integers(3, 200), st.integers(1, 300))
def test_blocks_cover_every_sample_once(samples, size):
    raw = np.arange(3 * samples * 2, dtype=np.int16).reshape(3, samples, 2)
    recording = Recording(raw, 1e6)
    assert np.array_equal(np.concatenate(list(recording.blocks(size)), axis=1), raw)
    assert np.array_equal(np.concatenate(list(recording.blocks(size, channel=2))), raw[2])


@pytest.mark.parametrize("channel", [-1, 1])
def test_a_missing_channel_is_refused(channel):
    with pytest.raises(JamEdgeError, match="no channel"):
        Recording(np.zeros(9, np.complex64), 1e6).section(0, 9, channel)
