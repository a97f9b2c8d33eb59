"""Trains one method on K records of each class, and tests it."""

from time import perf_counter
from typing import Any

import numpy as np
import torch
from sklearn.manifold import TSNE
from sklearn.metrics import pairwise_distances_argmin_min
from torch.utils.flop_counter import FlopCounterMode

from jam_edge.samples import AnyArray, FloatArray

from .. import cgan
from . import benchmark, networks, ours
from .inputs import BINS, prepare
from .results import OURS, Method, Plan, Run

FAKES_PER_REAL = 4


def run_method(method: Method, shots: int, seed: int, test: FloatArray, plan: Plan, device: str) -> Run:
    """``test`` holds the test records, prepared as the method's input. Nothing learns from it."""
    start = perf_counter()
    if method == OURS:
        device = "cpu"
        predictions, facts = _forest(shots, seed, test)
    else:
        with cgan.seeded(seed, device):
            predictions, facts = _network(method, shots, seed, test, plan, device)
    name = torch.cuda.get_device_name(device) if device.startswith("cuda") else device
    return Run(
        str(method), shots, seed, name, perf_counter() - start, "".join(map(str, predictions)), **facts
    )


def _forest(shots: int, seed: int, test: FloatArray) -> tuple[AnyArray, dict[str, Any]]:
    rows = ours.training_rows(benchmark.training_records(shots, seed), np.random.default_rng(seed))
    forest = ours.Forest(rows, benchmark.labels(shots), seed)
    return forest.predict(test), {"parameters": forest.nodes, "flops": forest.comparisons(test)}


def _network(
    method: Method, shots: int, seed: int, test: FloatArray, plan: Plan, device: str
) -> tuple[AnyArray, dict[str, Any]]:
    spectra, labels = prepare(method.input, benchmark.training_records(shots, seed)), benchmark.labels(shots)
    spectra, test = ((values - spectra.mean()) / spectra.std() for values in (spectra, test))
    facts: dict[str, Any] = {}
    helpers: tuple[torch.nn.Module, ...] = ()  # trained too, but unused in classifying
    train, length = networks.train_cnn, plan.epochs
    if method.learner == "CGAN + CNN":
        fakes, fake_labels = cgan.augment(spectra, labels, seed, plan.gan_steps, FAKES_PER_REAL, device)
        facts = _judge_fakes(spectra, labels, fakes, fake_labels, test)
        spectra, labels = np.concatenate([spectra, fakes]), np.concatenate([labels, fake_labels])
        if (shots, seed) == (plan.pictured_shots, plan.seed):
            facts["tsne"] = TSNE(random_state=0).fit_transform(spectra).astype(float).round(2).tolist()
        with torch.device("meta"):
            helpers = cgan.networks(BINS, len(benchmark.CLASSES))
    elif method.learner == "SGAN":
        train, length = networks.train_sgan, plan.gan_steps
        with torch.device("meta"):
            helpers = (networks.sgan_generator(),)
    elif method.learner == "Siamese CNN":
        train, length = networks.train_siamese, plan.siamese_steps
    elif method.learner != "CNN":
        length *= 1 + FAKES_PER_REAL

    network = train(torch.tensor(spectra, device=device), torch.tensor(labels, device=device), length).eval()
    queries = torch.tensor(test, device=device)
    with torch.no_grad():
        predictions = torch.cat([network(batch).argmax(1) for batch in torch.split(queries, 64)])
        with FlopCounterMode(display=False) as counter:
            network(queries[:1])
    parameters = sum(values.numel() for part in (network, *helpers) for values in part.parameters())
    return predictions.cpu().numpy(), facts | {"parameters": parameters, "flops": counter.get_total_flops()}


def _judge_fakes(
    real: FloatArray, labels: AnyArray, fakes: FloatArray, fake_labels: AnyArray, unseen: FloatArray
) -> dict[str, Any]:
    """A novelty of 0 means copies, and 1 means fakes as new as unseen records are."""
    nearest, distances = pairwise_distances_argmin_min(fakes, real)
    novelty = np.median(distances) / np.median(pairwise_distances_argmin_min(unseen, real)[1])
    return {"novelty": float(novelty), "fidelity": float(np.mean(labels[nearest] == fake_labels))}
