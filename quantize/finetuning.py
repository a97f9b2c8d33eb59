"""Fine-tune a classifier on labelled recordings. Simulated scenes keep the built-in classes alive."""

import logging
from base64 import b64encode
from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from jam_edge.errors import JamEdgeError
from jam_edge.model_file import open_session, with_settings
from jam_edge.recognition.analysis import analyze
from jam_edge.recognition.blocks import MIN_SAMPLES, Block
from jam_edge.recognition.captures import blocks_of, read_classes, silent, thinned
from jam_edge.recognition.classifier import Classifier, Finding
from jam_edge.recognition.features import features
from jam_edge.recordings.labelled import Clip
from jam_edge.recordings.recording import Recording
from jam_edge.samples import AnyArray
from jam_edge.signals.formulas import white_noise

from .dataset import INPUT_STEPS, Dataset, simulate
from .export import weights_of
from .fitting import fit, inputs
from .network import HIDDEN, LOGIT_SHIFT, QuantizedNetwork, Weights
from .training import accuracy, finish

_log = logging.getLogger(__name__)
_MOST_BLOCKS = 32  # from one capture
_CLASS_SHARE, _OWN_SHARE = 0.05, 0.5  # examples of one class, and of all, for each simulated scene
_GAN_SHOTS = 100  # real examples of a class that the CGAN sees


@dataclass(frozen=True)
class Tuning:
    """Everything that decides the weights, besides the recordings and the model to start from."""

    seed: int = 0
    scenes: int = 20_000
    epochs: int = 6
    bits: int = 8
    augment: str | None = None


class _Taken(NamedTuple):
    """The examples made from one capture."""

    source: object
    families: Counter[str]
    features: list[AnyArray]


def fine_tune(
    start: bytes, clips: dict[str, list[Clip]], tuning: Tuning, device: str = "cpu", name: str = "The model"
) -> bytes:
    """Return a model file that knows the labels of ``clips`` too.

    It keeps the network of ``start`` as a guard, which must agree that there is interference. So it never
    raises an event that ``start`` would not.
    """
    classifier = Classifier(start, name)
    settings = open_session(start, "classifier", name)[1]
    rng = np.random.default_rng(tuning.seed)
    each = max(int(tuning.scenes * min(_CLASS_SHARE, _OWN_SHARE / len(clips))), 8)
    classes = _read(classifier, clips, each, rng)
    labels = tuple(dict.fromkeys([*settings["labels"], *classes]))
    families = dict(settings.get("families", {}))
    weights = weights_of(start)
    for label in labels[len(settings["labels"]) :]:
        nearest = sum((taken.families for taken in classes[label]), Counter[str]()).most_common(1)[0][0]
        families[label] = families.get(nearest, nearest)
        weight, bias = weights[-1]
        row = [labels.index(nearest)]  # a new class starts as its family
        weights[-1] = torch.cat([weight, weight[row]]), torch.cat([bias, bias[row]])
    own, left_out = _split(classes, labels)
    if tuning.augment == "cgan":
        own = _joined(own, _generated(own, tuning.seed, device, rng))

    _log.info("Simulating %s scenes", f"{tuning.scenes:,}")
    data = _joined(simulate(tuning.scenes, (tuning.seed, 10)), own)
    fresh = simulate(max(tuning.scenes // 10, 200), (tuning.seed, 11))
    before = accuracy(_Folded(weights_of(start)), fresh)
    torch.manual_seed(tuning.seed)
    folded = _Folded(weights)
    folded.fit_outputs(data, len(settings["labels"]))
    fit(folded, data, tuning.epochs, 3e-4, tuning.seed, device)
    examples = inputs(torch.from_numpy(data.features[rng.permutation(len(data.labels))[:2048]]))
    network = QuantizedNetwork(folded.cpu().weights(), examples, tuning.bits)
    rate, epochs = (2e-5, 1) if tuning.bits == 8 else (3e-4, tuning.epochs)
    fit(network, data, epochs, rate, tuning.seed + 1, device)

    record: dict[str, Any] = {"tuning": vars(tuning), "accuracy": accuracy(network, fresh)}
    _log.info("Right on simulated scenes: %.1f%%, from %.1f%%", 100 * record["accuracy"], 100 * before)
    if len(left_out.labels):
        record["own_accuracy"] = accuracy(network, left_out)
        _log.info("Right on the recordings left out: %.1f%%", 100 * record["own_accuracy"])
    else:
        _log.info("No recording was left out to test: that takes four of a class.")
    tuned = finish(network, labels, _joined(fresh, left_out), fresh, record)
    guard = with_settings(start, "classifier", settings | {"guards": [], "learnt": [], "baseline": None})
    added = {
        "families": families,
        "guards": [*settings.get("guards", ()), b64encode(guard).decode()],
        "clean_threshold": 0.5,  # the guards hold the calibrated threshold
    }
    return with_settings(tuned, "classifier", settings | open_session(tuned, "classifier", name)[1] | added)


class _Folded(nn.Module):
    """An exported network, in float."""

    def __init__(self, weights: Weights) -> None:
        super().__init__()
        if [tuple(w.shape[::2]) for w, _ in weights[:-1]] != [layer[:2] for layer in HIDDEN]:
            raise JamEdgeError("The model has other layers than this jam_edge trains, so it cannot be tuned.")
        self.kernels = nn.ParameterList(weight for weight, _ in weights)
        self.biases = nn.ParameterList(bias for _, bias in weights)

    def embed(self, x: Tensor) -> Tensor:
        for layer, kernel, bias in zip(HIDDEN, self.kernels, self.biases, strict=False):
            x = torch.relu(torch.conv1d(x, kernel, bias, layer.stride, layer.padding))
            x = torch.max_pool1d(x, layer.pool)
        return x

    def forward(self, x: Tensor) -> Tensor:
        return torch.conv1d(self.embed(x), self.kernels[-1], self.biases[-1]).flatten(1)

    def fit_outputs(self, data: Dataset, first: int) -> None:
        """Solve for the outputs from ``first`` on. The layers below then need to change far less."""
        weight, bias = self.kernels[-1].data[..., 0], self.biases[-1].data
        if first == len(bias):
            return
        with torch.no_grad():
            batches = torch.split(torch.from_numpy(data.features), 2048)
            hidden = torch.cat([self.embed(inputs(batch)).flatten(1) for batch in batches])
        logits, labels = hidden @ weight.T + bias, torch.from_numpy(data.labels)
        scale = float(hidden.square().mean().sqrt())
        terms = nn.functional.pad(hidden / scale, (0, 1), value=1.0)
        change = torch.zeros(len(bias) - first, terms.shape[1], requires_grad=True)
        optimizer = torch.optim.LBFGS([change], max_iter=100, line_search_fn="strong_wolfe")

        def loss() -> Tensor:
            optimizer.zero_grad()
            changed = logits + nn.functional.pad(terms @ change.T, (first, 0))
            value = nn.functional.cross_entropy(changed, labels) + 1e-3 * change.square().sum()
            value.backward()  # type: ignore[no-untyped-call]
            return value

        optimizer.step(loss)  # type: ignore[no-untyped-call]
        weight[first:] += change.data[:, :-1] / scale
        bias[first:] += change.data[:, -1]

    def weights(self) -> Weights:
        """The weights, with the logits centred on ``LOGIT_SHIFT`` again."""
        *hidden, (weight, bias) = [(w.data, b.data) for w, b in zip(self.kernels, self.biases, strict=True)]
        return [*hidden, (weight - weight.mean(0), bias - bias.mean() + LOGIT_SHIFT)]


def _read(
    classifier: Classifier, clips: dict[str, list[Clip]], each: int, rng: Generator
) -> dict[str, list[_Taken]]:
    """Make about ``each`` examples of every class. Quiet stretches count only for ``clean``."""
    classes: dict[str, list[_Taken]] = {}
    for given, listed in clips.items():

        def read(name: str, recording: Recording, count: int = -(-each // len(listed))) -> _Taken:
            findings = (classifier.examine(block, recording.sample_rate) for block in blocks_of(recording))
            useful = (
                f for f in findings if f.analysis.scale and (name == "clean" or f.verdict.label != "clean")
            )
            kept = thinned(useful, _MOST_BLOCKS)
            order = rng.permutation(len(kept))
            made = [_example(kept[order[k % len(kept)]], k >= len(kept), rng) for k in range(count) if kept]
            return _Taken(recording.files, Counter(f.verdict.label for f in kept), made)

        for name, taken in read_classes({given: (c.open(MIN_SAMPLES) for c in listed)}, None, read).items():
            classes.setdefault(name, []).extend(t for t in taken if t.features)
            if not classes[name]:
                raise silent(name)
    return classes


def _example(finding: Finding, varied: bool, rng: Generator) -> AnyArray:
    """A block's stored features. A varied one is cut shorter, or has noise added down to a JNR of 0 dB."""
    a = finding.analysis
    if varied:
        n = len(a.i)
        length = max(int(n * rng.choice([rng.uniform(0.9, 1), rng.uniform(0.25, 1)])), min(n, MIN_SAMPLES))
        first = rng.integers(n - length + 1)
        x = (a.i + 1j * a.q)[first : first + length].astype(np.complex64)
        jnr = 10 ** ((finding.verdict.jnr_db or 0) / 10)
        if jnr > 1 and rng.random() < 0.7:
            x += white_noise(length, rng) * np.float32(np.sqrt((jnr ** rng.random() - 1) / (1 + jnr)))
        a = analyze(Block(x, a.real, a.crest))
    return np.asarray(np.rint(features(a) * INPUT_STEPS), np.uint8)


def _split(classes: dict[str, list[_Taken]], labels: tuple[str, ...]) -> tuple[Dataset, Dataset]:
    """Return the examples to train on, and those of the whole recordings that are left out: one in five."""
    tested: dict[object, bool] = {}
    for captures in classes.values():
        for index, source in enumerate(dict.fromkeys(taken.source for taken in captures)):
            tested[source] = tested.get(source, True) and index % 5 == 3
    rows = [(t.source, f, labels.index(name)) for name, c in classes.items() for t in c for f in t.features]
    out, views, indices = (np.array(c) for c in zip(*((tested[s], f, k) for s, f, k in rows), strict=True))
    return Dataset(views[~out], indices[~out]), Dataset(views[out], indices[out])


def _generated(own: Dataset, seed: int, device: str, rng: Generator) -> Dataset:
    from .cgan import augment

    _log.info("Training the CGAN")
    rows = np.concatenate(
        [rng.permutation(np.flatnonzero(own.labels == k))[:_GAN_SHOTS] for k in np.unique(own.labels)]
    )
    fakes, labels = augment(own.features[rows] / INPUT_STEPS, own.labels[rows], seed, device=device)
    return Dataset(np.rint(fakes * INPUT_STEPS).astype(np.uint8), labels)


def _joined(first: Dataset, second: Dataset) -> Dataset:
    return Dataset(*(np.concatenate(pair) for pair in zip(first, second, strict=True)))
