import numpy as np

from jam_edge.radio import registers as reg
from jam_edge.radio.fixed_point import weighted_sum


def load(rig, weights):
    rig.write(reg.WEIGHTS[0].offset, weights.ravel() % 2**32)


def swap(rig):
    rig.set(COMBINER_COMMAND=1)
    rig.finish(reg.COMBINER_COMMAND.offset)


def test_its_capture_equals_the_model_under_back_pressure(rig, samples, start_of):
    rng, samples = np.random.default_rng(2), samples[:, :60]
    rig.feed(samples)
    rig.adc_duty, rig.dma_duty = 0.8, 0.5
    halves = np.array([[2**17, 0], [0, 0], [0, 0], [0, 0]])  # every odd sample is a tie
    for weights in (rng.integers(-(2**17), 2**17, (4, 2)), halves, np.full((4, 2), -(2**23))):
        load(rig, weights)
        swap(rig)
        rig.set(CAPTURE_LENGTH=60, CAPTURE_COMBINED=1, CAPTURE_COMMAND=1)
        rig.finish(reg.CAPTURE_COMMAND.offset)
        packet = rig.packets.pop()
        start_of(packet[:1], weighted_sum(samples, weights))
        assert not packet[1:].any()


def test_weights_swap_between_two_samples_and_only_on_command(rig, samples):
    old, new, unused = np.random.default_rng(3).integers(-(2**16), 2**16, (3, 4, 2))
    rig.feed(samples[:, :1])
    load(rig, old)
    swap(rig)
    rig.wait(15)
    rig.combined.clear()
    load(rig, new)
    unchanged = len(rig.combined)
    rig.rf_running = False
    rig.set(COMBINER_COMMAND=1)
    load(rig, unused)
    assert rig.read(reg.COMBINER_STATUS.offset) == 1
    rig.rf_running = True
    rig.wait(40)
    before, after = (weighted_sum(samples[:, :1], w).view(np.uint32).item() for w in (old, new))
    swapped = rig.combined.index(after)
    assert swapped > unchanged
    assert rig.combined == [before] * swapped + [after] * (len(rig.combined) - swapped)
