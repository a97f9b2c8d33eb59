"""Our method from scratch: descriptors of the K records and of noisier copies, then randomized trees."""

from collections.abc import Iterable

import numpy as np
from numpy.random import Generator
from sklearn.ensemble import ExtraTreesClassifier

from jam_edge.samples import AnyArray, ComplexArray, FloatArray
from jam_edge.signals.formulas import mean_power, white_noise

from .benchmark import SAMPLES
from .descriptors import describe, noise_power

TREES, COPIES = 200, 10
_WEAKEST_JNR = 0.01  # copies go down to -20 dB


def noisier(record: ComplexArray, rng: Generator) -> list[ComplexArray]:
    """The record, and copies with noise added to spread them over the lower JNRs."""
    noise = noise_power(record)
    room = max((mean_power(record) / noise - 1) / _WEAKEST_JNR, 1.5)
    gains = np.sqrt(noise * (room ** ((np.arange(COPIES) + rng.random(COPIES)) / COPIES) - 1))
    return [record, *(record + white_noise(len(record), rng) * np.float32(gain) for gain in gains)]


def training_rows(records: Iterable[ComplexArray], rng: Generator) -> FloatArray:
    """Return descriptors shaped ``(records, 1 + COPIES, descriptors)``."""
    return np.array([[describe(copy) for copy in noisier(record, rng)] for record in records])


class Forest:
    """Extremely randomized trees, which learn from ``training_rows``.

    A tree cannot see that a class keeps to one exact frequency, since it cuts anywhere between examples.
    So it also reads how near the frequency is to each class's median in the training records.
    """

    def __init__(self, rows: FloatArray, labels: AnyArray, seed: int) -> None:
        self._usual = np.array([np.median(rows[labels == label, 0, 0]) for label in np.unique(labels)])
        self._trees = ExtraTreesClassifier(TREES, min_samples_leaf=2, random_state=seed)
        self._trees.fit(self._inputs(rows.reshape(-1, rows.shape[2])), np.repeat(labels, rows.shape[1]))

    def _inputs(self, rows: FloatArray) -> FloatArray:
        bins_away = (rows[:, :1] - self._usual) * SAMPLES
        return np.hstack([rows, 1 / (1 + bins_away**2)])

    def predict(self, rows: FloatArray) -> AnyArray:
        """The label of each row of descriptors."""
        return np.asarray(self._trees.predict(self._inputs(rows)))

    @property
    def nodes(self) -> int:
        """The size of all trees."""
        return sum(int(tree.tree_.node_count) for tree in self._trees.estimators_)

    def comparisons(self, rows: FloatArray) -> int:
        """The mean number of comparisons that a prediction takes."""
        return int(self._trees.decision_path(self._inputs(rows))[0].nnz / len(rows)) - TREES
