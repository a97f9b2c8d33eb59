"""The classifier: an int8 network, and the rules that turn its output into a verdict."""

import math
from base64 import b64decode
from collections import Counter
from collections.abc import Container, Mapping
from copy import copy
from dataclasses import replace
from numbers import Integral
from typing import NamedTuple

from numpy.typing import ArrayLike

from ..drawable import Drawable
from ..errors import JamEdgeError
from ..files import PathLike, atomic_write
from ..model_file import SHIPPED, open_session, read_model, with_settings
from ..recordings.recording import Recording
from ..samples import FloatArray, as_channels, check_rate
from . import features, learning
from .analysis import BINS, Analysis, analyze
from .baseline import Baseline
from .blocks import BLOCK, Block, cut
from .captures import Capture, Examples, as_recording, blocks_of, read_classes, thinned
from .descriptors import describe
from .measurements import measure, near_dc, outweighs_noise, strongest_line_db
from .prototypes import Prototype, best_match
from .verdict import LABELS, Verdict

SPUR_DB = -15.0  # a weaker line is listed, but is not interference
_MARGIN_DB = 3.0  # a line needs this much more where the network is sure that it is a peak of noise
_PLAUSIBLE = 0.05  # the chance of a family at which its learnt classes are tried
_MOST_BLOCKS = 32  # that are used from one capture

_CLEAN, _CW = LABELS.index("clean"), LABELS.index("cw")


class Finding(NamedTuple):
    """The network's verdict on a block, before learnt classes, and what it rests on."""

    verdict: Verdict
    analysis: Analysis
    chances: list[float]


class Classifier(Drawable):
    """Names and measures interference. It never changes, and threads may share it."""

    def __init__(self, model: bytes, name: str = "The model") -> None:
        self._model = model
        self._session, settings = open_session(model, "classifier", name)
        self._settings = settings
        self._scores: Mapping[str, learning.Score] = {}
        try:
            self._labels = tuple(map(str, settings["labels"]))
            self._temperature = float(settings["temperature"])
            self._clean_threshold = float(settings["clean_threshold"])
            fits = settings["features"] == features.VERSION and self._labels[: len(LABELS)] == LABELS
            self._families = dict(settings.get("families", {}))  # how fine-tuned labels are measured
            self._guards = [Classifier(b64decode(guard), name) for guard in settings.get("guards", ())]
            self._prototypes = [Prototype.from_dict(fields) for fields in settings.get("learnt", ())]
            self._baseline = Baseline.from_dict(settings["baseline"]) if settings.get("baseline") else None
        except (KeyError, TypeError, ValueError) as error:
            raise JamEdgeError(f"{name} is damaged: its settings are incomplete.") from error
        if not fits:
            raise JamEdgeError(f"{name} needs the features of another jam_edge: upgrade to read it.")

    @classmethod
    def load(cls, path: PathLike | None = None) -> "Classifier":
        """Load a model file, or the shipped model."""
        path = SHIPPED / "classifier.onnx" if path is None else path
        return cls(read_model(path), str(path))

    def save(self, path: PathLike) -> None:
        """Write one ONNX file, with the learnt classes and the baseline in its metadata."""
        added = {
            "learnt": [prototype.as_dict() for prototype in self._prototypes],
            "baseline": self._baseline and self._baseline.as_dict(),
        }
        with atomic_write(path) as file:
            file.write(with_settings(self._model, "classifier", self._settings | added))

    @property
    def labels(self) -> tuple[str, ...]:
        """Every label that a verdict may carry."""
        return tuple(dict.fromkeys([*self._labels, *(prototype.name for prototype in self._prototypes)]))

    @property
    def scores(self) -> Mapping[str, learning.Score]:
        """How each class did on recordings left out, in the ``learn`` that made this classifier."""
        return self._scores

    def learn(self, examples: Examples, sample_rate: float | None = None, channel: int = 0) -> "Classifier":
        """Return a classifier that also knows these classes, from ``{name: [capture, ...]}``.

        A capture is an array at ``sample_rate``, or a ``Recording``. Its quiet stretches are passed over.
        """

        def read(name: str, recording: Recording) -> learning.Lesson:
            rate = recording.sample_rate
            findings = (self.examine(block, rate) for block in blocks_of(recording, channel))
            sightings = [
                learning.Sighting(finding.verdict.label, self._readings(finding, self._labels, rate)[1])
                for finding in thinned((f for f in findings if f.verdict.label != "clean"), _MOST_BLOCKS)
            ]
            return learning.Lesson(recording.files or object(), rate, sightings)

        taught = copy(self)
        lessons = read_classes(examples, sample_rate, read)
        taught._prototypes, taught._scores = learning.learn(lessons, self._prototypes)
        return taught

    def with_baseline(self, iq: Capture, sample_rate: float | None = None, channel: int = 0) -> "Classifier":
        """Return a classifier for the site of this quiet capture, at its rate and gain.

        It ignores the site's spurs, reports lines from -20 dB, and calls a risen floor ``band_noise``.
        """
        recording = as_recording(iq, sample_rate)
        blocks = list(blocks_of(recording, channel, _MOST_BLOCKS))
        sited = copy(self)
        sited._baseline = Baseline.learn(blocks, recording.sample_rate)
        bare = copy(self)
        bare._baseline = None
        found: Counter[str] = Counter()
        for block in blocks:  # a site may have lines and humps of its own, but no sweeps or pulses
            before, after = (c.examine(block, recording.sample_rate).verdict.label for c in (bare, sited))
            found[before if before in ("chirp", "pulsed_noise") else after] += 1
        if found.pop("clean", 0) < 0.75 * len(blocks):
            raise JamEdgeError(
                f"The capture for the baseline is not quiet: it holds {found.most_common(1)[0][0]}."
            )
        return sited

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
            if channels.shape[1] <= BLOCK:
                return verdict
            counts[verdict.label] += 1
            surest[verdict.label] = max(
                surest.get(verdict.label, verdict), verdict, key=lambda v: v.confidence
            )
        return surest[max(counts, key=lambda label: (label != "clean", counts[label]))]

    def examine(self, block: Block, rate: float) -> Finding:
        """Judge one block with the network and the baseline. Learning and fine-tuning start from this."""
        baseline = self._baseline
        if baseline:
            baseline.check_rate(rate)
        analysis = baseline.analyze(block) if baseline else analyze(block)
        if not analysis.scale:
            return Finding(Verdict("clean", 1.0), analysis, [])  # a constant: nothing but DC
        views = features.features(analysis)
        chances = self._probabilities(views)
        label, confidence = self._decide(analysis, chances)
        for guard in self._guards if label != "clean" else ():  # the networks that this one was tuned from
            if (second := guard._decide(analysis, guard._probabilities(views)))[0] == "clean":
                label, confidence = second
        if baseline and label == "clean" and baseline.shows_line(analysis):
            label = "cw"
        verdict = self._measure(analysis, label, confidence, rate)
        return Finding(baseline.risen(analysis, verdict) if baseline else verdict, analysis, chances)

    def _judge(self, block: Block, rate: float) -> Verdict:
        finding = self.examine(block, rate)
        if not self._prototypes or finding.verdict.label == "clean":
            return finding.verdict
        verdicts, readings = self._readings(finding, {p.family for p in self._prototypes}, rate)
        if not (match := best_match(self._prototypes, readings)):
            return finding.verdict
        prototype, share = match
        confidence = finding.verdict.confidence * share
        return replace(verdicts[prototype.family], label=prototype.name, confidence=confidence)

    def _readings(
        self, finding: Finding, wanted: Container[str], rate: float
    ) -> tuple[dict[str, Verdict], dict[str, FloatArray]]:
        """Measure and describe a block as each of the wanted families that it may belong to."""
        verdict, analysis, chances = finding
        verdicts = {verdict.label: verdict} if verdict.label in wanted else {}
        for label, chance in zip(self._labels[1:], chances[1:], strict=True):
            if chance >= _PLAUSIBLE and label in wanted and label not in verdicts:
                verdicts[label] = self._measure(analysis, label, chance, rate)
        return verdicts, {
            label: describe(analysis, self._families.get(label, label), measured, rate)
            for label, measured in verdicts.items()
        }

    def _measure(self, analysis: Analysis, label: str, confidence: float, rate: float) -> Verdict:
        if label not in self._families:
            return measure(analysis, label, confidence, rate)
        return replace(measure(analysis, self._families[label], confidence, rate), label=label)

    def _probabilities(self, views: FloatArray) -> list[float]:
        logits = self._session.run(["output"], {"features": views[None]})[0][0]
        odds = [math.exp(logit / self._temperature) for logit in logits.tolist()]
        total = sum(odds)
        return [value / total for value in odds]

    def _decide(self, analysis: Analysis, chances: list[float]) -> tuple[str, float]:
        """An event needs ``clean`` to be unlikely. Between ``clean`` and ``cw``, the line's level decides."""
        best = chances.index(max(chances))
        likely_clean = chances[_CLEAN] >= self._clean_threshold
        if best == _CW and near_dc(analysis.focus / BINS) and (not likely_clean or outweighs_noise(analysis)):
            return "cw", chances[_CW]
        best = _CLEAN if likely_clean else best
        if best not in (_CLEAN, _CW):
            return self._labels[best], chances[best]
        is_cw = strongest_line_db(analysis) >= SPUR_DB + _MARGIN_DB * chances[_CLEAN] ** 3
        if is_cw and best == _CLEAN:  # something is there, after all
            best = chances.index(max(chances[1:]), 1)
            return self._labels[best], chances[best] + chances[_CLEAN]
        return "cw" if is_cw else "clean", min(chances[_CLEAN] + chances[_CW], 1.0)
