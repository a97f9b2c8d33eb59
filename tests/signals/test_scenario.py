from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import jam_edge as je
from jam_edge.array.geometry import Array
from jam_edge.array.stored import load_array
from jam_edge.signals.gps import ca_signal
from jam_edge.signals.scenario import Jammer, Mismatch, Scenario, SkySatellite, load_scenario

EXAMPLE = Path(__file__).parents[2] / "examples/two_jammers.toml"
IDEAL = Mismatch(0, 0)
NOISE = 10 ** (-50 / 10)


def capture(scenario, n=8192, seed=0, play=None):
    with je.open_radio("sim", scenario=scenario, seed=seed) as radio:
        if play is not None:
            radio.play(play)
        return radio.capture(n).iq


def against_first(x):
    return x @ x[0].conj() / np.vdot(x[0], x[0])


@given(st.floats(0, 360), st.floats(0, 90), st.integers(2, 8))
def test_a_jammer_arrives_as_a_plane_wave_at_its_jnr(azimuth, elevation, elements):
    array = Array.circular(elements)
    jammer = Jammer("cw", (azimuth, elevation), 30, parameters={"frequency": 20e6})
    x = capture(Scenario(array, IDEAL, jammers=(jammer,)), 2048)
    az, el = np.radians([azimuth, elevation])
    toward = [np.sin(az) * np.cos(el), np.cos(az) * np.cos(el), np.sin(el)]
    expected = np.exp(2j * np.pi * (1575.42e6 + 20e6) * (array.positions @ toward) / 299792458)
    np.testing.assert_allclose(against_first(x), expected / expected[0], atol=0.01)
    assert 10 * np.log10(np.mean(np.abs(x) ** 2) / NOISE) == pytest.approx(30, abs=0.1)


def test_a_satellite_has_its_cn0_and_code_phase():
    satellite = SkySatellite(5, (0, 90), 70, doppler=2000, code_phase=1234)
    x = capture(Scenario(mismatch=IDEAL, satellites=(satellite,)), 65536)
    amplitudes = x @ ca_signal(5, 163.84e6, 65536, 2000, 1234).conj() / 65536
    np.testing.assert_allclose(10 * np.log10(np.abs(amplitudes) ** 2 / NOISE * 163.84e6), 70, atol=0.3)


def test_the_splitter_shows_the_mismatch_that_the_antennas_have():
    scenario = Scenario(mismatch=Mismatch(1, 20, seed=3), source=(40, 30))
    noise = je.waveform("band_noise", 163.84e6, frequency=0, bandwidth=1e6)
    cabled = against_first(capture(scenario.splitter(), seed=1, play=noise))
    steering = scenario.array.steering(40, 30)
    assert np.abs(cabled - 1).max() > 0.1
    np.testing.assert_allclose(
        against_first(capture(scenario, seed=2, play=noise)), cabled * steering / steering[0], atol=0.02
    )


def test_the_example_loads_as_a_scenario_and_as_an_array():
    scenario = load_scenario(EXAMPLE)
    assert [j.direction for j in scenario.jammers] == [(120, 25), (250, 35)]
    assert scenario.jammers[0].parameters == {"frequency": 0, "bandwidth": 10e6, "period": 10e-6}
    np.testing.assert_array_equal(load_array(EXAMPLE).positions, Array.circular(4).positions)


@given(st.data())
def test_a_damaged_scenario_opens_or_is_refused(tmp_path_factory, data):
    text = bytearray(EXAMPLE.read_bytes())
    start = data.draw(st.integers(0, 600))
    text[start : start + data.draw(st.integers(0, 12))] = data.draw(
        st.text('09e-."[]=\nab', max_size=4)
    ).encode()
    (path := tmp_path_factory.getbasetemp() / "damaged.toml").write_bytes(text)
    with suppress(je.JamEdgeError):
        assert len(capture(path, 256)) >= 2


def test_a_board_takes_no_scenario():
    with pytest.raises(je.JamEdgeError, match="only in software"):
        je.open_radio("board", scenario=EXAMPLE)
