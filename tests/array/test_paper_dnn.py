import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jam_edge.array.geometry import Array
from jam_edge.array.paper_dnn import KIND, PaperNetwork, encode, paper_weights
from jam_edge.array.weights import null_weights
from jam_edge.errors import JamEdgeError
from jam_edge.model_file import SHIPPED, with_settings

RING = Array.circular(4)
SIDE = RING.wavelength / 2
LOOK = (200.0, 65.0)


@pytest.fixture(scope="module")
def network():
    return PaperNetwork.load()


def samples(array, *jammers):
    rng = np.random.default_rng(0)
    mixing = np.column_stack([*(100 * array.steering(*where) for where in jammers), np.eye(len(array))])
    return mixing @ rng.normal(0, 0.5**0.5, (mixing.shape[1], 2048)).view(complex)


def rejection_db(array, weights, jammers):
    return -array.gain_db(weights, *np.transpose(jammers)).max()


@pytest.mark.parametrize(("jammers", "least_db"), [(1, 35), (2, 22), (3, 8)])
def test_the_shipped_model_nulls_over_the_whole_sky(network, jammers, least_db):
    where = np.random.default_rng(1).uniform((0, 0), (360, 90), (200, 1 + jammers, 2))
    weights = network.weights(RING, where[:, 0], where[:, 1:])
    gains = np.einsum("sc,skc->sk", weights.conj(), RING.steering(where[..., 0], where[..., 1]))
    assert np.allclose(gains[:, 0], 1)
    assert np.median(-20 * np.log10(np.abs(gains[:, 1:]).max(axis=1))) > least_db


@pytest.mark.parametrize("jammers", [[(50, 30)], [(310, 15), (80, 35)]])
def test_it_is_a_named_method_that_finds_the_jammers_itself(jammers):
    weights = null_weights(samples(RING, *jammers), RING, LOOK, method="paper_dnn")
    assert np.vdot(weights, RING.steering(*LOOK)) == pytest.approx(1)
    assert rejection_db(RING, weights, jammers) > 22


def test_a_quiet_sky_gives_the_plain_beam():
    weights = null_weights(samples(RING), RING, LOOK, method="paper_dnn")
    assert np.allclose(weights, RING.steering(*LOOK) / 4, atol=0.05)


def test_a_wanted_signal_above_the_noise_is_not_taken_for_a_jammer():
    iq = samples(RING, (50, 30))
    wanted = 3 * np.outer(RING.steering(*LOOK), np.exp(0.3j * np.arange(1024)))
    with_it, without = (null_weights(x, RING, LOOK, method="paper_dnn") for x in (iq + wanted, iq))
    assert np.allclose(with_it, without, atol=0.02)


def test_jammers_that_cannot_be_located_are_refused():
    with pytest.raises(JamEdgeError, match="of 3 can be located"):
        null_weights(samples(RING, (50, 30), (140, 10), (300, 25)), RING, LOOK, method="paper_dnn")


@given(st.permutations(range(4)), st.floats(0, 2 * np.pi), st.floats(-5, 5))
def test_the_square_may_be_turned_moved_and_wired_in_any_order(network, order, turn, shift):
    corners = SIDE * np.array([0, 1, 1j, 1 + 1j])[order] * np.exp(1j * turn) + shift
    array = Array(np.column_stack([corners.real, corners.imag]), RING.frequency)
    weights = network.weights(array, [LOOK], [[(50, 30)]])[0]
    assert np.vdot(weights, array.steering(*LOOK)) == pytest.approx(1)
    assert rejection_db(array, weights, [(50, 30)]) > 28


@given(st.integers(0, 2**32), st.permutations(range(3)), st.integers(0, 3), st.sampled_from([1, -1]))
def test_the_input_ignores_the_squares_symmetries_and_the_jammers_order(seed, order, quarters, mirror):
    where = np.random.default_rng(seed).uniform((0, 0), (360, 90), (5, 4, 2))
    moved = where * (mirror, 1) + (90 * quarters, 0)
    expected = encode(RING, where[:, 0], where[:, 1:])[0]
    assert np.allclose(encode(RING, moved[:, 0], moved[:, 1:][:, order])[0], expected, atol=1e-6)


@pytest.mark.parametrize("array", [Array.linear(4), Array.circular(4, 0.45), Array.circular(5)])
def test_other_geometries_are_refused(array):
    with pytest.raises(JamEdgeError, match="square with sides of half a wavelength"):
        paper_weights(np.eye(len(array)), 1024, array, LOOK)


@pytest.mark.parametrize(
    ("look", "jammers", "cause"),
    [
        ([LOOK], np.ones((1, 4, 2)), "up to 3 jammers"),
        (LOOK, [(50, 30)], "Shape the look"),
        ([LOOK], np.ones((2, 1, 2)), "Shape the look"),
        ([LOOK], [[(np.nan, 30)]], "finite"),
    ],
)
def test_bad_directions_are_refused(network, look, jammers, cause):
    with pytest.raises(JamEdgeError, match=cause):
        network.weights(RING, look, jammers)


def test_no_look_direction_and_the_wrong_model_are_refused():
    with pytest.raises(JamEdgeError, match="needs a look direction"):
        paper_weights(np.eye(4), 1024, RING, None)
    with pytest.raises(JamEdgeError, match="classifier model, but a paper_dnn"):
        paper_weights(np.eye(4), 1024, RING, LOOK, SHIPPED / "classifier.onnx")
    with pytest.raises(JamEdgeError, match="features of another jam_edge"):
        PaperNetwork(with_settings((SHIPPED / "paper_dnn.onnx").read_bytes(), KIND, {"features": 0}))
