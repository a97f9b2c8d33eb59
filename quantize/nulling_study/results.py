"""A study's plan and what it has found so far, and the JSON file that holds both."""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from jam_edge.errors import JamEdgeError
from jam_edge.files import atomic_write
from jam_edge.samples import FloatArray

VERSION = 1
FOLDS = 5


@dataclass(frozen=True)
class Plan:
    """The size of a study. The defaults, with ``bfloat16``, made the shipped model."""

    seed: int = 0
    labels: int = 120_000
    epochs: int = 25
    settings: str = "brief"  # the hyperparameters of the final network: brief, paper or searched
    bfloat16: bool = False
    particles: int = 4  # of the hyperparameter search
    rounds: int = 4
    search_labels: int = 10_000  # that each cross-validation splits into folds
    search_epochs: int = 1
    scenes: int = 500  # for each condition and case

    @classmethod
    def quick(cls, seed: int = 0) -> "Plan":
        """Goes through every step in seconds. The network learns next to nothing."""
        return replace(cls(seed), labels=1000, epochs=2, particles=2, rounds=1, search_labels=80, scenes=12)


@dataclass(frozen=True)
class Trial:
    """Hyperparameters, and their mean squared error on each fold."""

    settings: dict[str, Any]
    errors: list[float]

    @property
    def error(self) -> float:
        return float(np.mean(self.errors))


@dataclass
class Results:
    """The stages that have finished."""

    plan: Plan
    trials: list[Trial] = field(default_factory=list)  # Table 2, then the swarm's, round by round
    training: dict[str, Any] = field(default_factory=dict)  # the settings and held-out errors
    # For each condition or case, method and score ("loss" or "depth"): a value in dB for each scene.
    scores: dict[str, dict[str, dict[str, list[float]]]] = field(default_factory=dict)
    timings: dict[str, float] = field(default_factory=dict)  # in seconds

    @property
    def best_trial(self) -> Trial:
        """The swarm's best."""
        return min(self.trials[1:], key=lambda trial: trial.error)

    def values(self, condition: object, method: str, score: str) -> FloatArray:
        return np.array(self.scores[str(condition)][method][score])

    def median(self, condition: object, method: str, score: str) -> float:
        return self.percentile(condition, method, score, 50)

    def percentile(self, condition: object, method: str, score: str, percent: float) -> float:
        return float(np.percentile(self.values(condition, method, score), percent))

    def summary(self) -> list[dict[str, Any]]:
        """A record for each condition and method."""
        return [
            {
                "condition": condition,
                "method": method,
                "median_loss_db": self.median(condition, method, "loss"),
                "p95_loss_db": self.percentile(condition, method, "loss", 95),
                "median_depth_db": self.median(condition, method, "depth"),
                "seconds": self.timings[method],
            }
            for condition, methods in self.scores.items()
            for method in methods
        ]

    def save(self, path: Path) -> None:
        with atomic_write(path) as file:
            file.write(json.dumps({"version": VERSION, **asdict(self)}, allow_nan=False).encode())

    @classmethod
    def resume(cls, path: Path, plan: Plan) -> "Results":
        """Read what ``path`` holds of this plan. A file that holds anything else is refused, and kept."""
        if not path.exists():
            return cls(plan)
        try:
            stored = json.loads(path.read_bytes())
            if (stored["version"], stored["plan"]) == (VERSION, asdict(plan)):
                trials = [Trial(**trial) for trial in stored["trials"]]
                return cls(plan, trials, *(dict(stored[key]) for key in ("training", "scores", "timings")))
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise JamEdgeError(f"{path} is not a study's results: choose another folder.") from error
        raise JamEdgeError(f"{path} is from a study of another size, seed or version: choose another folder.")
