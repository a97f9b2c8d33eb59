import numpy as np
import pytest

from jam_edge import JamEdgeError

torch = pytest.importorskip("torch")
from jam_edge.quantize.cgan import augment  # noqa: E402


def examples(shape, count=12):
    rng = np.random.default_rng(0)
    labels = np.tile([7, 3, 40], count // 3)
    patterns = rng.uniform(0.1, 0.9, (41, *shape))
    return patterns[labels] + rng.uniform(-0.05, 0.05, (count, *shape)), labels


def test_fakes_resemble_the_class_that_they_are_labelled_with():
    real, labels = examples((4, 8))
    fakes, fake_labels = augment(real, labels, seed=0, steps=120)
    distances = ((fakes[:, None] - real) ** 2).sum((2, 3))
    assert np.mean(labels[distances.argmin(1)] == fake_labels) > 0.9


@pytest.mark.parametrize("shape", [(), (800,), (25, 128)])
def test_fakes_keep_the_shape_and_the_range(shape):
    real, labels = examples(shape)
    fakes, fake_labels = augment(real, labels, seed=0, steps=1, fakes_per_real=3)
    assert fakes.shape == (36, *shape) and fakes.dtype == np.float32
    assert fake_labels.tolist() == [label for label in labels for _ in range(3)]
    assert (fakes >= real.min(0) - 1e-6).all() and (fakes <= real.max(0) + 1e-6).all()


def test_the_seed_alone_decides_and_the_callers_stream_is_kept():
    real, labels = examples((6,))
    before = torch.get_rng_state()
    first, again, other = (augment(real, labels, seed, steps=2)[0] for seed in (1, 1, 2))
    assert np.array_equal(first, again) and not np.array_equal(first, other)
    assert torch.equal(before, torch.get_rng_state())


@pytest.mark.parametrize(
    ("features", "labels", "cause"),
    [(np.ones((0, 4)), [], "one label"), (np.ones((2, 4)), [0], "one label"), ([[np.nan]], [0], "NaN")],
)
def test_bad_examples_are_refused(features, labels, cause):
    with pytest.raises(JamEdgeError, match=cause):
        augment(features, labels, seed=0)
