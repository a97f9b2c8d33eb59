import numpy as np
import pytest
import scipy.signal
from hypothesis import given, settings
from hypothesis import strategies as st

from jam_edge.radio.prebuilt.resampling import down_convert, up_convert


def as_complex(pairs):
    return pairs @ [1, 1j]


@pytest.mark.parametrize(("factor", "carrier"), [(16, 0.125), (15, 0.0)])
def test_it_equals_scipys_mixer_filter_and_decimator(factor, carrier):
    noise = np.random.default_rng(0).normal(0, 5000, (2, 2**15))
    wide = noise[0] if carrier else noise[0] + 1j * noise[1]
    mixed = wide * (2 if carrier else 1) * np.exp(-2j * np.pi * carrier * np.arange(len(wide)))
    taps = scipy.signal.firwin(64 * factor + 1, 0.46, window=("kaiser", 8), fs=factor)
    narrow = as_complex(down_convert(wide, factor, carrier))
    expected = scipy.signal.upfirdn(taps, mixed, down=factor)[64:][: len(narrow)]
    assert len(narrow) == len(wide) // factor - 64
    assert np.abs(narrow - expected).max() < 1.5


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.floats(-0.42, 0.42), st.floats(0.5, 5.9))
def test_tones_off_the_grid_pass_or_vanish_up_to_the_ends(inside, outside):
    def heard(offset):
        tone = 30000 * np.cos(2 * np.pi * (2 + offset) / 16 * np.arange(2**16))
        return np.abs(as_complex(down_convert(tone, 16, 0.125)))

    assert np.abs(heard(inside) - 30000).max() < 10
    assert heard(outside).max() < 5


def test_up_conversion_equals_scipys_interpolation_and_a_mixer():
    loop = as_complex(np.random.default_rng(1).normal(size=(255, 2)))
    expected = scipy.signal.resample(loop, 255 * 16) * np.exp(2j * np.pi * np.arange(255 * 16) / 8)
    np.testing.assert_allclose(up_convert(loop, 16, 0.125), expected.real, atol=1e-9)
