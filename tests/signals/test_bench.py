import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import welch

from jam_edge.signals.bench import Bench, Channel
from jam_edge.signals.receiver import Receiver

RATE, CARRIER = 163.84e6, 500e6


def tone(level_dbfs, cycles=100, n=1000):
    phase = 2 * np.pi * cycles * np.arange(n) / n
    return np.rint(32767 * 10 ** (level_dbfs / 20) * np.c_[np.cos(phase), np.sin(phase)]).astype(np.int16)


def iq(raw):
    return raw @ [1, 1j] / 32768


def power_db(x):
    return 10 * np.log10(np.mean(np.abs(x) ** 2, axis=-1))


@given(st.integers(0, 999), st.integers(1, 700), st.integers(1, 700))
def test_any_capture_is_four_channels_of_14_bits_that_do_not_clip(seed, loop, samples):
    bench = Bench(RATE, CARRIER, seed)
    bench.load(tone(0, 1, loop))
    raw = bench.capture(samples)
    assert (raw.shape, raw.dtype) == ((4, samples, 2), np.int16)
    assert not (raw & 3).any()
    assert np.abs(iq(raw)).max() < 0.5


def test_minus_20_dbfs_arrives_20_db_over_the_noise():
    bench = Bench(RATE, CARRIER)
    bench.load(tone(-20))
    assert power_db(iq(bench.capture(8192, source_on=False))) == pytest.approx([-50] * 4, abs=0.3)
    assert power_db(iq(bench.capture(8192))) == pytest.approx([-30] * 4, abs=0.5)


@pytest.mark.parametrize("seed", range(4))
def test_a_quiet_bench_has_independent_noise_and_only_weak_lines(seed):
    x = iq(Bench(RATE, CARRIER, seed).capture(65536, source_on=False))
    assert np.abs(np.corrcoef(x) - np.eye(4)).max() < 0.03
    _, power = welch(x, nperseg=1024, return_onesided=False, detrend=False, scaling="spectrum")
    assert (10 * np.log10(power.max(axis=1)) - power_db(x)).max() < -20


def test_a_cable_gives_the_loss_and_phase_of_its_delay():
    quiet = Receiver(noise_dbfs=-80)
    bench = Bench(RATE, CARRIER, channels=[Channel(0, 0, quiet), Channel(-6, 0.3e-9, quiet)])
    bench.load(tone(-6))
    near, far = iq(bench.capture(1777))
    expected = 10 ** (-6 / 20) * np.exp(-2j * np.pi * (CARRIER + RATE / 10) * 0.3e-9)
    np.testing.assert_allclose(far / near, expected, atol=2e-3)
    np.testing.assert_allclose(near[1:] / near[:-1], np.exp(0.2j * np.pi), atol=2e-3)


def test_a_source_outside_a_channels_band_is_not_heard():
    bench = Bench(RATE, CARRIER)
    bench.load(tone(-20))
    heard = power_db(iq(bench.capture(4096, detuning=[0, 1e6, CARRIER, -CARRIER])))
    assert heard == pytest.approx([-30, -30, -50, -50], abs=0.6)
