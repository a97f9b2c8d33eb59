import numpy as np
import pytest

import jam_edge as je
from jam_edge.workflows.nulling import SPAN, Beamformer, examine

RATE = 1e6
ARRAY = je.Array.circular(4)


def noise(rng, *shape):
    return (rng.normal(size=(*shape, 2)) @ [1, 1j] / 2**0.5).astype(np.complex64)


def output(iq, beamformer):
    return np.concatenate(list(beamformer.spans(je.Recording(iq.astype(np.complex64), RATE))))


@pytest.mark.parametrize("taps", [1, 5])
def test_a_jammer_that_moves_is_nulled_throughout(taps):
    rng, n = np.random.default_rng(0), 3 * SPAN + 5
    azimuth = np.where(np.arange(n) < 1.3 * SPAN, 40, 200)
    wanted = 0.3 * noise(rng, n)
    iq = noise(rng, 4, n) + wanted + 100 * ARRAY.steering(azimuth, 20).T * noise(rng, n)
    error = output(iq, Beamformer(ARRAY, (0, 90), taps=taps)) - wanted
    assert np.mean(np.abs(error) ** 2) < 0.4 and np.abs(error[taps:-taps]).max() < 3


@pytest.mark.parametrize("delays", [(0, 7, 7, -40), (0, 3.5, 0.25, 90)])
def test_calibrated_delays_are_undone_without_moving_the_signal(delays):
    rng, n = np.random.default_rng(1), 2 * SPAN + 100
    band = np.abs(np.fft.fftfreq(n)) < 0.4

    def delayed(x, by):
        return np.fft.ifft(np.fft.fft(x) * band * np.exp(-2j * np.pi * np.outer(by, np.fft.fftfreq(n))))

    wanted = 0.3 * noise(rng, n)
    iq = noise(rng, 4, n) + delayed(wanted + 100 * np.outer(ARRAY.steering(70, 10), noise(rng, n)), delays)
    calibration = je.Calibration([0] * 4, [0] * 4, np.divide(delays, RATE), [1] * 4, RATE)
    error = (
        output(iq, Beamformer(ARRAY, (0, 90), calibration=calibration)) - delayed(wanted, [min(delays)])[0]
    )
    assert np.mean(np.abs(error) ** 2) < 0.33 and np.abs(error).max() < 3


def test_the_account_is_of_the_loudest_stretch_and_a_live_antenna():
    rng = np.random.default_rng(2)
    iq = noise(rng, 4, 5 * SPAN)
    iq[:, 3 * SPAN :] += 30 * np.outer(ARRAY.steering(100, 40), np.exp(0.01j * np.arange(2 * SPAN)))
    iq[0] = 0
    nulling = examine(je.Recording(iq, RATE), Beamformer(ARRAY), je.Classifier.load())
    assert nulling.start == pytest.approx(3 * SPAN / RATE)
    assert (nulling.before.verdict.label, nulling.after.verdict.label) == ("cw", "clean")
    assert nulling.suppression_db > 25
