"""What learning achieved, as a table and in a sentence."""

from collections.abc import Mapping

from ..recognition.learning import Score
from .parts import Row, Table
from .wording import count

_NUMBERS = ("Captures", "Quiet", "Right", "Accuracy")


def score_table(scores: Mapping[str, Score]) -> Table:
    """A row for each class."""
    rows: list[Row] = []
    for name, score in scores.items():
        test = (f"{score.right} of {score.tested}", f"{score.accuracy:.0%}") if score.tested else ("–", "–")
        rows.append((name, score.family, str(score.captures), str(score.quiet), *test))
    return Table(("Class", "Family", *_NUMBERS), rows, _NUMBERS)


def score_summary(scores: Mapping[str, Score]) -> str:
    """The accuracy over all classes, and what could not be tested."""
    tested, right = sum(s.tested for s in scores.values()), sum(s.right for s in scores.values())
    sentences = []
    if tested:
        share = f"{right / tested:.1%} of {count(tested, 'capture')}"
        sentences.append(f"Accuracy: {share}, each with its whole recording left out.")
    if not all(score.tested for score in scores.values()):
        sentences.append("A class with one recording cannot be tested: add a second.")
    return " ".join(sentences)
