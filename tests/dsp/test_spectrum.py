import numpy as np
import pytest
import scipy.signal
from hypothesis import given
from hypothesis import strategies as st

import jam_edge as je
from jam_edge.dsp import fft
from jam_edge.dsp.decibels import decibels
from jam_edge.dsp.spectrum import spectrogram


def welch(iq, rate, bins, overlap=0.0):
    freqs, density = scipy.signal.welch(
        iq, rate, nperseg=bins, noverlap=int(overlap * bins), detrend=False, return_onesided=False
    )
    return np.fft.fftshift(freqs), np.fft.fftshift(density, axes=-1)


@given(
    bins=st.integers(4, 700),
    extra=st.integers(0, 70000),
    overlap=st.sampled_from([0.0, 0.25, 0.5, 0.9]),
    dtype=st.sampled_from(["int16", "int8", "uint8", ">i2", "int32"]),
)
def test_integer_pairs_equal_welch(bins, extra, overlap, dtype):
    limits = np.iinfo(dtype)
    raw = (
        np.random.default_rng(extra)
        .integers(limits.min, limits.max, (bins + extra % (40 * bins), 2))
        .astype(dtype)
    )
    scaled = raw / 2.0 ** (limits.bits - 1) - (limits.min == 0)
    freqs, density = je.psd(raw, 3e6, bins, overlap)
    expected = welch(scaled[:, 0] + 1j * scaled[:, 1], 3e6, bins, overlap)
    np.testing.assert_allclose(freqs, expected[0], atol=1e-6)
    np.testing.assert_allclose(density, expected[1], rtol=1e-4, atol=1e-6 * expected[1].mean())


@pytest.mark.parametrize("fftw", {False, fft.USES_FFTW})
@pytest.mark.parametrize(("dtype", "tolerance"), [("c8", 1e-5), ("c16", 1e-12), ("f4", 1e-5), ("f8", 1e-12)])
def test_channels_of_floats_equal_welch(monkeypatch, fftw, dtype, tolerance):
    monkeypatch.setattr(fft, "USES_FFTW", fftw)
    fft._plan.cache_clear()
    noise = np.random.default_rng(0).standard_normal((2, 3, 70001))
    iq = (noise[0] + 1j * noise[1] if "c" in dtype else noise[0]).astype(dtype)
    np.testing.assert_allclose(je.psd(iq, 1e6)[1], welch(iq, 1e6, 1024)[1], rtol=tolerance)


def test_spectrogram_averages_to_the_spectrum():
    iq = je.waveform("chirp", 1e6, jnr_db=0)
    times, _, density = spectrogram(iq, 1e6, 256)
    assert times[1] - times[0] == pytest.approx(256e-6)
    np.testing.assert_allclose(density.mean(axis=0), welch(iq, 1e6, 256)[1], rtol=1e-4)


@pytest.mark.parametrize(
    ("iq", "options", "cause"),
    [
        (np.zeros(0), {}, "no samples"),
        (np.zeros(100), {}, "too few"),
        (np.full(2048, np.nan, "c8"), {}, "NaN"),
        (np.zeros((4096, 4), "c8"), {}, "transposed"),
        ("capture.bin", {}, "numbers"),
        (np.zeros(2048), {"sample_rate": 0}, "sample rate"),
        (np.zeros(2048), {"overlap": 512}, "fraction"),
        (np.zeros(2048), {"bins": 10.5}, "whole number"),
    ],
)
def test_bad_input_names_its_cause(iq, options, cause):
    with pytest.raises(je.JamEdgeError, match=cause):
        je.psd(iq, **{"sample_rate": 1e6} | options)


def test_decibels_are_close_to_the_logarithm():
    power = np.geomspace(1e-30, 1e30, 5000).astype(np.float32)
    np.testing.assert_allclose(decibels(power), 10 * np.log10(power), atol=0.01)
