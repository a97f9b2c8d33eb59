"""``covariance``, ``steer`` and combined captures, in hardware's blocks and in software's."""

from dataclasses import replace

import numpy as np
import pytest

import jam_edge as je
from jam_edge.array.covariance import covariance
from jam_edge.array.weights import weights_from_covariance

WEIGHTS = [0.5, -0.25j, 0.1 + 0.3j, -1]


@pytest.mark.parametrize("name", ["sim", "emulated"])
def test_a_40_db_jammer_is_nulled(name, tmp_path):
    if name == "emulated":
        pytest.importorskip("pynq")
    sky = tmp_path / "sky.toml"
    sky.write_text('[[jammers]]\nwaveform = "cw"\nazimuth = 120\nelevation = 25\njnr_db = 40\n')
    with je.open_radio(name, scenario=sky) as radio:
        before = radio.covariance(4096)
        radio.steer(weights_from_covariance(before, 4096))
        after = radio.capture(4096, combined=True)
    assert after.raw.shape == (1, 4096, 2)
    assert 10 * np.log10(before[0, 0].real / np.mean(np.abs(after.iq) ** 2)) > 30


def test_they_equal_the_library_on_the_same_samples():
    with je.open_radio("sim") as radio, je.open_radio("sim") as twin:
        np.testing.assert_allclose(radio.covariance(999), covariance(twin.capture(999).raw), rtol=1e-12)
        radio.steer(WEIGHTS)
        expected = je.combine(twin.capture(999).raw, WEIGHTS)
        np.testing.assert_allclose(radio.capture(999, combined=True).iq, expected, atol=1 / 32768)


def test_the_emulator_runs_the_same_models_as_sim(emulated):
    with je.open_radio("sim") as sim:
        for radio in (sim, emulated):
            radio.steer(WEIGHTS)
        np.testing.assert_array_equal(emulated.covariance(500), sim.covariance(500))
        for combined in (True, False):
            captures = [radio.capture(500, combined=combined).raw for radio in (sim, emulated)]
            np.testing.assert_array_equal(*captures)


def test_misuse_is_named(emulated):
    with pytest.raises(je.JamEdgeError, match="call steer"):
        emulated.capture(64, combined=True)
    with pytest.raises(je.JamEdgeError, match="whole number of samples"):
        emulated.covariance(emulated.max_capture + 1)


@pytest.mark.parametrize(
    "use", [lambda r: r.covariance(64), lambda r: r.steer(WEIGHTS), lambda r: r.capture(64, combined=True)]
)
def test_a_radio_that_is_not_coherent_refuses(use):
    with je.open_radio("sim") as radio:
        radio.backend.capabilities = replace(radio.backend.capabilities, coherent=False)
        with pytest.raises(je.JamEdgeError, match="not sampled together"):
            use(radio)


@pytest.mark.parametrize("use", [lambda r: r.covariance(64), lambda r: r.steer(WEIGHTS)])
def test_a_lost_clock_is_named_and_mutes(emulated, device, use):
    emulated.play([1.0])
    device.clocks.reference_mhz = None
    with pytest.raises(je.JamEdgeError, match="clock"):
        use(emulated)
    assert not device.core.playing


def test_weights_from_before_a_change_of_phases_are_refused():
    with je.open_radio("sim") as radio:
        radio.steer(WEIGHTS)
        radio.backend.capabilities = replace(radio.backend.capabilities, epoch="restarted")
        with pytest.raises(je.JamEdgeError, match="stale"):
            radio.capture(64, combined=True)
        radio.steer(WEIGHTS)
        assert radio.capture(64, combined=True).samples == 64
