"""Train the classifier from a seed: in float, then quantization-aware, then calibrated and exported."""

import logging
from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np
import torch
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from jam_edge.model_file import with_settings
from jam_edge.recognition import features
from jam_edge.recognition.verdict import LABELS
from jam_edge.samples import AnyArray

from .dataset import Dataset, simulate
from .export import to_onnx
from .fitting import fit, inputs, predict
from .network import FloatNetwork, QuantizedNetwork

_log = logging.getLogger(__name__)
# The share of whole clean blocks that may pass for interference. The rarest receivers have a hump that
# looks just like band noise, so a lower share costs many real detections.
_FALSE_EVENTS = 5e-5


@dataclass(frozen=True)
class Recipe:
    """Everything that decides the weights. The defaults made the shipped model."""

    seed: int = 0
    scenes: int = 1_200_000
    epochs: int = 15
    bits: int = 8


def train(recipe: Recipe, device: str = "cpu", checkpoints: Path | None = None) -> bytes:
    """Return a model file. A run that was cut off goes on from ``checkpoints``."""
    _log.info("Simulating %s scenes", f"{recipe.scenes:,}")
    data = simulate(recipe.scenes, (recipe.seed, 0))
    held_out = simulate(max(recipe.scenes // 20, 200), (recipe.seed, 1))
    stem = "-".join(map(str, astuple(recipe)))
    stages = [
        checkpoints / f"{stem}-{stage}.safetensors" if checkpoints else None for stage in ("float", "int")
    ]

    torch.manual_seed(recipe.seed)
    network = FloatNetwork(len(LABELS))
    fit(network, data, recipe.epochs, 5e-3, recipe.seed, device, stages[0], mirror=True)
    in_float = accuracy(network, held_out)
    quantized = QuantizedNetwork(
        network.cpu().folded(), inputs(torch.from_numpy(data.features[:2048])), recipe.bits
    )
    rate, share = (5e-5, 3) if recipe.bits == 8 else (5e-4, 1)
    part = Dataset(*(column[: max(recipe.scenes // share, 200)] for column in data))
    fit(quantized, part, 1 if recipe.bits == 8 else 5, rate, recipe.seed + 1, device, stages[1], mirror=True)
    in_integers = accuracy(quantized, held_out)
    _log.info(
        "Right on held-out scenes: %.2f%% in float, %.2f%% quantized", 100 * in_float, 100 * in_integers
    )
    record = {"recipe": vars(recipe), "float_accuracy": in_float, "accuracy": in_integers}
    quiet = simulate(max(recipe.scenes // 6, 200), (recipe.seed, 2), quiet=True)
    return finish(quantized, LABELS, held_out, quiet, record)


def accuracy(network: torch.nn.Module, data: Dataset) -> float:
    """The share of examples whose top logit is right."""
    return float(np.mean(predict(network, data).argmax(1).numpy() == data.labels))


def finish(
    network: QuantizedNetwork, labels: tuple[str, ...], held_out: Dataset, quiet: Dataset, record: object
) -> bytes:
    """Calibrate the confidence on ``held_out`` and the threshold for an event on ``quiet``, and export."""
    temperature = _temperature(predict(network, held_out).numpy().astype(float), held_out.labels)
    chances = torch.softmax(predict(network, quiet) / temperature, 1).numpy()
    settings = {
        "labels": labels,
        "features": features.VERSION,
        "temperature": temperature,
        "clean_threshold": _threshold(chances),
        "training": record,
    }
    model = to_onnx(network, inputs(torch.from_numpy(held_out.features[:1])))
    return with_settings(model, "classifier", settings)


def _threshold(chances: AnyArray) -> float:
    """The chance of ``clean`` under which only the allowed share of these quiet blocks falls."""
    alarms = chances[:, 0][chances.argmax(1) > LABELS.index("cw")]  # a line's level overrules cw
    allowed = int(_FALSE_EVENTS * len(chances))
    return float(np.sort(alarms)[allowed]) if allowed < len(alarms) else 0.5


def _temperature(logits: AnyArray, labels: AnyArray) -> float:
    """The divisor of the logits that makes the probabilities most likely."""

    def loss(temperature: float) -> float:
        return float(-log_softmax(logits / temperature, axis=1)[np.arange(len(labels)), labels].mean())

    return float(minimize_scalar(loss, bounds=(0.5, 4), method="bounded").x)
