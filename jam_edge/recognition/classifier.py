"""The classifier: an int8 network, and the rules that turn its output into a verdict."""

from collections import Counter
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from ..errors import JamEdgeError
from ..files import PathLike
from ..model_file import SHIPPED, open_session, read_model
from ..samples import FloatArray, as_channels, check_rate
from . import features
from .analysis import BINS, Analysis, analyze
from .blocks import Block, cut
from .measurements import measure, near_dc, strongest_line_db
from .verdict import LABELS, Verdict

SPUR_DB = -15.0  # a weaker line is listed, but is not interference
_TOLERANCE_DB = 0.3  # about the spread of a line's measured level

_CLEAN, _CW = LABELS.index("clean"), LABELS.index("cw")


class Classifier:
    """Names and measures interference. It never changes, and threads may share it."""

    def __init__(self, model: bytes, name: str = "The model") -> None:
        self._session, settings = open_session(model, "classifier", name)
        try:
            self._labels = tuple(settings["labels"])
            self._temperature = float(settings["temperature"])
            self._clean_threshold = float(settings["clean_threshold"])
            fits = settings["features"] == features.VERSION and self._labels[: len(LABELS)] == LABELS
        except (KeyError, TypeError, ValueError) as error:
            raise JamEdgeError(f"{name} is damaged: its settings are incomplete.") from error
        if not fits:
            raise JamEdgeError(f"{name} needs the features of another jam_edge: upgrade to read it.")

    @classmethod
    def load(cls, path: PathLike | None = None) -> "Classifier":
        """Load a model file, or the shipped model."""
        path = SHIPPED / "classifier.onnx" if path is None else path
        return cls(read_model(path), str(path))

    @property
    def labels(self) -> tuple[str, ...]:
        """Every label that a verdict may carry."""
        return self._labels

    def classify(self, iq: ArrayLike, sample_rate: float, channel: int = 0) -> Verdict:
        """Return the verdict on one channel of 2,048 samples or more.

        Longer input is judged in blocks. The verdict is then the surest one for the commonest
        interference, and ``clean`` only if every block is.
        """
        rate = check_rate(sample_rate)
        channels = as_channels(iq)
        if not isinstance(channel, int | Integral) or not 0 <= channel < len(channels):
            raise JamEdgeError(f"There is no channel {channel!r}: choose from 0 to {len(channels) - 1}.")
        counts: Counter[str] = Counter()
        surest: dict[str, Verdict] = {}
        for block in cut(channels[channel]):
            verdict = self._judge(block, rate)
            counts[verdict.label] += 1
            surest[verdict.label] = max(
                surest.get(verdict.label, verdict), verdict, key=lambda v: v.confidence
            )
        return surest[max(counts, key=lambda label: (label != "clean", counts[label]))]

    def _judge(self, block: Block, rate: float) -> Verdict:
        analysis = analyze(block)
        if not analysis.scale:
            return Verdict("clean", 1.0)  # a constant: nothing but DC
        label, confidence = self._decide(analysis, self._probabilities(features.features(analysis)))
        return measure(analysis, label, confidence, rate)

    def _probabilities(self, views: FloatArray) -> list[float]:
        logits = self._session.run(["output"], {"features": views[None]})[0][0]
        odds = np.exp(logits / self._temperature)
        return list((odds / odds.sum()).tolist())

    def _decide(self, analysis: Analysis, chances: list[float]) -> tuple[str, float]:
        """An event needs ``clean`` to be unlikely. Between ``clean`` and ``cw``, the line's level decides."""
        best = _CLEAN if chances[_CLEAN] >= self._clean_threshold else chances.index(max(chances))
        if best == _CW and near_dc(analysis.focus / BINS):
            return "cw", chances[_CW]
        if best not in (_CLEAN, _CW):
            return self._labels[best], chances[best]
        is_cw = strongest_line_db(analysis) >= SPUR_DB - _TOLERANCE_DB
        if is_cw and best == _CLEAN:  # something is there, after all
            best = chances.index(max(chances[1:]), 1)
            return self._labels[best], chances[best] + chances[_CLEAN]
        return "cw" if is_cw else "clean", min(chances[_CLEAN] + chances[_CW], 1.0)
