"""How a classifier does on fresh scenes. Their seeds are apart from those of training."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed

from jam_edge.recognition.blocks import BLOCK
from jam_edge.recognition.classifier import Classifier
from jam_edge.recognition.verdict import LABELS

from .scenes import scene

_CHUNK = 1000


class Trial(NamedTuple):
    """One scene and its verdict."""

    family: str
    label: str
    confidence: float

    @property
    def right(self) -> bool:
        """Whether the label is the family's, or ``unknown`` for a family that has none."""
        return self.label == (self.family if self.family in LABELS else "unknown")


def trials(
    model: bytes,
    families: Sequence[str],
    jnrs_db: Sequence[float],
    count: int,
    n: int = BLOCK,
    jobs: int = -1,
) -> list[Trial]:
    """Classify ``count`` scenes of ``n`` samples, spread evenly over the families and the JNRs."""
    seed = (2**32, n, *"".join(families).encode(), round(jnrs_db[0]) + 100)
    chunks = Parallel(jobs)(
        delayed(_chunk)(model, families, jnrs_db, range(start, min(start + _CHUNK, count)), n, seed)
        for start in range(0, count, _CHUNK)
    )
    return [trial for chunk in chunks for trial in chunk]


def share_right(results: Iterable[Trial]) -> float:
    """The accuracy."""
    return float(np.mean([trial.right for trial in results]))


def calibration_error(results: Sequence[Trial]) -> float:
    """The mean gap between confidence and accuracy, over ten bins of confidence."""
    gaps = np.array([trial.confidence - trial.right for trial in results])
    bins = np.minimum([int(10 * trial.confidence) for trial in results], 9)
    return float(np.abs(np.bincount(bins, gaps)).sum() / len(results))


def _chunk(
    model: bytes,
    families: Sequence[str],
    jnrs_db: Sequence[float],
    indices: range,
    n: int,
    seed: tuple[int, ...],
) -> list[Trial]:
    classifier, rng = Classifier(model), np.random.default_rng((*seed, indices.start))
    results = []
    for index in indices:
        family, jnr_db = families[index % len(families)], jnrs_db[index // len(families) % len(jnrs_db)]
        verdict = classifier.classify(scene(family, jnr_db, n, rng, real=rng.random() < 0.12), 1.0)
        results.append(Trial(family, verdict.label, verdict.confidence))
    return results
