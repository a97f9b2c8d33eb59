"""The commands that need the ``train`` extra. They join ``jam-edge`` through an entry point."""

import logging
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from jam_edge.errors import JamEdgeError
from jam_edge.files import atomic_write


def need_extra() -> None:
    """Check for the training libraries, and show progress on stderr."""
    if not all(map(find_spec, ("torch", "brevitas", "joblib", "safetensors"))):
        raise JamEdgeError('Training needs torch and brevitas: run pip install ".[train]" in the checkout.')
    log = logging.getLogger(__package__)
    log.setLevel(logging.INFO)
    log.handlers = [logging.StreamHandler()]


@click.command()
@click.option(
    "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), required=True, help="The ONNX file."
)
@click.option("--seed", type=click.IntRange(0), help="Seeds the scenes and the weights.")
@click.option("--scenes", type=click.IntRange(200), help="Simulated scenes to train on.")
@click.option("--epochs", type=click.IntRange(1), help="Passes over them.")
@click.option("--device", default="cpu", show_default=True, help="The torch device.")
@click.option(
    "--checkpoints", type=click.Path(file_okay=False, path_type=Path), help="A folder to resume from."
)
def train(output: Path, device: str, checkpoints: Path | None, **recipe: Any) -> None:
    """Train the classifier and export it as int8 ONNX.

    The defaults are those of the shipped model.
    """
    need_extra()
    from . import training

    if checkpoints:
        checkpoints.mkdir(parents=True, exist_ok=True)
    with atomic_write(output) as file:
        file.write(
            training.train(
                training.Recipe(**{k: v for k, v in recipe.items() if v is not None}), device, checkpoints
            )
        )
