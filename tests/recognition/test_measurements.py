import numpy as np
import pytest
import scipy.signal
from pytest import approx

import jam_edge as je

RATE, N = 20e6, 32768
TIME = np.arange(N) / RATE


def verdict(signal, jnr_db, seed=0):
    noise = np.random.default_rng(seed).standard_normal(2 * N).view(complex) / np.sqrt(2)
    scaled = signal * 10 ** (jnr_db / 20) / np.sqrt(np.mean(np.abs(signal) ** 2))
    return je.Classifier.load().classify(scaled + noise, RATE)


def carrier(frequency):
    return np.exp(2j * np.pi * frequency * TIME)


def filtered_noise(bandwidth):
    taps = scipy.signal.firwin(1025, bandwidth / 2, fs=RATE)
    return np.convolve(np.random.default_rng(1).standard_normal(2 * N + 2048).view(complex), taps, "valid")


@pytest.mark.parametrize("jnr_db", [-10, 10, 45])
def test_a_tone(jnr_db):
    v = verdict(carrier(-3.21e6), jnr_db)
    assert (v.label, v.frequency, v.jnr_db) == ("cw", approx(-3.21e6, abs=100), approx(jnr_db, abs=0.7))


@pytest.mark.parametrize("tones", [[-2e6, 1e6, 4.4e6], [1e6, 1.01e6]])
def test_tones_even_within_one_bin(tones):
    v = verdict(sum(map(carrier, tones)), 10)
    assert v.label == "multitone"
    assert sorted(tone.frequency for tone in v.tones) == approx(tones, abs=2e3)
    assert (v.jnr_db, v.bandwidth) == (approx(10, abs=0.7), approx(np.ptp(tones), rel=0.02))


def test_am_lists_its_sidebands():
    v = verdict(carrier(2e6) * (1 + 0.5 * np.cos(2 * np.pi * 3e5 * TIME)), 10)
    assert (v.label, v.frequency, v.bandwidth) == ("am", approx(2e6, abs=200), approx(6e5, rel=0.01))
    assert [tone.jnr_db - v.tones[0].jnr_db for tone in v.tones[1:]] == approx([-12, -12], abs=0.5)


@pytest.mark.parametrize("jnr_db", [-3, 20])
def test_band_noise(jnr_db):
    v = verdict(carrier(-4e6) * filtered_noise(2e6), jnr_db)
    assert (v.label, v.jnr_db) == ("band_noise", approx(jnr_db, abs=1))
    assert (v.frequency, v.bandwidth) == (approx(-4e6, abs=1e5), approx(2e6, rel=0.1))


@pytest.mark.parametrize(
    ("period", "width"), [(4e-6, 16e6), (9e-6, 8e6), (1e-4, 2e6), (7e-4, 5e6), (3e-4, 1e5)]
)
def test_a_sweep(period, width):
    phase = TIME % period
    v = verdict(carrier(1e6) * np.exp(1j * np.pi * width * phase * (phase / period - 1)), 10)
    assert (v.label, v.jnr_db, v.frequency) == ("chirp", approx(10, abs=2), approx(1e6, abs=width / 10))
    assert (v.sweep_period, v.sweep_rate) == (approx(period, rel=0.02), approx(width / period, rel=0.1))
    assert v.bandwidth == approx(width, rel=0.2)


def test_a_sweep_slower_than_the_block_has_a_rate_but_no_period():
    v = verdict(np.exp(1j * np.pi * 1e9 * TIME**2), 10)
    assert (v.label, v.sweep_period, v.sweep_rate) == ("chirp", None, approx(1e9, rel=0.05))


@pytest.mark.parametrize("period", [2e-5, 5e-4])
def test_pulses(period):
    v = verdict(carrier(3e6) * filtered_noise(4e6) * ((TIME + 1e-4) % period < period / 4), 10)
    assert (v.label, v.jnr_db) == ("pulsed_noise", approx(10, abs=1.5))
    assert (v.pulse_period, v.duty_cycle) == (approx(period, rel=0.03), approx(0.25, abs=0.05))


def test_clipping_is_the_share_of_values_at_the_rails():
    noise = np.random.default_rng(0).normal(0, 64, (N, 2))
    raw = np.clip(np.rint(noise), -128, 127).astype(np.int8)
    classify = je.Classifier.load().classify
    assert classify(raw, RATE).clipping == approx(np.mean(np.abs(noise) > 126.5), rel=0.05)
    assert classify(noise.astype(np.int16), RATE).clipping == 0


def test_a_constant_envelope_is_not_clipping():
    tone = 0.9 * je.waveform("cw", RATE, frequency=0.1234567 * RATE)
    assert je.Classifier.load().classify(tone, RATE).clipping == 0
    pairs = np.stack([tone.real, tone.imag], -1) * 150
    raw = np.rint(pairs).clip(-128, 127).astype(np.int8)
    assert je.Classifier.load().classify(raw, RATE).clipping == approx(
        np.mean(np.abs(pairs) > 126.5), rel=0.05
    )
