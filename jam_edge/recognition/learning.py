"""Few-shot learning: from the blocks of a few captures to prototypes, tested on recordings left out."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..samples import FloatArray
from .captures import silent
from .prototypes import Prototype, best_match

_FOLDS = 10
_LEAST_SHARE = 0.25  # of a class's blocks, under which a family is a stray


class Sighting(NamedTuple):
    """A disturbed block: the network's label, and its traits as each family that it may belong to."""

    family: str
    readings: Mapping[str, FloatArray]


class Lesson(NamedTuple):
    """The disturbed blocks of one capture. Captures from one file share a ``source``."""

    source: Hashable
    band: float
    sightings: Sequence[Sighting]


@dataclass(frozen=True)
class Score:
    """How a class did when whole recordings were left out. With one recording, none can be ``tested``."""

    family: str  # the built-in label that most of its blocks have
    captures: int
    quiet: int  # captures with no interference, which are not used
    tested: int
    right: int

    @property
    def accuracy(self) -> float | None:
        """The share of the tested captures that were named rightly."""
        return self.right / self.tested if self.tested else None


def learn(
    classes: Mapping[str, Sequence[Lesson]], known: Sequence[Prototype]
) -> tuple[list[Prototype], dict[str, Score]]:
    """Return the ``known`` prototypes with the new ones, and each class's score.

    ``clean`` captures are scored but teach nothing, so that no lesson can hide interference.
    """
    used = {name: [k for k in lessons if k.sightings or name == "clean"] for name, lessons in classes.items()}
    folds: dict[Hashable, int] = {}
    for name, lessons in used.items():
        if not lessons:
            raise silent(name)
        for index, source in enumerate(dict.fromkeys(lesson.source for lesson in lessons)):
            folds.setdefault(source, index % _FOLDS)

    tested: Counter[str] = Counter()
    right: Counter[str] = Counter()
    for fold in set(folds.values()):
        kept = {name: [k for k in lessons if folds[k.source] != fold] for name, lessons in used.items()}
        # A class with one recording is not tested, but still competes with those that are.
        prototypes = [*known, *(p for name in used for p in _prototypes(name, kept[name] or used[name]))]
        for name, lessons in used.items():
            for lesson in lessons if kept[name] or name == "clean" else ():
                if folds[lesson.source] == fold:
                    tested[name] += 1
                    right[name] += _named(lesson, prototypes) == name

    scores = {}
    for name, lessons in used.items():
        family = "clean" if name == "clean" else _shares(lessons).most_common(1)[0][0]
        captures = len(classes[name])
        scores[name] = Score(family, captures, captures - len(lessons), tested[name], right[name])
    return [*known, *(p for name in used for p in _prototypes(name, used[name]))], scores


def _shares(lessons: Sequence[Lesson]) -> Counter[str]:
    """Each family's blocks, weighted so that every capture counts alike."""
    shares: Counter[str] = Counter()
    for lesson in lessons:
        for sighting in lesson.sightings:
            shares[sighting.family] += 10**6 // len(lesson.sightings)
    return shares


def _prototypes(name: str, lessons: Sequence[Lesson]) -> list[Prototype]:
    if name == "clean":
        return []
    shares = _shares(lessons)
    least = min(_LEAST_SHARE * shares.total(), max(shares.values()))
    prototypes = []
    for family in (family for family, share in shares.items() if share >= least):
        rows = defaultdict(list)
        for index, lesson in enumerate(lessons):
            for sighting in lesson.sightings:
                if sighting.family == family:
                    rows[index].append(sighting.readings[family])
        band = max(lesson.band for lesson in lessons)
        prototypes.append(Prototype.fit(name, family, [np.array(r) for r in rows.values()], band))
    return prototypes


def _named(lesson: Lesson, prototypes: Sequence[Prototype]) -> str:
    """The label that most of a capture's disturbed blocks get."""
    votes: Counter[str] = Counter({"clean": 0})
    for sighting in lesson.sightings:
        match = best_match(prototypes, sighting.readings)
        votes[match[0].name if match else sighting.family] += 1
    return votes.most_common(1)[0][0]
