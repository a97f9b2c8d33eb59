from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import jam_edge as je
from jam_edge.array import network
from jam_edge.array.covariance import covariance
from jam_edge.array.eigen import decompose
from jam_edge.array.weights import weights_from_covariance
from jam_edge.model_file import SHIPPED, open_session
from jam_edge.quantize.beamformer.scenes import complex_noise, depth_db, draw_scenes, sinr_loss_db
from jam_edge.quantize.beamformer.wideband import draw_wideband


@pytest.fixture
def rng():
    return np.random.default_rng(7)


def solved(scenes, method=None):
    pairs = zip(scenes.covariance, scenes.look, strict=True)
    return [weights_from_covariance(r, scenes.snapshots, scenes.array, look, method) for r, look in pairs]


def power(x):
    return np.mean(abs(x) ** 2)


@settings(deadline=None, max_examples=40, derandomize=True)
@given(st.integers(2, 8), st.integers(1, 4), st.floats(-12, 12), st.integers(0, 999))
def test_any_geometry_nulls_with_unit_gain_at_any_scale(elements, taps, decades, seed):
    rng = np.random.default_rng(seed)
    array = je.Array(rng.normal(0, 0.15, (elements, 3)), 1.2e9)
    scenes = draw_scenes(rng, 1, max(elements // 2, 1), array, separation=30)
    iq, look = scenes.samples(0, rng), scenes.look[0]
    w = je.null_weights(iq, array, look, taps=taps)
    assert w.shape == ((elements,) if taps == 1 else (elements, taps))
    assert array.gain_db(w, *look) == pytest.approx(0, abs=1e-6)
    assert power(je.combine(iq, w)) < 2 / scenes.best_gain[0]
    np.testing.assert_allclose(je.null_weights(iq * 10**decades, array, look, taps=taps), w, atol=1e-6)


@pytest.mark.parametrize("elements", [2, 4, 8])
def test_power_inversion_is_the_textbook_formula(rng, elements):
    iq = draw_scenes(rng, 1, elements - 1, je.Array.circular(elements), inr_db=70).samples(0, rng)
    expected = np.linalg.inv(iq @ iq.conj().T)[:, 0]
    np.testing.assert_allclose(je.null_weights(iq), expected / expected[0], atol=1e-6)


@pytest.mark.parametrize(("jammers", "depth"), [(1, 76), (2, 73), (3, 70)])
def test_the_default_meets_its_targets(rng, jammers, depth):
    scenes = draw_scenes(rng, 600, jammers, mismatch=1)
    default, loaded = (sinr_loss_db(scenes, solved(scenes, method)) for method in (None, "mvdr"))
    assert default.min() > -1e-9
    assert np.median(default) < 0.1
    assert np.percentile(default, 95) < 1
    assert default.mean() < loaded.mean()
    ideal = draw_scenes(rng, 600, jammers)
    assert np.median(depth_db(ideal, solved(ideal))) > depth


@pytest.mark.parametrize(("method", "elements"), [("dnn", 4), ("mvdr", 4), ("mvdr", 7)])
def test_a_signal_above_the_noise_is_not_cancelled(rng, method, elements):
    scenes = draw_scenes(rng, 200, 1, je.Array.circular(elements), mismatch=1, snr_db=10)
    unloaded = np.linalg.solve(scenes.covariance, scenes.array.steering(*scenes.look.T)[..., None])[..., 0]
    assert np.median(sinr_loss_db(scenes, unloaded)) > 6
    assert np.median(sinr_loss_db(scenes, solved(scenes, method))) < 0.7


def test_taps_keep_a_strong_signal_in_step(rng):
    array, signal = je.Array.circular(4), 3 * complex_noise(rng, 4096)
    response = np.exp(1j * np.radians([6, -5, 3, -4]))[:, None]
    iq = np.outer(array.steering(40, 70), signal) + 100 * np.outer(
        array.steering(200, 10), complex_noise(rng, 4096)
    )
    iq = response * iq + complex_noise(rng, 4, 4096)
    for taps in (4, 5):
        assert power(je.combine(iq, je.null_weights(iq, array, (40, 70), taps=taps)) - signal) < 0.6


@pytest.mark.parametrize("jammers", [1, 2, 3])
def test_five_taps_null_wideband_jammers(rng, jammers):
    losses, blind = [], []
    for scene in (draw_wideband(rng, jammers) for _ in range(15)):
        iq = scene.samples(rng)
        losses.append(
            [scene.sinr_loss_db(je.null_weights(iq, scene.array, scene.look, taps=t)) for t in (1, 5)]
        )
        blind.append(power(je.combine(iq, je.null_weights(iq, taps=5))) / power(iq))
    one, five = np.median(losses, axis=0)
    assert five < 1 < 10 < one
    assert np.median(blind) < 1e-5


@pytest.mark.parametrize("look", [None, (40, 70)])
def test_taps_barely_amplify_the_empty_edges_of_a_filtered_band(rng, look):
    array, passband = je.Array.circular(4), np.where(abs(np.fft.fftfreq(4096)) < 0.2, 1, 1e-3)
    iq = 100 * np.outer(array.steering(200, 10), complex_noise(rng, 4096)) + complex_noise(rng, 4, 4096)
    iq = np.fft.ifft(np.fft.fft(iq) * passband)
    one, five = (power(je.combine(iq, je.null_weights(iq, array, look, taps=taps))) for taps in (1, 5))
    assert five < 4 * one  # the 6 dB that an imagined signal at the noise level allows


@pytest.mark.parametrize("method", ["mvdr", "dnn"])
def test_calibrated_weights_apply_to_the_raw_samples(rng, method):
    scenes = draw_scenes(rng, 1, 2, mismatch=0, separation=30)
    response = np.array([1, -1.1, 0.9j, np.exp(2j)])
    iq = response[:, None] * scenes.samples(0, rng)
    w = je.null_weights(
        iq, scenes.array, scenes.look[0], method, calibration=SimpleNamespace(response=response)
    )
    assert np.vdot(w, response * scenes.wanted[0]) == pytest.approx(1)
    assert sinr_loss_db(scenes, [w * response.conj()])[0] < 0.1


def test_a_summed_covariance_gives_the_same_weights(rng):
    scenes = draw_scenes(rng, 1, 2)
    iq, aim = scenes.samples(0, rng), (scenes.array, scenes.look[0])
    summed = weights_from_covariance(covariance(iq) * 2**40, 1024, *aim)
    np.testing.assert_allclose(summed, je.null_weights(iq, *aim), atol=1e-9)


def test_the_network_computes_what_onnxruntime_does(rng):
    scenes = draw_scenes(rng, 300, 2, mismatch=1, inr_db=(0, 70), snr_db=(-30, 20))
    pairs = zip(scenes.covariance, scenes.array.steering(*scenes.look.T), strict=True)
    inputs = np.array([network.features(*decompose(*pair)[:2], 1024) for pair in pairs])
    session, _ = open_session((SHIPPED / "beamformer.onnx").read_bytes(), "beamformer", "The model")
    errors = abs(
        session.run(None, {"features": inputs})[0]
        - [network.infer(network.shipped_layers(), x) for x in inputs]
    )
    assert np.mean(errors < 1e-5) > 0.99  # the rest are ties in rounding
    assert errors.max() < 0.3


@pytest.mark.parametrize(
    ("elements", "options", "message"),
    [
        (4, {"method": "lms"}, "choose from power_inversion, mvdr, dnn"),
        (4, {"method": "mvdr"}, "look direction"),
        (4, {"look": (0, 91)}, "elevation"),
        (4, {"look": (np.nan, 0)}, "azimuth"),
        (4, {"look": 30}, "azimuth"),
        (4, {"look": (0, 0), "method": "dnn", "taps": 3}, "no taps"),
        (4, {"taps": 0}, "taps"),
        (4, {"taps": 2.5}, "taps"),
        (4, {"look": (0, 0), "calibration": "file.json"}, "Calibration"),
        (4, {"look": (0, 0), "calibration": SimpleNamespace(response=np.ones(3))}, "4 channels"),
        (3, {"look": (0, 0), "method": "dnn"}, "4 elements"),
        (9, {}, "2 to 8"),
    ],
)
def test_bad_options_get_a_reason(rng, elements, options, message):
    with pytest.raises(je.JamEdgeError, match=message):
        je.null_weights(complex_noise(rng, elements, 100), je.Array.circular(elements), **options)
