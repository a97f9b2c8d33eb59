"""The classifier that ``--model`` and ``--baseline`` ask for."""

from pathlib import Path

from ..recognition.classifier import Classifier
from ..recordings.recording import Recording


def load_classifier(model: Path | None, quiet: Recording | None, channel: int) -> Classifier:
    """A quiet capture of one channel stands for whichever channel is examined."""
    classifier = Classifier.load(model)
    if quiet is None:
        return classifier
    return classifier.with_baseline(quiet, channel=channel if quiet.channels > 1 else 0)
