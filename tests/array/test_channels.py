import numpy as np
import pytest

import jam_edge as je
from jam_edge.array.channels import measure
from jam_edge.array.weights import weights_from_covariance
from jam_edge.quantize.beamformer.scenes import complex_noise, draw_scenes

ARRAY, LOOK = je.Array.circular(4), (40, 70)


@pytest.fixture
def iq():
    rng = np.random.default_rng(0)
    return 100 * np.outer(ARRAY.steering(200, 15), complex_noise(rng, 1024)) + complex_noise(rng, 4, 1024)


def pairs(iq, top=32767):
    return np.clip(iq.view(float).round(), -top - 1, top).astype(np.int16).reshape(len(iq), -1, 2)


@pytest.mark.parametrize("look", [None, LOOK])
@pytest.mark.parametrize("taps", [1, 3])
@pytest.mark.parametrize("channel", [0, 2])
@pytest.mark.parametrize(("offset", "noise"), [(0, 0), (90, 0), (0, 1), (0, 100)])
def test_a_dead_channel_is_left_out(iq, look, taps, channel, offset, noise):
    iq[channel] = offset + noise * complex_noise(np.random.default_rng(1), 1024)
    w = je.null_weights(iq, ARRAY, look, taps=taps)
    assert not w[channel].any()
    assert np.mean(abs(je.combine(iq, w)) ** 2) < 3
    passed = ARRAY.gain_db(w, *LOOK) if look else 20 * np.log10(abs(w[int(channel == 0)].sum()))
    assert passed == pytest.approx(0, abs=1e-6)


def test_a_channel_of_low_gain_is_kept(iq):
    iq[1] *= 0.03
    assert measure(iq).live is None


@pytest.mark.parametrize("factor", [1, -0.5j])
def test_a_duplicate_is_named(iq, factor):
    iq[3] = factor * iq[1]
    with pytest.raises(je.JamEdgeError, match="Channels 1 and 3 are duplicates"):
        je.null_weights(iq.astype(np.complex64))


@pytest.mark.parametrize("look", [None, LOOK])
@pytest.mark.parametrize("cycles", [0.25, 0.01, 0.123456])
def test_a_noiseless_tone_is_neither_a_duplicate_nor_clipped(look, cycles):
    iq = np.outer(ARRAY.steering(200, 15), np.exp(2j * np.pi * cycles * np.arange(2000)))
    assert ARRAY.gain_db(je.null_weights(iq, ARRAY, look), 200, 15) < -100


@pytest.mark.parametrize("top", [2047, 32767])
def test_clipped_integers_are_named(iq, top):
    iq[2] *= 4
    with pytest.raises(je.JamEdgeError, match="Channel 2 is clipped"):
        je.null_weights(pairs(iq * top / 500, top))


@pytest.mark.parametrize("dtype", [np.complex64, np.complex128])
@pytest.mark.parametrize("limits", [(-120, 120), (-120, None), (None, 120)])
def test_clipped_floats_are_named(iq, dtype, limits):
    iq[1] = np.clip(iq[1].view(float), *limits).view(complex)
    with pytest.raises(je.JamEdgeError, match="Channel 1 is clipped"):
        je.null_weights(iq.astype(dtype))


def test_healthy_samples_raise_no_alarm():
    rng = np.random.default_rng(2)
    for jammers in range(4):
        scenes = draw_scenes(rng, 100, jammers, mismatch=1, inr_db=(0, 50), snapshots=256)
        for index in range(len(scenes)):
            assert measure(pairs(scenes.samples(index, rng) * rng.uniform(0.7, 10))).live is None
    for amplitude in rng.uniform(3, 120, 100):
        tone = amplitude * np.outer(ARRAY.steering(10, 20), np.exp(1j * rng.random() * np.arange(1024)))
        assert measure(pairs(tone + 0.7 * complex_noise(rng, 4, 1024))).live is None


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda x: x.T, "transposed"),
        (lambda x: x.T[:40], "transposed"),
        (lambda x: pairs(x).swapaxes(0, 1), "transposed"),
        (lambda x: x[:, :7], "too few snapshots"),
        (lambda x: x[:3], "4 elements"),
        (lambda x: x.real, "real"),
        (lambda x: x * 0, "Fewer than two"),
        (lambda x: x[[0, 0, 0, 0]], "duplicates"),
        (lambda x: np.where(np.arange(1024) == 1023, np.nan, x), "NaN"),
        (lambda x: np.where(np.arange(1024) == 0, np.inf, x), "infinite"),
    ],
)
@pytest.mark.parametrize("taps", [1, 3])
def test_bad_samples_get_a_reason(iq, spoil, message, taps):
    with pytest.raises(je.JamEdgeError, match=message):
        je.null_weights(spoil(iq), ARRAY, LOOK, taps=taps)


@pytest.mark.parametrize(
    ("matrix", "snapshots", "message"),
    [
        (np.ones((4, 3)), 99, "shaped"),
        (np.triu(np.ones((4, 4))), 99, "Hermitian"),
        (-np.eye(4), 99, "positive"),
        (np.eye(4) * np.nan, 99, "NaN"),
        (np.eye(4), 3, "too few"),
        (np.eye(9), 99, "2 to 8"),
    ],
)
def test_a_bad_covariance_gets_a_reason(matrix, snapshots, message):
    with pytest.raises(je.JamEdgeError, match=message):
        weights_from_covariance(matrix, snapshots)
