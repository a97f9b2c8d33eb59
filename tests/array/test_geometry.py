import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import jam_edge as je


@given(st.integers(2, 64), st.floats(0.1, 3), st.sampled_from([je.Array.circular, je.Array.linear]))
def test_neighbours_are_the_spacing_apart(count, spacing, shape):
    array = shape(count, spacing)
    steps = np.linalg.norm(np.diff(array.positions, axis=0), axis=1)
    assert len(array) == count
    np.testing.assert_allclose(steps, spacing * array.wavelength)


def test_the_nearer_element_leads_in_phase():
    quarter = 0.25
    array = je.Array([[0, 0, 0], [quarter, 0, 0], [0, quarter, 0], [0, 0, quarter]], 299_792_458)
    east_north_up = array.steering([90, 0, 0], [0, 0, 90])
    np.testing.assert_allclose(east_north_up, [[1, 1j, 1, 1], [1, 1, 1j, 1], [1, 1, 1, 1j]], atol=1e-12)


def test_gain_broadcasts_and_sums_taps():
    array = je.Array.circular(5)
    w = array.steering(30, 40) / 5
    gain = array.gain_db(w, np.arange(360)[:, None], np.arange(91))
    assert np.unravel_index(gain.argmax(), gain.shape) == (30, 40)
    assert array.gain_db(np.outer(w, [0.25, 0.75]), 30, 40) == pytest.approx(0, abs=1e-9)


def test_an_array_is_a_frozen_value():
    positions = np.array([[0.0, 0], [1, 0]])
    array = je.Array(positions, 1e9)
    positions[1, 0] = 5
    assert {array} == {je.Array([[0, 0, 0], [1, 0, 0]], 1e9)}
    with pytest.raises(dataclasses.FrozenInstanceError):
        array.frequency = 1
    with pytest.raises(ValueError, match="read-only"):
        array.positions[0] = 1


@pytest.mark.parametrize(
    ("positions", "frequency", "message"),
    [
        ([[0, 0]], 1e9, "2 to 64"),
        ([0, 1, 2], 1e9, "a row of east"),
        ([[0, 0], [1]], 1e9, "same number"),
        ([[0, 0], [np.nan, 0]], 1e9, "finite"),
        ([[0, 0], [1, 0], [0, 0]], 1e9, "0 and 2 have the same position"),
        ([[0, 0], [1, 0]], 0, "frequency"),
    ],
)
def test_bad_geometry_is_refused(positions, frequency, message):
    with pytest.raises(je.JamEdgeError, match=message):
        je.Array(positions, frequency)
