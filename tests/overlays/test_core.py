"""The real driver, through real pynq, with the simulated gateware in place of the emulator's core."""

import numpy as np
import pytest

import jam_edge as je
from jam_edge.array.covariance import covariance
from jam_edge.array.weights import weights_from_covariance
from jam_edge.radio.dac import dac_samples
from jam_edge.radio.guarded import GuardedRadio


class Wired:
    """The rig on the device's bus and DMA. Each command runs to its end, as it would between two polls."""

    def __init__(self, rig, dma):
        self.rig, self.dma, self.read = rig, dma, rig.read

    def write(self, offset, words):
        self.rig.write(offset, words)
        self.rig.finish(offset)
        if self.rig.packets:
            assert self.dma.accept(self.rig.packets.pop().transpose(1, 0, 2).ravel().view(np.uint8))


@pytest.fixture
def radio(rig, monkeypatch):
    pytest.importorskip("pynq")
    from jam_edge.radio.driver import OverlayBackend
    from jam_edge.radio.emulator.device import EmulatedDevice
    from jam_edge.signals.bench import Bench

    monkeypatch.setattr("jam_edge.radio.emulator.device.Core", lambda bench, converters, dma: Wired(rig, dma))
    with GuardedRadio(OverlayBackend(EmulatedDevice(Bench(163.84e6, 500e6)).platform())) as radio:
        yield radio


def test_the_driver_plays_and_captures(radio, rig, samples, start_of):
    waveform = np.exp(2j * np.pi * np.arange(21) / 21)
    rig.feed(samples)
    radio.play(waveform)
    start_of(radio.capture(100).raw, samples)
    assert radio.playing
    radio.stop()
    rig.wait(10)
    played = np.trim_zeros(rig.dac)
    assert len(played) > 100 and rig.dac[-1] == 0
    assert played == np.resize(dac_samples(waveform, -20, 21).view(np.uint32), len(played)).tolist()


def test_the_driver_refuses_a_packet_with_a_gap_and_recovers(radio, rig, samples, start_of):
    rig.feed(samples)
    rig.dma_duty = 0.25
    with pytest.raises(je.JamEdgeError, match="lost samples"):
        radio.capture(150)
    start_of(radio.capture(30).raw, samples)


def test_its_own_covariance_brings_a_40_db_jammer_to_the_noise_floor(radio, rig):
    rng, array, n, look = np.random.default_rng(4), je.Array.circular(4), 512, (20, 80)

    def gaussian(rows, rms):
        return rms * rng.normal(0, 0.5**0.5, (rows, n, 2)).view(complex)[..., 0]

    def digitized(x):
        return (4 * np.rint(np.stack([x.real, x.imag], axis=-1) / 4)).astype(np.int16)

    def scene():
        noise = gaussian(4, 50)
        return digitized(noise + array.steering(120, 25)[:, None] * gaussian(1, 5000)), digitized(noise)

    def db(iq):
        return 10 * np.log10(np.mean(np.abs(iq) ** 2))

    training, _ = scene()
    rig.feed(training)
    measured = radio.covariance(n)
    np.testing.assert_allclose(measured, covariance(training), rtol=1e-12)
    weights = weights_from_covariance(measured, n, array, look, method="mvdr")
    radio.steer(weights)

    jammed, noise = scene()  # samples that the weights have not seen
    rig.feed(jammed)
    output = db(radio.capture(n, combined=True).iq)
    floor = db(je.combine(noise, weights))  # what these weights leave with the jammer off
    print(f"{output - floor:.2f} dB over the floor")
    assert db(je.combine(jammed, [1, 0, 0, 0])) - db(je.combine(noise, [1, 0, 0, 0])) == pytest.approx(
        40, abs=0.5
    )
    assert abs(output - floor) < 1
    assert output < db(je.combine(noise, [1, 0, 0, 0]))
    assert np.vdot(weights, array.steering(*look)) == pytest.approx(1)
