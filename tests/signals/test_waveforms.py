import numpy as np
import pytest
import scipy.signal
from hypothesis import given
from hypothesis import strategies as st

import jam_edge as je
from jam_edge.signals.waveforms import FAMILIES

RATE, N = 8.192e6, 8192


def shares(iq):
    """Each 1 kHz bin's share of the power."""
    return np.abs(np.fft.fft(iq) / len(iq)) ** 2


@given(st.sampled_from(FAMILIES), st.integers(0, 2**32), st.floats(1e3, 5e9), st.integers(256, 9000))
def test_waveforms_are_seeded_and_have_unit_power(name, seed, rate, samples):
    iq = je.waveform(name, rate, seed, samples)
    assert iq.dtype == np.complex64
    assert np.mean(np.abs(iq) ** 2) == pytest.approx(1, rel=1e-3)
    np.testing.assert_array_equal(iq, je.waveform(name, rate, seed, samples))
    assert not np.array_equal(iq, je.waveform(name, rate, seed + 1, samples))


@given(st.sampled_from(FAMILIES), st.integers(0, 1000), st.integers(4000, 9000))
def test_the_seam_splatters_no_more_than_the_rest(name, seed, samples):
    iq = je.waveform(name, RATE, seed, samples)
    splatter = np.abs(np.fft.ifft(np.fft.fft(iq) * (np.abs(np.fft.fftfreq(samples)) > 0.42)))
    if name == "pulsed_noise":  # its edges splatter, so count them: a seam would add a short pulse
        on = iq != 0
        starts = np.flatnonzero(on & ~np.roll(on, 1))
        assert np.ptp(np.diff(starts, append=starts[0] + samples)) <= 1
    else:
        assert splatter[[0, -1]].max() <= 1.5 * splatter[8:-8].max() + 1e-5


def test_lines_lie_where_they_were_asked_for():
    assert shares(je.waveform("cw", RATE, samples=N, frequency=-1e6))[-1000] == pytest.approx(1, rel=1e-4)
    tones = shares(je.waveform("multitone", RATE, samples=N, frequencies=[1e5, 2e5, -7e5]))
    np.testing.assert_allclose(tones[[100, 200, -700]], 1 / 3, rtol=1e-4)
    am = shares(je.waveform("am", RATE, samples=N, frequency=1e6, modulation_frequency=5e4, depth=0.5))
    np.testing.assert_allclose(am[[950, 1050]] / am[1000], 1 / 16, rtol=1e-4)


def test_noise_fills_its_band():
    band = shares(je.waveform("band_noise", RATE, samples=N, frequency=1e6, bandwidth=4e5))
    assert band[799:1202].sum() == pytest.approx(1, rel=1e-4)
    assert band[800:1000].sum() == pytest.approx(0.5, abs=0.1)
    am = shares(je.waveform("noise_am", RATE, samples=N, frequency=1e6, bandwidth=4e5, depth=0.5))
    assert am[1000] == pytest.approx(1 / 1.25, abs=0.05)
    np.testing.assert_allclose(am[1001:1190], am[999:810:-1], rtol=1e-2, atol=1e-8)


def test_a_sweep_is_scipys_linear_chirp():
    iq = je.waveform("chirp", RATE, samples=N, frequency=1e6, bandwidth=1e6, period=5e-4)
    frequency = np.angle(iq[1:] * iq[:-1].conj())
    start = np.argmin(np.diff(frequency)) + 2
    start += np.argmin(frequency[start - 1 : start + 2]) - 1
    reference = scipy.signal.hilbert(scipy.signal.chirp(np.arange(4096) / RATE, 5e5, 5e-4, 1.5e6))
    sweep = np.roll(iq, -start)[:4096]
    assert abs(np.vdot(reference, sweep)) / 4096 > 0.9


def test_pulses_and_noise_have_the_asked_ratios():
    pulsed = je.waveform("pulsed_noise", RATE, samples=N, period=2.5e-4, duty_cycle=0.25)
    assert np.mean(pulsed != 0) == pytest.approx(0.25, abs=0.001)
    line = shares(je.waveform("cw", RATE, samples=N, jnr_db=-3, frequency=1e6))[1000]
    assert 10 * np.log10(line / (1 - line)) == pytest.approx(-3, abs=0.3)


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("sweep", {}, "choose from"),
        ("cw", {"frequency": 9e6}, "frequency must be"),
        ("cw", {"depth": 0.5}, "no parameter"),
        ("cw", {"samples": 10**10}, "samples"),
        ("cw", {"seed": -1}, "seed"),
        ("cw", {"jnr_db": float("nan")}, "jnr_db"),
        ("chirp", {"frequency": 4e6, "bandwidth": 2e6}, "band ends"),
        ("chirp", {"period": 1.0}, "period must be"),
        ("multitone", {"frequencies": [1e6, 1e6]}, "apart"),
    ],
)
def test_bad_parameters_name_their_cause(name, options, cause):
    with pytest.raises(je.JamEdgeError, match=cause):
        je.waveform(name, RATE, **options)
