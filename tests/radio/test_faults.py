"""Each injected fault gives a clear error or a recovery, never wrong samples, and leaves the DAC off."""

import numpy as np
import pytest

import jam_edge as je
from jam_edge.radio.emulator.faults import faults_of

pytest.importorskip("pynq")

N = 1024
TONE = np.exp(2j * np.pi * 100 * np.arange(N) / N)
ERRORS = {
    "pll_unlocked": "ADC_A and ADC_B did not arrive, because the PLL lost lock",
    "pll_slow": "ADC_A and ADC_B reports lock but has run at the wrong rate",
    "pll_slow:ADC_D": "ADC_C and ADC_D reports lock",
    "pll_slow:DAC_A": "DAC_A reports lock",
    "dma_hang": "did not arrive",
    "dma_error": "refused the write",
    "stale_cache": "stale data",
}


def spectra(radio):
    return np.fft.fft(radio.capture(N).iq)


@pytest.mark.parametrize(("fault", "cause"), ERRORS.items())
def test_a_later_fault_is_named_until_it_clears(emulated, device, fault, cause):
    emulated.play(TONE)
    before = spectra(emulated)[:, 100]
    faults_of(emulated).inject(fault)
    with pytest.raises(je.JamEdgeError, match=cause):
        emulated.capture(N)
    assert not device.core.playing
    for samples in (1, N):
        with pytest.raises(je.JamEdgeError):
            emulated.capture(samples)
    faults_of(emulated).clear(fault)
    emulated.play(TONE)
    after = spectra(emulated)[:, 100]
    np.testing.assert_allclose(after / after[0], before / before[0], atol=0.03)
    assert emulated.epoch is None


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("pll_unlocked:ADC_C", "ADC_C and ADC_D did not lock"),
        ("pll_slow", "wrong rate"),
        ("no_cma", "memory"),
    ],
)
def test_a_fault_at_opening_is_named(fault, cause):
    with pytest.raises(je.JamEdgeError, match=cause):
        je.open_radio("emulated", faults=[fault])


def test_a_slow_pll_stops_everything_though_a_loop_would_hide_it(emulated, device):
    faults_of(emulated).inject("pll_slow")
    assert device.converters.detuning == [0] * 4
    assert device.converters.adc_tiles[0].PLLLockStatus == 2
    for call in (lambda: emulated.covariance(N), lambda: emulated.play(TONE), lambda: emulated.capture(N)):
        with pytest.raises(je.JamEdgeError, match="wrong rate"):
            call()
        assert not device.core.playing


def test_a_clock_fault_between_captures_is_not_missed(emulated):
    faults_of(emulated).inject("pll_unlocked")
    faults_of(emulated).clear()
    with pytest.raises(je.JamEdgeError, match="wrong rate"):
        emulated.capture(N)
    assert emulated.capture(N).raw.any()


def test_a_second_load_cures_a_slow_pll(blank_device, monkeypatch):
    from jam_edge.radio.supervised import SupervisedBackend

    download, loads = blank_device.download, []

    def first_is_slow(*arguments):
        (blank_device.faults.clear if loads else blank_device.faults.inject)("pll_slow")
        loads.append(download(*arguments))

    monkeypatch.setattr(blank_device, "download", first_is_slow)
    backend = SupervisedBackend(blank_device.platform())
    assert backend.capture(N).any()
    backend.close()
    assert len(loads) == 2


def test_an_open_radio_needs_no_more_memory(emulated):
    faults_of(emulated).inject("no_cma")
    assert emulated.capture(emulated.max_capture).raw.any()


def test_input_faults_change_their_channel_alone(emulated):
    emulated.play(TONE)
    before = spectra(emulated)[:, 100]
    for fault in ("inverted:ADC_C", "unplugged"):
        faults_of(emulated).inject(fault)
    after = spectra(emulated)[:, 100]
    np.testing.assert_allclose(after / after[0] * before[0] / before, [1, 0, -1, 1], atol=0.03)


@pytest.mark.parametrize(
    ("name", "fault", "cause"),
    [
        ("emulated", "fire", "no fault called"),
        ("emulated", "inverted:DAC_A", "choose from ADC_A"),
        ("emulated", "no_cma:ADC_A", "whole board"),
        ("sim", "no_cma", "takes no faults"),
    ],
)
def test_refusals(name, fault, cause):
    with pytest.raises(je.JamEdgeError, match=cause):
        je.open_radio(name, faults=[fault])
