"""Regression on the swarm's labels: in float, then quantization-aware, then exported."""

import zlib
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn

from jam_edge.array.paper_dnn import FEATURES_VERSION, KIND
from jam_edge.model_file import with_settings

from ..checkpoints import restore, store
from ..export import to_onnx
from .labels import Examples
from .network import FloatNetwork, Hyperparameters, QuantizedNetwork
from .results import Plan

# Table 2's layers and batch. In a short run its dropout, its L2 term and its low rate only cost accuracy.
BRIEF = Hyperparameters(rate=1.5e-3, l2=0.0, dropout=0.0)

_WARM_UP = 0.03  # of the steps
_QUANTIZED_RATE, _QUANTIZED_SHARE = 1e-5, 4  # quantization-aware training sees a quarter of the labels, once
_WORST_ERROR = 4.0  # of a network that diverged: outputs and targets lie within ±1


class Models(NamedTuple):
    """Two model files, and how they were made."""

    in_float: bytes
    in_int8: bytes
    record: dict[str, Any]


def fit(
    network: nn.Module,
    examples: Examples,
    settings: Hyperparameters,
    epochs: int,
    seed: int,
    bfloat16: bool = False,
    checkpoint: Path | None = None,
    advance: Callable[[int], None] = lambda epochs: None,
) -> None:
    """Minimize the mean squared error with Adam, at a rate that falls to zero. It resumes a checkpoint."""
    features, targets = map(torch.from_numpy, examples)
    optimizer = torch.optim.Adam(network.train().parameters(), weight_decay=settings.l2, fused=True)
    done = restore(checkpoint, network, optimizer) if checkpoint and checkpoint.exists() else 0
    advance(done)
    torch.set_flush_denormal(True)  # idle units decay to denormals, which are slow
    try:
        for epoch in range(done, epochs):
            torch.manual_seed(seed * 10_000 + epoch)
            batches = torch.split(torch.randperm(len(targets)), settings.batch)
            for step, rows in enumerate(batches):
                progress = (epoch + (step + 0.5) / len(batches)) / epochs
                optimizer.param_groups[0]["lr"] = settings.rate * min(progress / _WARM_UP, 1 - progress)
                with torch.autocast("cpu", torch.bfloat16, enabled=bfloat16):
                    loss = nn.functional.mse_loss(network(features[rows]), targets[rows])
                optimizer.zero_grad()
                loss.backward()  # type: ignore[no-untyped-call]
                optimizer.step()
            if checkpoint:
                store(checkpoint, network, optimizer, epoch + 1)
            advance(1)
    finally:
        torch.set_flush_denormal(False)


@torch.no_grad()
def squared_error(network: nn.Module, examples: Examples) -> float:
    """The mean over all outputs, without dropout."""
    outputs = torch.cat([network.eval()(x) for x in torch.split(torch.from_numpy(examples.features), 4096)])
    return float(np.nan_to_num(np.mean((outputs.numpy() - examples.targets) ** 2), nan=_WORST_ERROR))


def checkpoints(folder: Path, plan: Plan) -> list[Path]:
    """Where the two stages keep their state. The names tell one plan's from another's."""
    return [
        folder / f"{stage}-{zlib.crc32(repr(plan).encode()):08x}.safetensors" for stage in ("float", "int8")
    ]


def train(
    examples: Examples, settings: Hyperparameters, plan: Plan, folder: Path, advance: Callable[[int], None]
) -> Models:
    """Train on all but 2% of the examples. ``advance`` counts ``plan.epochs + 1``."""
    held_out, examples = (
        examples.rows(slice(plan.labels // 50)),
        examples.rows(slice(plan.labels // 50, None)),
    )
    first, second = checkpoints(folder, plan)
    torch.manual_seed(plan.seed)
    network = FloatNetwork(settings)
    fit(network, examples, settings, plan.epochs, plan.seed, plan.bfloat16, first, advance)
    sample = torch.from_numpy(examples.features[:4096])
    quantized = QuantizedNetwork(network, sample)
    gentle = replace(settings, rate=_QUANTIZED_RATE, l2=0.0)
    share = examples.rows(slice(plan.labels // _QUANTIZED_SHARE))
    fit(quantized, share, gentle, 1, plan.seed + 1, checkpoint=second, advance=advance)
    record = {
        "plan": asdict(plan),
        "settings": asdict(settings),
        "parameters": sum(tensor.numel() for tensor in network.parameters()),
        "float_error": squared_error(network, held_out),
        "int8_error": squared_error(quantized, held_out),
    }
    metadata = {"features": FEATURES_VERSION, "training": record}
    in_float, in_int8 = (with_settings(to_onnx(n, sample[:1]), KIND, metadata) for n in (network, quantized))
    return Models(in_float, in_int8, record)
