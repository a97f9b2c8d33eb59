import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jam_edge.array.covariance import covariance
from jam_edge.array.eigen import decompose


@settings(deadline=None, max_examples=30, derandomize=True)
@given(st.integers(1, 8), st.integers(8, 700), st.integers(1, 5), st.integers(0, 99))
def test_int16_sums_are_exact(channels, length, taps, seed):
    pairs = np.random.default_rng(seed).integers(-32768, 32768, (channels, length, 2)).astype(np.int16)
    rows = np.array([row[taps - 1 - t : length - t] for row in pairs for t in range(taps)], np.int64)
    i, q = rows[..., 0], rows[..., 1]
    exact = (i @ i.T + q @ q.T) + 1j * (q @ i.T - i @ q.T)
    np.testing.assert_allclose(covariance(pairs, taps), exact / 2**30 / rows.shape[1], rtol=5e-16)


@pytest.mark.parametrize("dtype", [np.complex64, np.complex128])
def test_floats_are_summed_in_double(dtype):
    x = (np.random.default_rng(0).normal(size=(1000, 3, 2)) @ [1, 1j]).astype(dtype).T
    wide = x.astype(np.complex128)
    np.testing.assert_allclose(covariance(x), wide @ wide.conj().T / 1000, atol=1e-14)


@settings(deadline=None, derandomize=True)
@given(st.integers(2, 8), st.floats(0, 9), st.floats(-30, 30), st.integers(0, 99))
def test_the_decomposition_equals_lapack(size, decades, scale, seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(size, size, 2)) @ [1, 1j]
    basis = np.linalg.qr(x)[0]
    matrix = (basis * np.logspace(scale, scale + decades + 0.5, size)) @ basis.conj().T
    steering = np.exp(1j * rng.uniform(0, 7, size))
    values, vectors = np.linalg.eigh(matrix)
    projections = vectors.conj().T @ steering
    ratios, shares, parts = decompose(matrix, steering)
    np.testing.assert_allclose(ratios, values / values[0], rtol=1e-5)
    np.testing.assert_allclose(shares, abs(projections) ** 2 / size, atol=1e-5)
    np.testing.assert_allclose(parts, (vectors * projections).T, atol=1e-5)
