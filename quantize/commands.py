"""The commands that need the ``train`` extra. They join ``jam-edge`` through an entry point."""

import logging
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from jam_edge.cli import options
from jam_edge.errors import JamEdgeError
from jam_edge.files import atomic_write, refuse_overwrite


def need_extra() -> None:
    """Check for the training libraries, and show progress on stderr."""
    if not all(map(find_spec, ("torch", "brevitas", "joblib", "safetensors"))):
        raise JamEdgeError('Training needs torch and brevitas: run pip install ".[train]" in the checkout.')
    log = logging.getLogger(__package__)
    log.setLevel(logging.INFO)
    log.handlers = [logging.StreamHandler()]


@click.command()
@options.model_output
@click.option(
    "--network", type=click.Choice(["classifier", "beamformer"]), default="classifier", show_default=True
)
@click.option(
    "--data", type=click.Path(path_type=Path), metavar="DIR", help="Labelled recordings to fine-tune on."
)
@options.rate
@options.format
@click.option("--model", type=options.FILE, help="The model to fine-tune, instead of the shipped one.")
@click.option("--bits", type=click.Choice(["8", "4"]), default="8", help="Of the weights and activations.")
@click.option("--augment", type=click.Choice(["cgan"]), help="Add examples that a conditional GAN makes.")
@click.option("--qonnx", type=options.FILE, help="Also write the network as QONNX, for FINN and hls4ml.")
@click.option("--seed", type=click.IntRange(0), help="Seeds the scenes and the weights.")
@click.option("--scenes", type=click.IntRange(200), help="Simulated scenes to train on.")
@click.option("--epochs", type=click.IntRange(1), help="Passes over them.")
@click.option("--device", default="cpu", show_default=True, help="The torch device.")
@click.option(
    "--checkpoints", type=click.Path(file_okay=False, path_type=Path), help="A folder to resume from."
)
def train(
    output: Path,
    network: str,
    data: Path | None,
    rate: float | None,
    format: str | None,
    model: Path | None,
    bits: str,
    qonnx: Path | None,
    device: str,
    checkpoints: Path | None,
    **recipe: Any,
) -> None:
    """Fine-tune the classifier, or train a network from scratch.

    --data takes a subfolder for each class, or SigMF annotations, and runs for a few minutes.
    Without it, the defaults are those of the shipped models: 1.5 core-hours for the classifier, and three
    minutes for the beamformer.
    """
    others = data, qonnx, checkpoints, recipe["epochs"], bits != "8", device != "cpu"
    if network == "beamformer" and any(others):
        raise click.UsageError("The beamformer takes only --seed and --scenes: drop the other options.")
    if not data and (rate or format or model or recipe["augment"]):
        raise click.UsageError("--rate, --format, --model and --augment are for fine-tuning: add --data.")
    if data and checkpoints:
        raise click.UsageError("Fine-tuning is short and keeps no checkpoints: drop --checkpoints.")
    if qonnx and qonnx.resolve() == output.resolve():
        raise click.UsageError("--qonnx and --output must be two files.")
    need_extra()
    from jam_edge.model_file import SHIPPED, read_model
    from jam_edge.recordings.labelled import files_of, find_labelled

    chosen = {key: value for key, value in recipe.items() if value is not None}
    chosen["bits"] = int(bits)
    model = model or SHIPPED / "classifier.onnx"
    clips = find_labelled(data, rate, format) if data else {}
    for path in filter(None, [output, qonnx] if data else []):
        refuse_overwrite(path, model, *files_of(clips))
    if checkpoints:
        checkpoints.mkdir(parents=True, exist_ok=True)

    from . import export, finetuning, training
    from .beamformer.training import train_beamformer

    with ExitStack() as stack:  # opened first, so that a file that cannot be written costs no training
        files = [stack.enter_context(atomic_write(path)) for path in filter(None, [output, qonnx])]
        if data:
            tuning = finetuning.Tuning(**chosen)
            trained = finetuning.fine_tune(read_model(model), clips, tuning, device, str(model))
        elif network == "beamformer":
            trained = train_beamformer(**{key: chosen[key] for key in chosen.keys() - {"bits"}})
        else:
            trained = training.train(training.Recipe(**chosen), device, checkpoints)
        files[0].write(trained)
        if qonnx:
            files[1].write(export.to_qonnx(trained))
    click.echo(f"Wrote {' and '.join(map(click.format_filename, filter(None, [output, qonnx])))}")
