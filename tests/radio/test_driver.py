"""The PYNQ driver on the emulator, when things go wrong."""

import time
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest

import jam_edge as je

pynq = pytest.importorskip("pynq")
driver = pytest.importorskip("jam_edge.radio.driver")


def test_emulated_equals_sim_bit_for_bit(emulated):
    with je.open_radio("sim") as sim, je.open_radio("emulated") as second:
        captures = []
        for radio in (sim, emulated, second):
            quiet = radio.capture(777).raw
            radio.play(je.waveform("chirp", radio.sample_rate, samples=5001))
            captures.append(np.hstack([quiet, radio.capture(9000).raw]))
    np.testing.assert_array_equal(captures[0], captures[1])
    np.testing.assert_array_equal(captures[0], captures[2])


@pytest.mark.parametrize(
    "fault", ["did not arrive", "outside its reach", "did not fit", "gave 16 of", "stop"]
)
def test_a_failed_capture_is_named_mutes_and_recovers(emulated, device, monkeypatch, fault):
    accept = device.dma.accept
    target, name, replacement = {
        "did not arrive": (device.clocks, "reference_mhz", None),
        "outside its reach": (device.memory, "store", lambda *_: False),
        "did not fit": (device.dma, "accept", lambda packet: accept(np.tile(packet, 2))),
        "gave 16 of": (device.dma, "accept", lambda packet: accept(packet[:16])),
        "stop": (device.dma, "accept", Mock(side_effect=KeyboardInterrupt("stop"))),
    }[fault]
    emulated.capture(64)
    emulated.play([1.0])
    with monkeypatch.context() as patch:
        patch.setattr(target, name, replacement)
        with pytest.raises((je.JamEdgeError, KeyboardInterrupt), match=fault):
            emulated.capture(1024)
    assert not device.core.playing
    assert emulated.capture(1024).raw[:, -100:].any()


def test_an_overflow_is_never_returned_as_samples(emulated, device, monkeypatch):
    accept = device.dma.accept
    monkeypatch.setattr(device.dma, "accept", lambda packet: not accept(packet))
    with pytest.raises(je.JamEdgeError, match="lost samples"):
        emulated.capture(64)


def test_the_watchdog_is_fed_while_the_program_runs(monkeypatch):
    monkeypatch.setattr(driver, "WATCHDOG_MS", 800)
    with je.open_radio("emulated") as radio:
        radio.play([1.0])
        time.sleep(0.9)
        assert radio.playing


def test_the_watchdog_mutes_a_stalled_program(monkeypatch):
    monkeypatch.setattr(driver, "WATCHDOG_MS", 10)
    monkeypatch.setattr(driver.OverlayBackend, "_feed_watchdog", lambda self: None)
    with je.open_radio("emulated") as radio:
        radio.play([1.0])
        time.sleep(0.03)
        assert not radio.playing
        with pytest.raises(je.JamEdgeError, match="watchdog"):
            radio.capture(64)
        assert radio.capture(64).samples == 64


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"lmk_mhz": 122.88}, "not valid for the LMK04828"),
        ({"converter_mhz": 4000.0}, "not 4000"),
        ({"decimation": 12}, "resamples DAC_A by 24"),
    ],
)
def test_settings_that_the_hardware_did_not_take_are_refused(blank_device, change, cause):
    platform = blank_device.platform()
    with pytest.raises(je.JamEdgeError, match=cause):
        driver.OverlayBackend(replace(platform, board=replace(platform.board, **change)))
    driver.OverlayBackend(platform).close()  # the failure released the board


@pytest.mark.parametrize(
    ("target", "replacement", "cause"),
    [
        ("xrfclk.ClockChips.set_ref_clks", Mock(), "PLL of DAC_A did not lock"),
        ("axi_dma.AxiDma.write", Mock(), "DMA did not start"),
        ("memory.Memory.allocate", Mock(side_effect=RuntimeError("Allocate failed")), "contiguous memory"),
        ("core.Core.read", Mock(return_value=0), "version 2 of the jam_edge core"),
    ],
)
def test_a_failed_start_is_named(blank_device, monkeypatch, target, replacement, cause):
    monkeypatch.setattr(f"jam_edge.radio.emulator.{target}", replacement)
    with pytest.raises(je.JamEdgeError, match=cause):
        driver.OverlayBackend(blank_device.platform())


def test_a_foreign_overlay_is_not_loaded(blank_device):
    platform, core = blank_device.platform(), blank_device.core
    hwh = platform.bitfile.with_suffix(".hwh")
    hwh.write_text(hwh.read_text().replace('"/core"', '"/other"'))
    with pytest.raises(je.JamEdgeError, match="no core block"):
        driver.OverlayBackend(platform)
    assert blank_device.core is core


def test_numpy_2_is_named(monkeypatch):
    monkeypatch.setattr(np, "__version__", "2.2.6")
    with pytest.raises(je.JamEdgeError, match="numpy<2"):
        je.open_radio("emulated")
