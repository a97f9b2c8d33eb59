"""The training loop, with a checkpoint after each epoch."""

import logging
from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn

from jam_edge.files import atomic_write

from .dataset import INPUT_STEPS, Dataset

_log = logging.getLogger(__name__)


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
) -> None:
    """Train in place, on one cycle of the learning rate. A run goes on from its checkpoint, if any."""
    features, labels = (torch.from_numpy(array).to(device) for array in data)
    batch = min(2048, max(64, len(labels) // 600))
    steps = max(len(labels) // batch, 1)
    network.to(device).train()
    kernels, others = (
        [p for p in network.parameters() if (p.ndim > 1) == wanted] for wanted in (True, False)
    )
    optimizer = torch.optim.AdamW(kernels, weight_decay=0.05)
    optimizer.add_param_group({"params": others, "weight_decay": 0.0})
    done = _restore(checkpoint, network, optimizer) if checkpoint and checkpoint.exists() else 0
    for epoch in range(done, epochs):
        order = torch.randperm(len(labels), generator=torch.Generator().manual_seed(seed * 1000 + epoch)).to(
            device
        )
        total = torch.zeros((), device=device)
        for step, rows in enumerate(torch.split(order, batch)[:steps]):
            progress = (epoch + (step + 0.5) / steps) / epochs
            for group in optimizer.param_groups:
                group["lr"] = peak_rate * min(progress / 0.05, (1 - progress) / 0.95)
            loss = nn.functional.cross_entropy(network(inputs(features[rows])), labels[rows])
            optimizer.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            optimizer.step()
            total += loss.detach()
        _log.info("%s, epoch %d of %d: loss %.4f", type(network).__name__, epoch + 1, epochs, total / steps)
        if checkpoint:
            _store(checkpoint, network, optimizer, epoch + 1)
    network.eval()


@torch.no_grad()
def predict(network: nn.Module, data: Dataset) -> Tensor:
    """Return the logits of every example."""
    device = next(network.eval().parameters()).device
    return torch.cat(
        [network(inputs(x.to(device))).cpu() for x in torch.split(torch.from_numpy(data.features), 2048)]
    )


def _store(path: Path, network: nn.Module, optimizer: torch.optim.Optimizer, epochs: int) -> None:
    tensors = {f"network/{name}": value for name, value in network.state_dict().items()}
    for index, state in optimizer.state_dict()["state"].items():
        tensors |= {f"{index}/{name}": value for name, value in state.items()}
    with atomic_write(path) as file:
        file.write(
            save(
                {k: v.clone().contiguous() for k, v in tensors.items()} | {"run/epochs": torch.tensor(epochs)}
            )
        )


def _restore(path: Path, network: nn.Module, optimizer: torch.optim.Optimizer) -> int:
    groups: dict[str, dict[str, Tensor]] = {}
    for key, value in load_file(path).items():
        group, name = key.split("/")
        groups.setdefault(group, {})[name] = value
    network.load_state_dict(groups.pop("network"))
    epochs = int(groups.pop("run")["epochs"])
    optimizer.load_state_dict(optimizer.state_dict() | {"state": {int(k): v for k, v in groups.items()}})
    return epochs
