"""The traps of AMD's overlays. The contract suite covers the rest."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import jam_edge as je

pytest.importorskip("pynq")

from jam_edge.radio.dac import dac_samples
from jam_edge.radio.prebuilt import designs, mts
from jam_edge.radio.prebuilt.base import BaseBackend, fit_tone
from jam_edge.radio.prebuilt.emulator.base import BaseDevice
from jam_edge.radio.prebuilt.emulator.mts import MtsDevice, PatchedRFdc
from jam_edge.radio.prebuilt.opening import installed_bitfile
from jam_edge.signals.waveforms import FAMILIES

BOTH = ["emulated:mts", "emulated:base"]
TONE = np.exp(2j * np.pi * 300 * np.arange(2048) / 2048)


@pytest.fixture(autouse=True)
def short_deadlines(monkeypatch):
    monkeypatch.setattr("jam_edge.radio.waiting.DEADLINE_SECONDS", 0.02)


def power_db(radio):
    return 10 * np.log10(np.mean(np.abs(radio.capture(2048).iq) ** 2, axis=1))


@pytest.mark.parametrize("name", BOTH)
def test_a_level_arrives_after_the_cables_loss_alone(name):
    with je.open_radio(name) as radio:
        radio.play(TONE, -15)
        np.testing.assert_allclose(power_db(radio), -25, atol=0.6)


@pytest.mark.parametrize(
    ("name", "blocks"),
    [  # from AMD's address maps
        ("emulated:mts", {"ADC_B": 0xB004_0000, "ADC_C": 0xB002_0000, "ADC_D": 0xB000_0000}),
        (
            "emulated:base",
            {"ADC_A": 0xB00A_0000, "ADC_B": 0xB007_0000, "ADC_C": 0xB004_0000, "ADC_D": 0xB001_0000},
        ),
    ],
)
def test_each_channel_is_the_connector_that_it_names(name, blocks):
    used = designs.MTS_CAPTURES if "mts" in name else [receiver.real for receiver in designs.BASE_RECEIVERS]
    with je.open_radio(name) as radio:
        assert dict(zip(radio.ports, (block.address for block in used), strict=True)) == blocks
        bench = radio.backend.platform.device.bench
        bench.channels = tuple(replace(c, gain_db=-10 - 5 * n) for n, c in enumerate(bench.channels))
        radio.play(TONE, -10)
        np.testing.assert_allclose(np.diff(power_db(radio)), -5, atol=0.6)


def mts_errors():
    """How far each input's phase and delay are from its cable's, in degrees at the band's two edges."""
    with je.open_radio("emulated:mts") as radio:
        delays = np.array([channel.delay for channel in radio.backend.platform.device.bench.channels])
        errors = []
        for cycles in (-701, 701):
            radio.play(np.exp(2j * np.pi * cycles * np.arange(2048) / 2048))
            lines = np.fft.fft(radio.capture(2048).iq)[:, cycles]
            lines *= np.exp(2j * np.pi * (500e6 + cycles / 2048 * radio.sample_rate) * delays)
            errors.append(np.angle(lines / lines[0], deg=True))
    return np.abs(errors).max()


def test_mts_undoes_the_tiles_offset_and_the_inverted_input(monkeypatch):
    assert mts_errors() < 2
    align = mts._align
    monkeypatch.setattr(mts, "_align", lambda rfdc, tiles: [align(rfdc, tiles), rfdc.adc_tiles[0].Reset()])
    assert mts_errors() > 10


def test_mts_leaves_nothing_in_the_disabled_player():
    with je.open_radio("emulated:mts") as radio:
        radio.play([1.0])
        radio.backend.platform.device.words(designs.MTS_ENABLE)[0] = 0
        assert power_db(radio).min() > -35  # so the enable alone would not do
        radio.stop()
        assert power_db(radio).max() < -49
        assert not radio.playing


def test_mts_refuses_peaks_between_the_samples():
    burst = np.r_[np.tile([1, -1], 128), np.tile([-1, 1], 128), np.zeros(1536)]
    with je.open_radio("emulated:mts") as radio:
        with pytest.raises(je.JamEdgeError, match="between") as refusal:
            radio.play(burst, -6.1)
        assert not radio.playing
        radio.play(burst, float(str(refusal.value).split()[-4]))


def test_mts_never_returns_the_previous_capture():
    with je.open_radio("emulated:mts") as radio:
        radio.play(TONE)
        radio.capture(16)
        radio.backend.platform.device.rfdc.adc_tiles[0].SetupFIFOBoth(0)
        with pytest.raises(je.JamEdgeError, match="ADC_C did not arrive"):
            radio.capture(16)
        assert not radio.playing


def test_mts_names_a_lost_clock():
    with je.open_radio("emulated:mts") as radio:
        device = radio.backend.platform.device
        radio.play(TONE)
        device.clocks.set_ref_clks(245.76, 491.52)
        for call in (lambda: radio.capture(16), lambda: radio.play(TONE)):
            with pytest.raises(je.JamEdgeError, match="not locked"):
                call()
        assert not radio.playing
        assert device.words(designs.MTS_LOOP).any()  # a memory with no clock must be left alone


def test_mts_needs_the_patched_xrfdc(monkeypatch):
    monkeypatch.delattr(PatchedRFdc, "mts_adc")
    with pytest.raises(je.JamEdgeError, match=r"install\.sh"):
        je.open_radio("emulated:mts")


def test_another_overlays_file_is_refused_before_the_clocks_change():
    device = MtsDevice()
    with pytest.raises(je.JamEdgeError, match="not the base overlay"):
        BaseBackend(device.platform(), device.memory_file)
    assert device.clocks.reference_mhz is None


def test_one_overlay_keeps_the_other_off_the_board():
    with je.open_radio("emulated:mts") as radio, pytest.raises(je.JamEdgeError, match="already open"):
        BaseBackend(BaseDevice().platform(), radio.backend.platform.device.memory_file)


def test_the_installed_bitfile_is_found_without_importing_its_package(tmp_path, monkeypatch):
    (tmp_path / "rfsoc_mts").mkdir()
    (tmp_path / "rfsoc_mts" / "__init__.py").write_text("1 / 0")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(je.JamEdgeError, match=r"mts\.bit is not installed"):
        installed_bitfile("mts")
    (tmp_path / "rfsoc_mts" / "mts.bit").touch()
    assert installed_bitfile("mts") == tmp_path / "rfsoc_mts" / "mts.bit"
    with pytest.raises(je.JamEdgeError, match=r"base\.bit is not installed"):
        installed_bitfile("base")


@pytest.mark.parametrize("fault", ["dma_hang", "dma_error", "stale_cache", "pll_unlocked"])
def test_base_reports_a_fault_and_recovers(fault):
    with je.open_radio("emulated:base") as radio:
        faults = radio.backend.platform.device.faults
        radio.play(TONE)
        faults.inject(fault)
        with pytest.raises(je.JamEdgeError):
            radio.capture(16)
        assert not radio.playing
        faults.clear(fault)
        assert power_db(radio).max() < -49


def test_base_channels_are_not_simultaneous():
    with je.open_radio("emulated:base") as radio:
        radio.play(TONE)
        first, second = (iq @ iq[0].conj() for iq in (radio.capture(2048).iq for _ in range(2)))
        assert not radio.coherent
    assert np.abs(np.angle(first / second, deg=True)).max() > 20


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.floats(-0.49, 0.49), st.floats(-80, -6), st.integers(256, 5000), st.floats(0, 1))
def test_any_tone_is_fitted(cycles, level, length, phase):
    loop = dac_samples(np.exp(2j * np.pi * (cycles * np.arange(length) + phase)), level, length)
    found, amplitude = fit_tone(loop)
    assert found == pytest.approx(cycles, abs=0.1 / length)
    assert amplitude == pytest.approx(32767 * 10 ** (level / 20), abs=0.75, rel=1e-4)


@pytest.mark.parametrize("family", [family for family in FAMILIES if family != "cw"])
def test_nothing_else_passes_for_a_tone(family):
    with pytest.raises(je.JamEdgeError, match="one steady tone"):
        fit_tone(dac_samples(je.waveform(family, 163.84e6, samples=4096), -30, 4096))
