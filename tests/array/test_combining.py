import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import jam_edge as je
from jam_edge.array.combining import Combiner


def draw(channels, length, taps):
    rng = np.random.default_rng(length)
    pairs = rng.integers(-32768, 32768, (channels, length, 2)).astype(np.int16)
    return pairs, (pairs @ [1, 1j]) / 32768, rng.normal(size=(channels, taps, 2)) @ [1, 1j]


@settings(deadline=None, max_examples=60, derandomize=True)
@given(st.integers(1, 8), st.integers(1, 12) | st.integers(4000, 9000), st.integers(1, 6), st.booleans())
def test_combine_equals_convolution(channels, length, taps, integers):
    pairs, x, w = draw(channels, length, taps)
    expected = np.zeros(length, complex)
    if length >= taps:
        full = sum(np.convolve(row, fir.conj(), "valid") for row, fir in zip(x, w, strict=True))
        expected[taps // 2 :][: len(full)] = full
    y = je.combine(pairs if integers else x, w[:, 0] if taps == 1 else w)
    assert y.dtype == np.complex64
    np.testing.assert_allclose(y, expected, atol=2e-5)


@settings(deadline=None, max_examples=150, derandomize=True)
@given(
    st.lists(st.integers(0, 6) | st.integers(50, 90), min_size=1, max_size=8).filter(sum), st.integers(1, 7)
)
def test_chunks_equal_one_call(sizes, taps):
    pairs, x, w = draw(3, sum(sizes), taps)
    combiner, edges = Combiner(w), np.cumsum(sizes)[:-1]
    for samples in (pairs, x):  # a flush starts afresh
        parts = [combiner.process(chunk) for chunk in np.split(samples, edges, axis=1)]
        joined = np.concatenate([*parts, combiner.flush()])
        assert joined.dtype == np.complex64
        np.testing.assert_allclose(joined, je.combine(pairs, w), atol=5e-6)


@pytest.mark.parametrize(
    ("iq", "w", "message"),
    [
        (np.ones((3, 9), complex), np.ones(4), "for 4 channels"),
        (np.ones((9, 4), complex), np.ones(4), "transposed"),
        (np.ones((4, 9)), np.ones(4), "real"),
        (np.full((4, 9), np.nan + 0j), np.ones(4), "samples hold NaN"),
        (np.ones((4, 9), complex), np.full(4, np.inf), "weights are not finite"),
        (np.ones((4, 9), complex), np.ones((4, 2, 2)), "shaped"),
        (np.ones((4, 9), complex), "w", "numbers"),
    ],
)
def test_bad_input_gets_a_reason(iq, w, message):
    with pytest.raises(je.JamEdgeError, match=message):
        je.combine(iq, w)
