"""The training loop, with a checkpoint after each epoch."""

import logging
from pathlib import Path

import torch
from torch import Tensor, nn

from jam_edge.recognition.features import FREQUENCY_VIEWS
from jam_edge.recognition.verdict import LABELS

from .checkpoints import restore, store
from .dataset import INPUT_STEPS, Dataset

_log = logging.getLogger(__name__)
_CLEAN_WEIGHT = 4.0


def inputs(stored: Tensor) -> Tensor:
    """Turn stored features into the network's input."""
    return stored.float() / INPUT_STEPS


def fit(
    network: nn.Module,
    data: Dataset,
    epochs: int,
    peak_rate: float,
    seed: int,
    device: str = "cpu",
    checkpoint: Path | None = None,
    mirror: bool = False,
) -> None:
    """Train in place, on one cycle of the learning rate. A run goes on from its checkpoint, if any.

    ``mirror`` turns the spectrum of half the examples over, which no built-in class notices.
    """
    features, labels = (torch.from_numpy(array).to(device) for array in data)
    batch = min(2048, max(64, len(labels) // 600))
    steps = max(len(labels) // batch, 1)
    network.to(device).train()
    kernels, others = (
        [p for p in network.parameters() if (p.ndim > 1) == wanted] for wanted in (True, False)
    )
    optimizer = torch.optim.AdamW(kernels, weight_decay=0.05)
    optimizer.add_param_group({"params": others, "weight_decay": 0.0})
    done = restore(checkpoint, network, optimizer) if checkpoint and checkpoint.exists() else 0
    for epoch in range(done, epochs):
        order = torch.randperm(len(labels), generator=torch.Generator().manual_seed(seed * 1000 + epoch)).to(
            device
        )
        total = torch.zeros((), device=device)
        for step, rows in enumerate(torch.split(order, batch)[:steps]):
            progress = (epoch + (step + 0.5) / steps) / epochs
            for group in optimizer.param_groups:
                group["lr"] = peak_rate * min(progress / 0.05, (1 - progress) / 0.95)
            stored = _half_mirrored(features[rows]) if mirror else features[rows]
            loss = _loss(network(inputs(stored)), labels[rows])
            optimizer.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            optimizer.step()
            total += loss.detach()
        _log.info("%s, epoch %d of %d: loss %.4f", type(network).__name__, epoch + 1, epochs, total / steps)
        if checkpoint:
            store(checkpoint, network, optimizer, epoch + 1)
    network.eval()


def _half_mirrored(stored: Tensor) -> Tensor:
    half = stored[: len(stored) // 2, :FREQUENCY_VIEWS]
    half.copy_(half.flip(-1).roll(1, -1))  # the strongest feature stays in the middle cell
    return stored


def _loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Cross-entropy in which a false alarm counts more. The shift keeps the logits calibrated."""
    weights = torch.ones_like(logits[0])
    weights[LABELS.index("clean")] = _CLEAN_WEIGHT
    return nn.functional.cross_entropy(logits + weights.log(), labels, weights)


@torch.no_grad()
def predict(network: nn.Module, data: Dataset) -> Tensor:
    """Return the logits of every example."""
    device = next(network.eval().parameters()).device
    return torch.cat(
        [network(inputs(x.to(device))).cpu() for x in torch.split(torch.from_numpy(data.features), 2048)]
    )
