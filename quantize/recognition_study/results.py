"""A study's plan and its finished runs, and the JSON file that holds both."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from jam_edge.errors import JamEdgeError
from jam_edge.files import atomic_write
from jam_edge.samples import AnyArray, FloatArray

from . import benchmark

VERSION = 1


class Method(NamedTuple):
    """A learner, and the kind of input that it reads."""

    learner: str
    input: str

    def __str__(self) -> str:
        return f"{self.learner} ({self.input})"


OURS = Method("Ours", "descriptors")
METHODS = (
    Method("CNN", "FFT"),
    Method("CGAN + CNN", "FFT"),
    Method("CNN", "Welch"),
    Method("CGAN + CNN", "Welch"),
    Method("CNN, 5× the epochs", "Welch"),  # as many steps as with the fakes, but without them
    Method("SGAN", "Welch"),
    Method("Siamese CNN", "Welch"),
    OURS,
)


@dataclass(frozen=True)
class Plan:
    """The size of a study. ``repeats`` pairs each K with its number of seeds, counted up from ``seed``."""

    seed: int = 0
    repeats: tuple[tuple[int, int], ...] = ((3, 1), (5, 3), (10, 3), (30, 3), (100, 1))
    test_records: int = 400  # of each class
    gan_steps: int = 3200
    epochs: int = 100
    siamese_steps: int = 1000
    pictured_shots: int = 10  # the K of the confusion matrices and the t-SNE

    @classmethod
    def quick(cls, seed: int = 0) -> "Plan":
        """Goes through every step in seconds. The networks learn next to nothing."""
        return cls(seed, ((3, 1),), test_records=18, gan_steps=8, epochs=4, siamese_steps=8, pictured_shots=3)

    @property
    def shots(self) -> list[int]:
        return [shots for shots, _ in self.repeats]

    def jobs(self) -> list[tuple[Method, int, int]]:
        """Every method, K and seed. One seed is completed before the next, the longest runs first."""
        sets = sorted((self.seed + n, -shots) for shots, seeds in self.repeats for n in range(seeds))
        return [(method, -shots, seed) for seed, shots in sets for method in METHODS]


@dataclass(frozen=True)
class Run:
    """One method, trained on one set of records and tested."""

    method: str
    shots: int
    seed: int
    device: str
    seconds: float
    predictions: str  # a digit for each test record
    parameters: int  # of all that was trained
    flops: int  # to classify one record, after preprocessing
    # For the CGAN: the fakes' median distance to the nearest training record, over that of the test records.
    novelty: float | None = None
    fidelity: float | None = None  # the share of fakes whose nearest training record is of their class
    tsne: list[list[float]] | None = None  # the training records, then the fakes


@dataclass
class Results:
    """The runs that have finished."""

    plan: Plan
    runs: list[Run] = field(default_factory=list)

    def of(self, method: Method, shots: int) -> list[Run]:
        """The runs of a method at one K, in the order of their seeds."""
        return sorted(
            (r for r in self.runs if (r.method, r.shots) == (str(method), shots)), key=lambda r: r.seed
        )

    def _predictions(self, method: Method, shots: int) -> AnyArray:
        return np.array([list(map(int, run.predictions)) for run in self.of(method, shots)])

    def _correct(self, method: Method, shots: int) -> AnyArray:
        return np.asarray(self._predictions(method, shots) == benchmark.labels(self.plan.test_records))

    def accuracy(self, method: Method, shots: int) -> FloatArray:
        """In percent, for each seed."""
        return np.asarray(100 * self._correct(method, shots).mean(1))

    def accuracy_by_jnr(self, method: Method, shots: int) -> FloatArray:
        """In percent, for each of the benchmark's JNRs."""
        jnrs = benchmark.held_out_jnrs(self.plan.test_records)
        return np.asarray(100 * np.bincount(jnrs, self._correct(method, shots).mean(0)) / np.bincount(jnrs))

    def confusion(self, method: Method, shots: int) -> FloatArray:
        """``[true, predicted]``, in percent of the true class."""
        classes = len(benchmark.CLASSES)
        chosen = np.eye(classes)[self._predictions(method, shots)].mean(0)
        return np.asarray(100 * chosen.reshape(classes, -1, classes).mean(1))

    def save(self, path: Path) -> None:
        with atomic_write(path) as file:
            file.write(json.dumps({"version": VERSION, **asdict(self)}).encode())

    @classmethod
    def resume(cls, path: Path, plan: Plan) -> "Results":
        """Read what ``path`` holds of this plan. A file that holds anything else is refused, and kept."""
        if not path.exists():
            return cls(plan)
        try:
            stored = json.loads(path.read_bytes())
            if (stored["version"], stored["plan"]) == (VERSION, json.loads(json.dumps(asdict(plan)))):
                return cls(plan, [Run(**run) for run in stored["runs"]])
        except (ValueError, KeyError, TypeError) as error:
            raise JamEdgeError(f"{path} is not a study's results: choose another folder.") from error
        raise JamEdgeError(f"{path} is from a study of another size, seed or version: choose another folder.")
