import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import jam_edge as je
from jam_edge.excision.stft import resynthesize
from jam_edge.signals.formulas import white_noise
from jam_edge.signals.gps import ca_signal

N = 120000


def noise(n=N, seed=0):
    return white_noise(n, np.random.default_rng(seed))


def sweep(t, span, period):
    """A sawtooth whose period wanders. It vanishes while it is outside the band."""
    turns = t / period + np.cumsum(np.random.default_rng(1).normal(size=len(t))) * 0.01 / np.sqrt(period)
    frequency = span * (turns % 1 - 0.5)
    return np.exp(2j * np.pi * np.cumsum(frequency)) / (1 + (frequency / 0.45) ** 24)


def jammer(name, rate, n=N):
    t = np.arange(n)
    tone, pulses = np.exp(2j * np.pi * 123456 / rate * t), noise(n, 1) * (t % 3000 < 450)
    return {
        "tone": lambda: 300 * tone,
        "late tone": lambda: 100 * tone * (t > n // 3),
        "slow sweep": lambda: 100 * sweep(t, 0.8, 20000),
        "fast sweep": lambda: 18 * sweep(t, 0.8, 150),
        "wide sweep": lambda: 30 * sweep(t, 3, 200),
        "pulses": lambda: 100 * pulses,
        "one pulse": lambda: 1000 * noise(n, 1) * (abs(t - 70000) < 30),
        "tone and pulses": lambda: 30 * (tone + pulses),
    }[name]()


def snr_db(iq, code):
    """A correlator's output, against its output at other delays."""
    power = np.abs(np.fft.ifft(np.fft.fft(iq) * np.fft.fft(code).conj())) ** 2
    return 10 * np.log10(power[0] / np.median(power))


def loss_db(interference, rate, shape=lambda iq: iq):
    code = ca_signal(9, rate, N, 700)
    quiet = shape(noise() + np.sqrt(10**5.3 / rate) * code)
    return snr_db(quiet, code) - snr_db(je.excise(quiet + interference, rate), code)


@pytest.mark.parametrize("rate", [4e6, 20e6])
@pytest.mark.parametrize(
    "name, most",
    [
        ("tone", 1),
        ("late tone", 1.2),
        ("slow sweep", 1.2),
        ("fast sweep", 3.5),
        ("wide sweep", 2.5),
        ("pulses", 1.2),
        ("one pulse", 0.2),
        ("tone and pulses", 3),
    ],
)
def test_wins_the_signal_back(name, most, rate):
    assert loss_db(jammer(name, rate), rate) < most


@pytest.mark.parametrize("rate, passband", [(2.5e6, 1), (10e6, 1), (10e6, 0.25), (40e6, 0.06)])
def test_a_quiet_sky_loses_nothing_through_any_receiver(rate, passband):
    response = 0.01 + 1 / (1 + (2 * np.fft.fftfreq(N) / passband) ** 12)
    assert loss_db(0, rate, lambda iq: np.fft.ifft(np.fft.fft(iq) * response)) < 0.2


def test_a_passband_off_centre_is_not_taken_for_a_jammer():
    response = 0.03 + 1 / (1 + ((np.fft.fftfreq(N) - 0.25) / 0.08) ** 12)
    code = ca_signal(9, 16e6, N) * 1j ** np.arange(N)
    iq = np.fft.ifft(np.fft.fft(noise() + 0.1 * code) * response)
    assert snr_db(iq, code) - snr_db(je.excise(iq, 16e6), code) < 1


def test_noise_and_gaps_pass_untouched():
    iq = noise(400000)
    iq[50000:120000] = iq[260000:] = 0
    np.testing.assert_array_equal(je.excise(iq, 4e6), iq)


@pytest.mark.parametrize("scale", [1, 1e-15, 1e15])
@pytest.mark.parametrize("real", [False, True])
def test_output_is_aligned_and_to_scale(scale, real):
    wanted, interference = noise(300000), jammer("tone", 4e6, 300000)
    wanted, interference = (wanted.real, interference.real) if real else (wanted, interference)
    cleaned = je.excise((wanted + interference) * scale, 4e6)
    assert cleaned.dtype == (np.float32 if real else np.complex64)
    assert np.std(cleaned / scale - wanted) < 0.25 * np.std(wanted)


def test_integers_and_channels():
    iq = (noise(20000) + 10 * jammer("tone", 4e6, 20000) / 300).astype(np.complex64)
    pairs = np.rint(1000 * iq.view(np.float32)).astype(np.int16).reshape(-1, 2)
    both = je.excise(np.stack([pairs, -pairs]), 4e6)
    np.testing.assert_array_equal(both[0], je.excise(je.Recording(pairs, 4e6).iq, 4e6))
    np.testing.assert_allclose(both[1], -both[0], atol=1e-6)


@given(st.integers(1, 5000))
def test_any_length_works(n):
    cleaned = je.excise(noise(n) + jammer("tone", 4e6, n), 4e6)
    assert cleaned.shape == (n,) and np.isfinite(cleaned).all()


@given(st.integers(3, 12), st.sampled_from([2, 4]), st.integers(0, 40000))
def test_unit_weights_give_the_samples_back(power, overlap, extra):
    size = 2**power
    iq = noise(3 * size + extra)

    def conjugate(spectra):
        spectra[:, 1::2] *= -1

    result = resynthesize(iq.view(np.float32), size, overlap, conjugate).view(np.complex64)
    np.testing.assert_allclose(result[size:-size], iq[size:-size], atol=1e-5)


STREAM = np.concatenate([jammer(name, 4e6) for name in ("tone", "pulses", "fast sweep", "late tone")])
STREAM = (STREAM + noise(len(STREAM))).astype(np.complex64)


@settings(max_examples=12)
@given(st.lists(st.integers(0, len(STREAM)), max_size=8), st.integers(150000, len(STREAM)), st.booleans())
def test_chunked_output_equals_one_shot_output(cuts, n, real):
    iq = STREAM[:n].real if real else STREAM[:n]
    exciser, parts, given = je.Exciser(4e6), [], 0
    for chunk in np.split(iq.copy(), sorted(cuts)):
        parts.append(exciser.process(chunk))
        chunk[:] = 0  # the caller's buffer is free again
        given += len(chunk)
        assert given - sum(map(len, parts)) < exciser.latency
    np.testing.assert_array_equal(np.concatenate([*parts, exciser.flush()]), je.excise(iq, 4e6))
    assert len(exciser.flush()) == 0


def test_refusals():
    with pytest.raises(je.JamEdgeError, match="NaN"):
        je.excise(np.array([1, np.inf, 2]), 4e6)
    exciser = je.Exciser(4e6)
    exciser.process(noise(100))
    for chunk, message in (np.ones(9), "mix"), (np.ones((2, 9), complex), "one channel"), ([np.nan], "NaN"):
        with pytest.raises(je.JamEdgeError, match=message):
            exciser.process(chunk)
    np.testing.assert_array_equal(exciser.flush(), noise(100))


@pytest.mark.parametrize(
    "name, listed",
    [("JammerData", {7, 16, 19, 22, 24, 25, 29, 31}), ("JamData400", {4, 10, 16, 20, 21, 26, 27})],
)
def test_public_recordings(recordings, name, listed):
    iq = je.read(recordings / "jammers" / f"{name}.bin", 10e6, "ci8").iq
    found = je.acquire_gps(je.excise(iq, 10e6), 10e6)
    assert {s.prn for s in found if s.cn0_dbhz > 44} == listed
