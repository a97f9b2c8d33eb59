import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jam_edge import JamEdgeError
from jam_edge.radio.dac import dac_samples


@given(st.integers(0, 999), st.integers(1, 500), st.floats(-50, -6), st.integers(-200, 200))
def test_a_waveform_is_scaled_to_its_level_or_would_really_clip(seed, n, level, exponent):
    noise = np.random.default_rng(seed).normal(size=(n, 2)) @ [1, 1j]
    wanted = noise / np.sqrt(np.mean(np.abs(noise) ** 2)) * 10 ** (level / 20) * 32767
    if np.abs(wanted).max() > 32768:
        with pytest.raises(JamEdgeError, match="clip"):
            dac_samples(noise * 10.0**exponent, level, 500)
    else:
        assert np.abs(dac_samples(noise * 10.0**exponent, level, 500) @ [1, 1j] - wanted).max() < 1.2


def test_a_tone_plays_at_the_cap_and_no_higher_and_is_left_unchanged():
    tone = np.exp(0.1j * np.arange(1000)).astype(np.complex64)
    kept = tone.copy()
    assert dac_samples(tone, -6, 1000).max() == round(32767 * 10 ** (-6 / 20))
    with pytest.raises(JamEdgeError, match="to -6 dBFS"):
        dac_samples(tone, -5.9, 1000)
    np.testing.assert_array_equal(tone, kept)


def test_integer_pairs_are_i_and_q():
    pairs = np.array([[3, 4], [-4, 3]], np.int16)
    np.testing.assert_array_equal(dac_samples(pairs, -6, 8), dac_samples([3 + 4j, -4 + 3j], -6, 8))
