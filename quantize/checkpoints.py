"""A network and its optimizer in one file, so that training can resume."""

from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn

from jam_edge.files import atomic_write


def store(path: Path, network: nn.Module, optimizer: torch.optim.Optimizer, epochs: int) -> None:
    """Write the state after that many epochs."""
    tensors = {f"network/{name}": value for name, value in network.state_dict().items()}
    for index, state in optimizer.state_dict()["state"].items():
        tensors |= {f"{index}/{name}": value for name, value in state.items()}
    with atomic_write(path) as file:
        file.write(
            save(
                {k: v.clone().contiguous() for k, v in tensors.items()} | {"run/epochs": torch.tensor(epochs)}
            )
        )


def restore(path: Path, network: nn.Module, optimizer: torch.optim.Optimizer) -> int:
    """Load the state in place, and return how many epochs it has had."""
    groups: dict[str, dict[str, Tensor]] = {}
    for key, value in load_file(path).items():
        group, name = key.split("/")
        groups.setdefault(group, {})[name] = value
    network.load_state_dict(groups.pop("network"))
    epochs = int(groups.pop("run")["epochs"])
    optimizer.load_state_dict(optimizer.state_dict() | {"state": {int(k): v for k, v in groups.items()}})
    return epochs
