"""The emulator must punish the mistakes that a board would."""

import numpy as np
import pytest

from jam_edge.radio.emulator import xrfdc


def test_a_buffer_is_stale_until_invalidated(blank_device):
    buffer = blank_device.allocate(8, np.uint8)
    assert blank_device.memory.store(buffer.physical_address, np.full(8, 7, np.uint8))
    assert not buffer.any()
    buffer[4:].invalidate()
    assert buffer.tolist() == [0] * 4 + [7] * 4
    assert not blank_device.memory.store(buffer.physical_address + 1, np.zeros(8, np.uint8))


def test_the_pll_needs_its_reference_and_rounds_in_silence(blank_device):
    tile = blank_device.converters.adc_tiles[0]
    assert tile.PLLLockStatus == 1
    with pytest.raises(RuntimeError, match="not valid"):
        blank_device.clocks.set_ref_clks()
    with pytest.raises(RuntimeError, match="XRFdc_DynamicPLLConfig call failed"):
        tile.DynamicPLLConfig(1, 491.52, 3932.16)
    blank_device.clocks.set_ref_clks(245.76, 491.52)
    tile.DynamicPLLConfig(1, 491.52, 3940)
    assert (tile.PLLLockStatus, tile.PLLConfig["SampleRate"]) == (2, pytest.approx(3.93216))
    with pytest.raises(RuntimeError):
        tile.DynamicPLLConfig(xrfdc.CLK_SRC_EXT, 491.52, 3932.16)


def test_mixer_settings_write_through_and_wait_for_their_event(emulated, device):
    def peaks():
        return np.abs(np.fft.fft(emulated.capture(1024).iq)).argmax(axis=1).tolist()

    emulated.play([1.0])
    adc_d = device.converters.adc_tiles[0].blocks[0]
    adc_d.MixerSettings["EventSource"] = xrfdc.EVNT_SRC_TILE
    adc_d.MixerSettings["Freq"] = -500 + 10 * 0.16
    assert peaks() == [0, 0, 0, 0]
    adc_d.UpdateEvent(xrfdc.EVENT_MIXER)
    assert peaks() == [0, 0, 0, 10]


def test_mixer_traps(device):
    tile = device.converters.adc_tiles[0]
    for source in (xrfdc.EVNT_SRC_IMMEDIATE, xrfdc.EVNT_SRC_SLICE):
        with pytest.raises(RuntimeError, match="SetMixerSettings"):
            tile.blocks[0].MixerSettings["EventSource"] = source
    tile.blocks[0].MixerSettings = {"EventSource": xrfdc.EVNT_SRC_SYSREF}
    assert tile.blocks[0].MixerSettings["Freq"] == 0
    with pytest.raises(RuntimeError, match="UpdateEvent"):
        tile.blocks[0].UpdateEvent(xrfdc.EVENT_MIXER)
    with pytest.raises(RuntimeError, match="GetMixerSettings"):
        tile.blocks[3].MixerSettings.keys()
