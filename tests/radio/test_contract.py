"""What every radio must do, judged only by what it captures."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import jam_edge as je

N = 2048  # every radio captures enough to classify


def tone(cycles, n=N):
    return np.exp(2j * np.pi * cycles * np.arange(n) / n)


def line_db(radio, cycles):
    """Each channel's power in one bin, over its median bin."""
    power = np.abs(np.fft.fft(np.atleast_2d(radio.capture(N).iq))) ** 2
    return 10 * np.log10(power[:, cycles] / np.median(power, axis=1))


def test_it_captures_what_it_states(radio):
    assert isinstance(radio, je.Radio)
    assert len(set(radio.ports)) == radio.channels
    for samples in (1, 1001, np.int64(N), radio.max_capture):
        capture = radio.capture(samples)
        assert capture.raw.shape == (radio.channels, samples, 2)
        assert capture.raw.dtype == np.int16
    assert (capture.sample_rate, capture.center_frequency) == (radio.sample_rate, radio.center_frequency)


def test_the_dac_is_on_only_from_play_to_stop(radio):
    assert not radio.playing
    radio.play(tone(300))
    assert radio.playing
    assert line_db(radio, 300).min() > 35
    radio.stop()
    assert not radio.playing
    assert line_db(radio, 300).max() < 20


def test_a_new_waveform_replaces_the_old_and_keeps_its_sign(radio):
    radio.play(tone(300))
    radio.play(tone(-700))
    assert (np.abs(np.fft.fft(radio.capture(N).iq)).argmax(axis=-1) == N - 700).all()
    assert line_db(radio, 300).max() < 20


def test_the_level_is_set_by_the_argument_alone(radio):
    def power_db(waveform, level):
        radio.play(waveform, level)
        return 10 * np.log10(np.mean(np.abs(radio.capture(N).iq) ** 2))

    assert power_db(1e-6 * tone(300), -10) - power_db(1e6 * tone(300), -20) == pytest.approx(10, abs=0.3)


@pytest.mark.parametrize("length", [1003, 1024, None])
def test_the_whole_loop_repeats_without_a_seam_or_is_refused(radio, length):
    length = length or radio.max_loop
    sent = je.waveform("band_noise", radio.sample_rate, samples=length)
    fixed_loop = radio.max_loop == 4096  # RFSoC-MTS has no length register
    if radio.tones_only or (fixed_loop and radio.max_loop % length):
        with pytest.raises(je.JamEdgeError, match="one steady tone" if radio.tones_only else "seam"):
            radio.play(sent, -16)
        assert not radio.playing
        return
    radio.play(sent, -16)
    for heard in radio.capture(min(2 * length, radio.max_capture)).iq:
        lag = np.abs(np.fft.ifft(np.fft.fft(sent) * np.fft.fft(heard, length).conj())).argmax()
        looped = np.resize(np.roll(sent, -lag), len(heard))
        assert abs(np.vdot(looped, heard)) > 0.95 * np.linalg.norm(looped) * np.linalg.norm(heard)
        if len(heard) == 2 * length:
            assert np.linalg.norm(heard[:length] - heard[length:]) < 0.2 * np.linalg.norm(heard[:length])


def test_coherent_channels_hold_their_phases(radio):
    if not radio.coherent:
        pytest.skip("this radio does not claim coherence")
    radio.play(tone(300))
    first, second = (iq @ iq[0].conj() for iq in (radio.capture(N).iq for _ in range(2)))
    assert np.abs(np.angle(first / second, deg=True)).max() < 2


def test_captures_are_fresh_and_outlive_the_radio(radio):
    first = radio.capture(N)
    kept = first.raw.copy()
    assert not np.array_equal(radio.capture(N).raw, kept)
    radio.close()
    np.testing.assert_array_equal(first.raw, kept)


def test_playing_ends_by_itself(radio):
    radio.play(tone(300), seconds=0.02)
    time.sleep(0.05)
    assert not radio.playing
    assert line_db(radio, 300).max() < 20


def test_bad_input_is_named_and_turns_the_dac_off(radio):
    good = tone(300)
    for call, cause in [
        (lambda: radio.play([]), "no samples"),
        (lambda: radio.play("chirp"), "array of numbers"),
        (lambda: radio.play(np.zeros(8)), "all zeros"),
        (lambda: radio.play([1, np.nan]), "NaN"),
        (lambda: radio.play(np.ones((2, 64), complex)), r"shaped \(n,\)"),
        (lambda: radio.play(np.ones(radio.max_loop + 1)), "loops at most"),
        (lambda: radio.play(np.eye(1, 1000)[0]), "clip the DAC: play it at -30 dBFS"),
        (lambda: radio.play(good, 3), "level"),
        (lambda: radio.play(good, np.nan), "level"),
        (lambda: radio.play(good, seconds=np.inf), "seconds"),
        (lambda: radio.play(good, seconds=None), "seconds"),
        (lambda: radio.play(good, seconds=0), "seconds"),
        (lambda: radio.capture(0), "from 1 to"),
        (lambda: radio.capture(10.5), "whole number"),
        (lambda: radio.capture(radio.max_capture + 1), "from 1 to"),
    ]:
        radio.play(good)
        with pytest.raises(je.JamEdgeError, match=cause):
            call()
        assert not radio.playing


@pytest.mark.parametrize("error", [ValueError, KeyboardInterrupt])
def test_leaving_the_block_turns_the_dac_off(open_radio, error):
    with pytest.raises(error), open_radio() as radio:
        radio.play(tone(300))
        raise error
    assert not radio.backend.playing


def test_dropping_the_radio_turns_the_dac_off(open_radio):
    radio = open_radio()
    radio.play(tone(300))
    backend = radio.backend
    del radio
    assert not backend.playing


def test_a_closed_radio_says_so(radio):
    radio.close()
    radio.close()
    radio.stop()
    for call in (lambda: radio.capture(N), lambda: radio.play(tone(1))):
        with pytest.raises(je.JamEdgeError, match="closed"):
            call()


def test_threads_may_share_it(radio):
    sizes = range(1000, 1016)
    with ThreadPoolExecutor(4) as pool:
        assert [capture.samples for capture in pool.map(radio.capture, sizes)] == list(sizes)
