import numpy as np
import pytest
import scipy.signal
from hypothesis import given
from hypothesis import strategies as st

from jam_edge.signals.receiver import Receiver

N = 2**15
SILENCE = np.zeros(N)


def tone(db, cycles=4096):
    return 10 ** (db / 20) * np.exp(2j * np.pi * cycles * np.arange(N) / N)


def levels(receiver, signal):
    """Each bin's level in dB over the noise."""
    iq = receiver.receive(signal, np.random.default_rng(0))
    return 20 * np.log10(np.abs(np.fft.fft(iq)) / N + 1e-15) - receiver.noise_dbfs


def test_lines_have_their_stated_levels():
    spectrum = levels(Receiver(dc_db=3, image_dbc=-25, spurs=((0.25, -6),)), tone(20))
    np.testing.assert_allclose(spectrum[[4096, -4096, 0, N // 4]], [20, -5, 3, -6], atol=0.3)


def test_the_filter_is_a_butterworth():
    frequency = np.linspace(0.01, 0.5, 20)
    _, expected = scipy.signal.freqs(*scipy.signal.butter(4, 0.3, analog=True), frequency)
    np.testing.assert_allclose(Receiver(passband=0.6, filter_order=4).response(frequency), np.abs(expected))


def test_shaped_noise_keeps_unit_power():
    power = 10 ** (levels(Receiver(hump_db=3, hump_width=0.1), SILENCE) / 10)
    assert power.sum() == pytest.approx(1, rel=0.03)
    assert power[:300].mean() / power[12000:20000].mean() == pytest.approx(2, rel=0.15)


def test_phase_noise_has_its_stated_rms():
    iq = Receiver(noise_dbfs=-70, phase_noise=0.1).receive(tone(60), np.random.default_rng(0))
    assert np.sqrt(np.mean(np.angle(iq / tone(0)) ** 2)) == pytest.approx(0.1, rel=0.02)


def test_compression_lowers_a_strong_tone():
    assert levels(Receiver(compression=0.2), tone(40))[4096] == pytest.approx(
        40 + 20 * np.log10(0.8), abs=0.05
    )


@given(st.integers(2, 16), st.floats(-20, 20))
def test_the_converter_has_its_bits_and_clips(bits, noise_dbfs):
    values = (
        Receiver(bits=bits, noise_dbfs=noise_dbfs)
        .receive(SILENCE[:2048], np.random.default_rng(0))
        .view("f4")
    )
    steps = (values - values.min()) * 2 ** (bits - 1)
    np.testing.assert_array_equal(steps, np.rint(steps))
    assert steps.max() < 2**bits
    assert np.abs(values).max() <= 1
