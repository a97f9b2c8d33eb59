import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import jam_edge as je
from jam_edge.radio.fixed_point import covariance_sums, integer_weights, mean_covariance, weighted_sum

SAMPLES = arrays(np.int16, st.tuples(st.just(4), st.integers(1, 20), st.just(2)))


def as_complex(pairs):
    return pairs[..., 0] + 1j * pairs[..., 1].astype(float)


@given(SAMPLES)
def test_the_covariance_is_numpys(samples):
    x, n = as_complex(samples) / 32768, samples.shape[1]
    np.testing.assert_allclose(mean_covariance(covariance_sums(samples), n), x @ x.conj().T / n, rtol=1e-15)


def test_the_longest_sums_are_exact():
    assert covariance_sums(np.full((2, 2**18, 2), 32767, np.int16))[0, 1] == 2**19 * 32767**2


@given(SAMPLES, arrays(complex, 3, elements=st.complex_numbers(max_magnitude=31)))
def test_the_combiner_is_within_a_count_of_numpy(samples, others):
    weights = np.append(0.5, others)
    exact = np.clip((weights.conj() @ as_complex(samples)).view(float), -32768, 32767)
    assert np.abs(weighted_sum(samples, integer_weights(weights, 4)).ravel() - exact).max() <= 1


@pytest.mark.parametrize(
    ("weights", "cause"),
    [
        ("abc", "array of numbers"),
        ([1, 0, 0], "each of 4 channels"),
        (np.ones((4, 3)), "for taps"),
        ([1, np.nan, 0, 0], "not finite"),
        ([1, 32j, 0, 0], "scale them"),
        ([1e-4] * 4, "scale them"),
    ],
)
def test_weights_that_do_not_fit_are_refused(weights, cause):
    with pytest.raises(je.JamEdgeError, match=cause):
        integer_weights(weights, 4)
