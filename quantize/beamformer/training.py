"""Train the beamforming network on the SINR of its weights: first in float, then in int8."""

import logging
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from brevitas import nn as qnn
from brevitas.quant import Int8WeightPerChannelFloat, Int32Bias, Uint8ActPerTensorFloatMaxInit
from torch import Tensor, nn

from jam_edge.array.eigen import decompose
from jam_edge.array.geometry import Array
from jam_edge.array.network import (
    ELEMENTS,
    FEATURES,
    MOST_SNAPSHOTS,
    OUTPUT_RANGE,
    WIDTH,
    features,
    plain_gains,
)
from jam_edge.model_file import with_settings

from ..export import to_onnx
from .scenes import Level, Scenes, draw_scenes

_log = logging.getLogger(__name__)

_SIZES = (FEATURES, WIDTH, WIDTH, ELEMENTS)
_BATCH = 512
_GROUP = 100  # scenes that share an array and a kind of sky


class Examples(NamedTuple):
    """With gains ``g``, a scene's SINR over its best is ``|passed·g|² / gᵀ leaked g``."""

    features: Tensor
    passed: Tensor
    leaked: Tensor


def train_beamformer(seed: int = 0, scenes: int = 600_000, steps: int | None = None) -> bytes:
    """Return the model file of a newly trained network. By default it takes a step for every ten scenes."""
    steps = steps or scenes // 10
    rng = np.random.default_rng(seed)
    groups = [_examples(_random_scenes(rng)) for _ in range(max(scenes // _GROUP, 1))]
    data = Examples(*(torch.cat(column) for column in zip(*groups, strict=True)))
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        network = _float_network()
        _fit(network, data, steps, 6e-3)
        quantized = _quantized(network, data.features[:50_000])
        _fit(quantized, data, max(steps // 20, 1), 2e-4)
    return with_settings(to_onnx(quantized, data.features[:2]), "beamformer", {"seed": seed})


def _random_scenes(rng: np.random.Generator) -> Scenes:
    """Mostly GNSS, below the noise, and sometimes a link above it."""
    strengths: list[Level] = [(30.0, 50.0), (20.0, 70.0), (0.0, 70.0), (0.0, 30.0)]
    most = MOST_SNAPSHOTS if rng.random() < 0.15 else 2**14
    return draw_scenes(
        rng,
        _GROUP,
        int(rng.choice(5, p=[0.08, 0.27, 0.28, 0.35, 0.02])),
        _random_array(rng),
        mismatch=rng.choice([0.0, 1.0, rng.uniform(0, 2)]),
        coherent=rng.random() < 0.05,
        inr_db=strengths[rng.choice(4, p=[0.4, 0.2, 0.2, 0.2])],
        snr_db=(-10.0, 22.0) if rng.random() < 0.12 else (-35.0, -12.0),
        snapshots=round(2 ** rng.uniform(3 if rng.random() < 0.3 else 8, np.log2(most))),
        separation=rng.choice([0.0, 10.0, 20.0]),
        azimuths=(0.0, rng.choice([180.0, 360.0])),
        noise_spread_db=rng.uniform(0, 2) if rng.random() < 0.25 else 0.0,
    )


def _random_array(rng: np.random.Generator) -> Array:
    kind, spacing = rng.random(), rng.uniform(0.35, 0.6)
    if kind < 0.75:
        return (Array.circular if kind < 0.6 else Array.linear)(ELEMENTS, spacing)
    ring = Array.circular(ELEMENTS, spacing)
    return Array(ring.positions + rng.normal(0, 0.2 * ring.wavelength, (ELEMENTS, 3)), ring.frequency)


def _examples(scenes: Scenes) -> Examples:
    inputs, bases = [], []
    for covariance, steering in zip(scenes.covariance, scenes.array.steering(*scenes.look.T), strict=True):
        ratios, shares, parts = decompose(covariance, steering)
        inputs.append(features(ratios, shares, scenes.snapshots))
        bases.append(parts.conj() * plain_gains(ratios, scenes.snapshots)[:, None])
    passed = np.einsum("sic,sc->si", bases, scenes.wanted) / np.sqrt(scenes.best_gain)[:, None]
    through = np.array(bases) @ scenes.sources
    leaked = (through @ through.conj().swapaxes(1, 2)).real
    return Examples(
        torch.tensor(np.array(inputs)).clamp(0, 1),
        torch.view_as_real(torch.tensor(passed)),
        torch.tensor(leaked),
    )


def _float_network() -> nn.Sequential:
    first, second, last = (nn.Linear(*pair) for pair in pairwise(_SIZES))
    first.weight.data *= 4
    first.bias.data = -first.weight.data.sum(1) / 2  # centres the features
    nn.init.zeros_(last.weight)  # starts as loaded MVDR
    nn.init.constant_(last.bias, OUTPUT_RANGE / 2)
    return nn.Sequential(first, nn.ReLU(), second, nn.ReLU(), last, nn.Hardtanh(0, OUTPUT_RANGE))


@torch.no_grad()
def _quantized(network: nn.Sequential, x: Tensor) -> nn.Sequential:
    """Copy the network to brevitas, with each hidden activation's range set from the examples ``x``."""

    def activation(top: float, last: bool = False) -> nn.Module:
        layer: nn.Module = qnn.QuantReLU(
            act_quant=Uint8ActPerTensorFloatMaxInit,
            max_val=top,
            scaling_impl_type="const",
            return_quant_tensor=not last,
        )
        return layer

    layers = [activation(1.0)]
    for index, trained in enumerate(layer for layer in network if isinstance(layer, nn.Linear)):
        dense = qnn.QuantLinear(
            *_SIZES[index : index + 2],
            weight_quant=Int8WeightPerChannelFloat,
            weight_scaling_min_val=1e-2,  # a dead unit must still be able to hold its bias
            bias_quant=Int32Bias,
            bias_bit_width=21,  # more would not be exact in float32
        )
        dense.weight.data, dense.bias.data = trained.weight.clone(), trained.bias.clone()
        x, last = trained(x).relu(), index == len(_SIZES) - 2
        layers += [dense, activation(OUTPUT_RANGE if last else float(x.quantile(0.9999)), last)]
    return nn.Sequential(*layers)


def _fit(network: nn.Module, data: Examples, steps: int, peak_rate: float) -> None:
    optimizer = torch.optim.AdamW(
        network.train().parameters(), betas=(0.9, 0.99), weight_decay=0.01, fused=True
    )
    for step in range(steps):
        progress = (step + 0.5) / steps
        optimizer.param_groups[0]["lr"] = peak_rate * min(progress / 0.05, (1 - progress) / 0.95)
        rows = torch.randint(len(data.features), (_BATCH,))
        gains = network(data.features[rows]).double().exp()
        passed = (data.passed[rows] * gains[..., None]).sum(1).square().sum(1)
        leaked = (data.leaked[rows] * gains[:, None] * gains[..., None]).sum((1, 2))
        loss_db = (10 * torch.log10(leaked / passed)).clamp(min=0)
        # The logarithm attends to the typical scene, and the linear term to the worst.
        loss = (0.3 * torch.log1p(loss_db / 0.3) + 0.2 * loss_db).mean()
        optimizer.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        optimizer.step()
        if (step + 1) % max(steps // 5, 1) == 0:
            _log.info("Beamformer, step %d of %d: SINR loss %.3f dB", step + 1, steps, loss_db.mean().item())
