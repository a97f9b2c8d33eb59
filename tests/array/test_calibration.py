import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import jam_edge as je

RATE, N = 10e6, 8192
ARRAY = je.Array.circular(4)
GAINS = np.array([1, 1.2 * np.exp(0.3j), -0.8 * np.exp(-0.2j), 0.9j * np.exp(-0.1j)])
DELAYS = np.array([0, 37.3, -120.75, 0.02])
STORED = je.Calibration([0, 1], [0, 10], [0, 1e-9], [1, -1], RATE, 1.5e9, "load-1")


def white(rng, *shape):
    return (rng.normal(size=shape) + 1j * rng.normal(size=shape)) / np.sqrt(2)


def received(gains=GAINS, delays=DELAYS, snr_db=30, seed=0, band=0.8):
    rng, frequency = np.random.default_rng(seed), np.fft.fftfreq(2 * N)
    spectrum = white(rng, 2 * N) * (abs(frequency) <= band / 2) * 10 ** (snr_db / 20) / np.sqrt(band)
    signal = np.fft.ifft(spectrum * np.exp(-2j * np.pi * np.outer(delays, frequency)), norm="ortho")
    return gains[:, None] * signal[:, :N] + white(rng, len(gains), N)


@given(st.floats(-1500, 1500), st.floats(-6, 6), st.floats(-180, 180), st.sampled_from([0.2, 0.8, 1]))
def test_any_channel_is_measured(delay, gain_db, phase, band):
    gains = np.array([1, 10 ** (gain_db / 20) * np.exp(1j * np.radians(phase))])
    calibration = je.calibrate(received(gains, [0, delay], band=band), RATE)
    assert calibration.response == pytest.approx(gains, rel=0.005)
    assert calibration.delay[1] * RATE == pytest.approx(delay, abs=0.01)
    assert abs(calibration.phase[1]) <= 90


def test_polarity_reference_dc_and_unequal_noise():
    noise = white(np.random.default_rng(1), 4, N) * [[0], [3], [0], [0]]
    calibration = je.calibrate(received(snr_db=15) + noise + [[5], [9j], [0], [-7]], RATE, reference=1)
    assert calibration.response == pytest.approx(GAINS / GAINS[1], rel=0.02)
    assert calibration.polarity == (1, 1, -1, 1) and calibration.delay[1] == 0


def test_directions_on_unsynchronized_channels():
    calibration = je.calibrate(received(), RATE)
    iq = received(GAINS * ARRAY.steering(130, 35), seed=1)
    (found,) = je.find_directions(iq, ARRAY, calibration=calibration)
    assert (found.azimuth, found.elevation) == pytest.approx((130, 35), abs=0.2)
    aligned = calibration.align(received(seed=2)) / calibration.response[:, None]
    assert np.var(aligned[2] - aligned[0]) == pytest.approx(1 + 1 / 0.64, rel=0.1)  # the noise alone
    with pytest.raises(je.JamEdgeError, match="overlap"):
        calibration.align(iq[:, :100])


def test_a_source_at_a_known_direction():
    lead = ARRAY.positions @ [0, 1, 0] / 299792458 * RATE
    iq = received(GAINS * ARRAY.steering(0, 0), DELAYS - lead, snr_db=50)
    calibration = je.calibrate(iq, RATE, array=ARRAY, direction=(0, 0))
    assert calibration.response == pytest.approx(GAINS, rel=0.002)
    assert np.multiply(calibration.delay, RATE) == pytest.approx(DELAYS, abs=3e-4)


@pytest.mark.parametrize("tones", [[0.1234], [0.1, -0.15]])
def test_tones_give_no_delays(tones):
    source = 30 * np.exp(2j * np.pi * np.outer(tones, np.arange(N))).sum(axis=0)
    calibration = je.calibrate(GAINS[:, None] * source + white(np.random.default_rng(0), 4, N), RATE)
    assert calibration.response == pytest.approx(GAINS, rel=0.005)
    assert calibration.delay == (0, 0, 0, 0) and "cannot give delays" in calibration.notes[0]


@pytest.mark.parametrize(
    ("iq", "words"),
    [
        (received(snr_db=-5), "too weak"),
        (received(snr_db=-100), "too weak"),
        (np.vstack([received()[:3], received(seed=1)[3]]), "channel 3"),
        (received(GAINS * [1, 1, 0, 1]), "Channel 2 does not"),
        (received() + received(GAINS * [1, -1, 1j, -1j], snr_db=20, seed=1), "More than one"),
        (np.clip(received().view(float), -30, 30).view(complex), "clipped"),
        (received()[:, :100], "at least 256"),
        (received()[0], "channels"),
    ],
)
def test_bad_sources_are_refused(iq, words):
    with pytest.raises(je.JamEdgeError, match=words):
        je.calibrate(iq, RATE)


@pytest.mark.parametrize(
    "stored", [STORED, replace(STORED, center_frequency=None, epoch=None, has_delays=False)]
)
def test_the_file_round_trips(tmp_path, stored):
    stored.save(tmp_path / "cal.json")
    assert je.Calibration.load(tmp_path / "cal.json") == stored


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"version": 2}, "newer"),
        ({"channels": []}, "2 to 64"),
        ({"channels": [{"gain_db": 0, "phase": 0, "delay": 0, "polarity": 0}] * 2}, "polarity"),
        ({"sample_rate": "fast"}, "sample_rate"),
    ],
)
def test_damaged_files_are_refused_by_name(tmp_path, change, words):
    path = tmp_path / "cal.json"
    STORED.save(path)
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(je.JamEdgeError, match=rf"cal\.json.*{words}"):
        je.Calibration.load(path)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ((4,), "2 channels"),
        ((2, 5e6), "sample rate"),
        ((2, RATE, 1.2e9), "centre frequency"),
        ((2, RATE, 1.5e9, "load-2"), "stale"),
    ],
)
def test_a_calibration_must_fit(settings, words):
    STORED.check(2, RATE, 1.5e9, "load-1")
    STORED.check(2)
    with pytest.raises(je.JamEdgeError, match=words):
        STORED.check(*settings)
