import numpy as np

from jam_edge.radio import registers as reg
from jam_edge.radio.fixed_point import covariance_sums


def sums(rig):
    words = [rig.read(reg.SUMS.offset + offset) for offset in range(0, reg.SUMS.size, 4)]
    return np.array(words, np.uint32).view(np.int64).reshape(4, 4)


def test_it_equals_the_model_at_full_rate_and_with_gaps(rig, samples):
    for rig.adc_duty, loop in [(1.0, samples), (0.6, samples[:, :41]), (1.0, samples[:, 10:11])]:
        rig.feed(loop)  # a whole turn of the loop has the same sums from any start
        rig.set(COVARIANCE_LENGTH=loop.shape[1], COVARIANCE_COMMAND=1)
        rig.finish(reg.COVARIANCE_COMMAND.offset)
        np.testing.assert_array_equal(sums(rig), covariance_sums(loop))


def test_unfinished_sums_are_hidden_and_a_new_start_drops_them(rig, samples):
    rig.feed(samples[:, :9])
    rig.set(COVARIANCE_LENGTH=2**18, COVARIANCE_COMMAND=1)
    rig.wait(40)
    assert (rig.read(reg.COVARIANCE_STATUS.offset), rig.read(reg.SUMS.offset)) == (1, 0)
    rig.set(COVARIANCE_LENGTH=18, COVARIANCE_COMMAND=1)
    rig.finish(reg.COVARIANCE_COMMAND.offset)
    np.testing.assert_array_equal(sums(rig), 2 * covariance_sums(samples[:, :9]))
