"""The tiles' offsets, and the calibrations that depend on them."""

from dataclasses import replace

import numpy as np
import pytest

import jam_edge as je
from jam_edge.radio.design import BOARDS, CAPABILITIES
from jam_edge.radio.emulator import xrfdc
from jam_edge.radio.emulator.faults import faults_of
from jam_edge.recordings.writing import write_sigmf
from jam_edge.signals.bench import Bench
from jam_edge.workflows.nulling import Beamformer

pytest.importorskip("pynq")
supervised = pytest.importorskip("jam_edge.radio.supervised")


@pytest.fixture(autouse=True)
def seeded_tiles(monkeypatch):
    rng, make = np.random.default_rng(1), np.random.default_rng
    monkeypatch.setattr(np.random, "default_rng", lambda seed=None: rng if seed is None else make(seed))


def calibrated(radio):
    rate = radio.sample_rate
    radio.play(je.waveform("band_noise", rate, samples=4096, frequency=0, bandwidth=rate / 2))
    return je.calibrate(radio.capture(4096).raw, rate, epoch=radio.epoch)


@pytest.mark.parametrize("patch", ["amd", "strathclyde"])
def test_either_patch_removes_the_offsets(monkeypatch, patch):
    monkeypatch.setattr(xrfdc, "PATCH", patch)
    with je.open_radio("emulated") as radio, je.open_radio("sim") as sim:
        assert calibrated(radio) == calibrated(sim)


@pytest.mark.parametrize("fault", ["stock_xrfdc", "no_sysref"])
def test_unsynchronized_tiles_move_at_each_load_and_a_calibration_goes_stale(emulated, fault):
    with je.open_radio("emulated", faults=[fault]) as radio:
        first = calibrated(radio)
        assert Beamformer(calibration=first).capture(radio).channels == 4
    with je.open_radio("emulated", faults=[fault]) as radio:
        second = calibrated(radio)
        for stale, target in ((first, radio), (calibrated(emulated), radio), (first, emulated)):
            with pytest.raises(je.JamEdgeError, match="stale"):
                Beamformer(calibration=stale).capture(target)
    moved = second.response / first.response
    assert moved[1] == pytest.approx(1, abs=0.02)  # ADC_B shares a tile with ADC_A, and ADC_D with ADC_C
    assert moved[3] == pytest.approx(moved[2], abs=0.02)
    assert abs(moved[2] - 1) > 0.1


def test_an_unsynchronized_calibration_is_refused_for_a_file(emulated, tmp_path):
    beamformer = Beamformer(calibration=replace(calibrated(emulated), epoch="an earlier start"))
    path = write_sigmf(tmp_path / "later", [emulated.capture(4096).raw], emulated.sample_rate)
    with pytest.raises(je.JamEdgeError, match="stale"):
        beamformer.span(je.read(path), 0, 4096)


def test_recovering_from_a_clock_fault_ends_the_epoch():
    with je.open_radio("emulated", faults=["stock_xrfdc"]) as radio:
        beamformer = Beamformer(calibration=calibrated(radio))
        faults_of(radio).inject("pll_slow")
        faults_of(radio).clear("pll_slow")
        for cause in ("wrong rate", "stale"):
            with pytest.raises(je.JamEdgeError, match=cause):
                beamformer.capture(radio)


def test_aligning_the_fifos_alone_leaves_the_phases_apart(device):
    tiles = [device.converters.adc_tiles[index] for index in (0, 2)]
    for tile in tiles:
        tile.DynamicPLLConfig(1, 491.52, 3932.16)
    rfdc = xrfdc.RFdc({"device": device})
    rfdc.mts_adc_config.Tiles = 0b101
    rfdc.mts_adc()
    assert tiles[0].lag == tiles[1].lag
    assert tiles[0].phase != tiles[1].phase


def test_the_stock_sysref_cannot_synchronize(blank_device):
    platform = blank_device.platform()
    backend = supervised.SupervisedBackend(
        replace(platform, board=replace(platform.board, sysref_divider=None))
    )
    backend.close()
    assert blank_device.clocks.sysref_mhz == pytest.approx(7.68)
    assert backend.capabilities.epoch


@pytest.mark.parametrize("board", BOARDS.values(), ids=BOARDS)
def test_each_board_starts_synchronized_at_the_designs_rate(board):
    from jam_edge.radio.emulator.device import EmulatedDevice

    assert 1e6 * board.converter_mhz / board.decimation == pytest.approx(CAPABILITIES.sample_rate)
    assert CAPABILITIES.center_frequency + CAPABILITIES.sample_rate / 2 < 1e6 * board.converter_mhz / 2
    backend = supervised.SupervisedBackend(EmulatedDevice(Bench(163.84e6, 500e6), board).platform())
    assert backend.capture(64).any()
    backend.close()
    assert backend.capabilities.epoch is None
    assert backend.capabilities.ports == tuple(port.name for port in board.adcs)
