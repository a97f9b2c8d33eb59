import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import jam_edge as je
from jam_edge.signals.formulas import white_noise
from jam_edge.signals.gps import ca_signal


def sky(rate, n, satellites, seed=0):
    """Unit noise, and a satellite for each (PRN, Doppler, code phase, C/N0)."""
    iq = white_noise(n, np.random.default_rng(seed))
    for prn, doppler, phase, cn0 in satellites:
        iq = iq + ca_signal(prn, rate, n, doppler, phase) * np.sqrt(10 ** (cn0 / 10) / rate)
    return iq.astype(np.complex64)


def prns(satellites):
    return [satellite.prn for satellite in satellites]


@settings(max_examples=25)
@given(
    rate=st.floats(2.1e6, 12e6),
    milliseconds=st.floats(2, 9),
    prn=st.integers(1, 32),
    doppler=st.floats(-15e3, 15e3),
    phase=st.floats(0, 1),
)
def test_measures_a_satellite_anywhere(rate, milliseconds, prn, doppler, phase):
    period = rate / 1000
    iq = sky(rate, int(milliseconds * period), [(prn, doppler, phase * period, 52)])
    (found,) = je.acquire_gps(iq, rate, prns=[prn, prn % 32 + 1])
    assert found.prn == prn
    assert found.doppler == pytest.approx(doppler, abs=60)
    assert abs((found.code_phase / period - phase + 0.5) % 1 - 0.5) * 1023 < 0.25
    assert found.cn0_dbhz == pytest.approx(52, abs=1.5)


def test_a_short_record_at_the_board_rate_is_listed_strongest_first():
    iq = sky(163.84e6, 262144, [(4, -3000, 90000, 48), (9, 1500, 12345, 54), (30, 200, 160000, 51)])
    found = je.acquire_gps(iq, 163.84e6)
    assert prns(found) == [9, 30, 4]
    assert [s.code_phase for s in found] == pytest.approx([12345, 160000, 90000], abs=20)


@pytest.mark.parametrize("cn0", [38, 55])
def test_cn0_is_unbiased_in_a_full_sky(cn0):
    truth = [(prn, 310 * prn - 1500, 431 * prn, cn0) for prn in range(1, 9)]
    found = je.acquire_gps(sky(5e6, 100000, truth), 5e6, max_doppler=2e3, prns=range(1, 11))
    assert sorted(prns(found)) == list(range(1, 9))
    assert np.mean([s.cn0_dbhz for s in found]) == pytest.approx(cn0, abs=0.4)


def test_a_data_bit_and_the_code_drift_cost_nothing():
    rate, n = 2.5e6, 250000
    bits = 1 - 2 * ((np.arange(n) - 5700) // 50000 % 2)
    iq = sky(rate, n, []) + bits * ca_signal(7, rate, n, 14200, 700) * np.sqrt(10**4.2 / rate)
    (found,) = je.acquire_gps(iq, rate, milliseconds=100, prns=[7])
    assert found.doppler == pytest.approx(14200, abs=3)
    assert (found.code_phase, found.cn0_dbhz) == pytest.approx((700, 42), abs=0.4)


@pytest.mark.parametrize("carrier", [None, 2.2e6, 9.548e6])
def test_real_samples(carrier):
    rate, n = 12e6, 48000
    iq = ca_signal(5, rate, n, 2000, 4000) * np.exp(2j * np.pi * (carrier or 3e6) / rate * np.arange(n))
    real = 2 * np.sqrt(1e5 / rate) * iq.real + np.random.default_rng(0).normal(size=n)
    (found,) = je.acquire_gps(real, rate, intermediate_frequency=carrier)
    assert found.doppler == pytest.approx(2000, abs=30)
    assert (found.prn, found.code_phase, found.cn0_dbhz) == pytest.approx((5, 4000, 50), abs=0.9)


@pytest.mark.parametrize("coloured", [False, True])
def test_false_alarms_stay_near_the_set_rate(coloured):
    alarms = 0
    for seed in range(200):
        iq = sky(2.048e6, 16384, [], seed)
        iq = np.convolve(iq, np.hanning(9), "same") if coloured else iq
        alarms += bool(je.acquire_gps(iq, 2.048e6, false_alarm=0.2, max_doppler=500, prns=[1]))
    assert 10 <= alarms <= 46


@pytest.mark.parametrize("family", ["cw", "multitone", "chirp", "pulsed_noise", "band_noise"])
@pytest.mark.parametrize("loop", [4000, 80000])  # the first repeats with the code
def test_interference_is_not_a_satellite(family, loop):
    jammer = np.resize(je.waveform(family, 4e6, seed=1, samples=loop), 80000)
    assert je.acquire_gps(sky(4e6, 80000, []) + 30 * jammer, 4e6, max_doppler=2e3) == []


@pytest.mark.parametrize("rate", [2e6, 4e6])
def test_a_strong_satellite_neither_invents_nor_hides_others(rate):
    iq = sky(rate, int(rate / 50), [(20, 2250, 700.7, 65), (3, -420, 100, 42)])
    assert prns(je.acquire_gps(iq, rate, max_doppler=5e3)) == [20, 3]


def test_silence_and_scale():
    assert je.acquire_gps(np.zeros(8000, np.complex64), 4e6) == []
    iq = sky(4e6, 8000, [(3, 0, 0, 52)])
    levels = [je.acquire_gps(iq * scale, 4e6)[0].cn0_dbhz for scale in (1, 1e-20, 1e20)]
    assert levels == pytest.approx([levels[0]] * 3, abs=0.01)


@pytest.mark.parametrize(
    "iq, rate, settings, message",
    [
        (np.ones(3000, complex), 4e6, {}, "at least 1 ms"),
        (np.ones(8000, complex), 250e3, {}, "at least 1 MS/s"),
        (np.full(8000, np.nan), 4e6, {}, "NaN"),
        (np.ones(8000), 4e6, {"intermediate_frequency": 0}, "edge of the band"),
        (np.ones(8000, complex), 4e6, {"prns": [33]}, "1 to 32"),
        (np.ones(8000, complex), 4e6, {"false_alarm": 0}, "false_alarm"),
    ],
)
def test_refusals(iq, rate, settings, message):
    with pytest.raises(je.JamEdgeError, match=message):
        je.acquire_gps(iq, rate, **settings)


@pytest.mark.parametrize(
    "name, rate, stored, listed",
    [
        ("20170911_1118Z.dat", 5e6, "ci16", {27, 10, 8, 4, 11, 16, 7, 1}),
        ("L1_20211125_004000_12MHz_I.bin", 12e6, "ri8", {5, 20, 13, 15, 30, 2, 11, 18, 29}),
        ("GSoC_CTTC_capture_2012_07_26_4Msps_4ms.dat", 4e6, "cf32", {29, 25, 31, 12, 2}),
        ("GPS_L1_CA_ID_1_Fs_4Msps_2ms.dat", 4e6, "cf32", {1}),
    ],
)
def test_public_recordings(recordings, name, rate, stored, listed):
    found = prns(je.acquire_gps(je.read(recordings / "gnss" / name, rate, stored).iq, rate))
    assert set(found[: len(listed)]) == listed and len(found) <= len(listed) + 1
