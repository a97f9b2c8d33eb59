"""The conditional GAN of Ding et al. (arXiv 2311.05273), which makes more examples of each class.

The generator and the discriminator are five blocks of two dense layers each. The paper gives no widths:
these, with its CNN, add up to its 4.97 million parameters on 800-bin spectra.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from jam_edge.errors import JamEdgeError
from jam_edge.samples import AnyArray

from .precision import mixed_precision

STEPS, BATCH, LEARNING_RATE = 3200, 128, 2e-4
NOISE = EMBEDDING = 100
GENERATOR_WIDTHS = (128, 128, 256, 256, 512, 512, 512, 768, 1024)
DISCRIMINATOR_WIDTHS = (512, 512, 512, 256, 256, 128, 128, 64, 64)
_BLUR = 1.0  # the noise on all that the discriminator sees, which keeps it from winning outright
_KEPT = 0.25  # the power to which each principal component's strength is raised


@contextmanager
def seeded(seed: int, device: str) -> Iterator[None]:
    """Seed torch within the block, and leave the caller's random stream as it was."""
    target = torch.device(device)
    with torch.random.fork_rng([target] if target.type == "cuda" else []):
        torch.manual_seed(seed)
        yield


def dense_blocks(widths: Sequence[int], dropout: float = 0.0) -> nn.Sequential:
    """Dense layers between ``widths``, with LeakyReLU between them and dropout after each pair."""
    layers: list[nn.Module] = []
    for index, (inputs, outputs) in enumerate(pairwise(widths)):
        if index:
            layers.append(nn.LeakyReLU(0.2))
        if dropout and index and index % 2 == 0:
            layers.append(nn.Dropout(dropout))
        layer = nn.Linear(inputs, outputs)
        nn.init.kaiming_normal_(layer.weight, 0.2)  # torch's default lets the label fade over ten layers
        layers.append(layer)
    nn.init.normal_(layer.weight, std=0.1 * inputs**-0.5)  # a loud first output takes long to unlearn
    return nn.Sequential(*layers)


def adam(network: nn.Module, momentum: float = 0.5) -> torch.optim.Optimizer:
    """The paper's optimizer. The default momentum is the usual one for a GAN."""
    return torch.optim.Adam(network.parameters(), LEARNING_RATE, (momentum, 0.999), fused=True)


def descend(optimizer: torch.optim.Optimizer, loss: Tensor) -> None:
    """Take one step on the optimizer's own parameters, computing no other gradients."""
    optimizer.zero_grad()
    torch.autograd.backward(loss, inputs=optimizer.param_groups[0]["params"])
    optimizer.step()


class Conditional(nn.Module):
    """Dense blocks that read a vector joined to its embedded label."""

    def __init__(self, classes: int, widths: Sequence[int], dropout: float = 0.0) -> None:
        super().__init__()
        self.embedding = nn.Embedding(classes, EMBEDDING)
        self.blocks = dense_blocks([widths[0] + EMBEDDING, *widths[1:]], dropout)

    def forward(self, vectors: Tensor, labels: Tensor) -> Tensor:
        with mixed_precision(vectors.device, torch.is_grad_enabled()):
            output: Tensor = self.blocks(torch.cat([vectors, self.embedding(labels)], 1))
        return output.float()


def networks(size: int, classes: int) -> tuple[Conditional, Conditional]:
    """Return a generator and a discriminator for vectors of ``size`` values."""
    return (
        Conditional(classes, [NOISE, *GENERATOR_WIDTHS, size]),
        Conditional(classes, [size, *DISCRIMINATOR_WIDTHS, 1], dropout=0.3),
    )


def _train(real: Tensor, labels: Tensor, classes: int, steps: int) -> Conditional:
    """Alternate the paper's equations 16 and 15. ``softplus(-logit)`` is the cross-entropy against 1."""
    generator, discriminator = (network.to(real.device) for network in networks(real.shape[1], classes))
    forging, judging = adam(generator), adam(discriminator)

    def judge(vectors: Tensor, claimed: Tensor) -> Tensor:
        logits: Tensor = discriminator(vectors.add(torch.randn_like(vectors), alpha=_BLUR), claimed)
        return logits

    for batch in torch.randint(len(real), (steps, BATCH), device=real.device):
        wanted = labels[batch]
        fake = generator(torch.randn(BATCH, NOISE, device=real.device), wanted)
        logits = judge(torch.cat([real[batch], fake.detach()]), wanted.repeat(2))
        descend(judging, softplus(-logits[:BATCH]).mean() + softplus(logits[BATCH:]).mean())
        descend(forging, softplus(-judge(fake, wanted)).mean())
    return generator


def _balance(real: AnyArray) -> tuple[AnyArray, Callable[[AnyArray], AnyArray]]:
    """Return the examples partly whitened, at unit variance, and the function that undoes this.

    In raw spectra the noise floor's level outweighs all else, and the two networks chase it for ever.
    """
    centre = real.mean(0)
    scores, strengths, axes = np.linalg.svd(real - centre, full_matrices=False)
    balanced = (scores * strengths**_KEPT) @ axes
    spread = float(balanced.std()) or 1.0
    gains = spread * strengths ** (1 - _KEPT)
    return balanced / spread, lambda fakes: (fakes @ axes.T * gains) @ axes + centre


def augment(
    features: AnyArray,
    labels: AnyArray,
    seed: int,
    steps: int = STEPS,
    fakes_per_real: int = 4,
    device: str = "cpu",
) -> tuple[AnyArray, AnyArray]:
    """Train on ``features``, shaped ``(count, ...)``, and return float32 fakes and their labels.

    The fakes' labels are ``np.repeat(labels, fakes_per_real)``. Each value stays within the range that it
    has in the real examples.
    """
    if not len(features) or np.shape(labels) != (len(features),):
        raise JamEdgeError(
            f"The CGAN needs examples with one label each, not {len(features)} with {np.size(labels)} labels."
        )
    real = np.asarray(features, np.float32).reshape(len(features), -1)
    if not np.isfinite(real).all():
        raise JamEdgeError("The CGAN's examples hold NaN or infinity: remove those examples.")
    classes, indices = np.unique(labels, return_inverse=True)
    balanced, restore = _balance(real)
    with seeded(seed, device):
        known = torch.as_tensor(indices, device=device)
        generator = _train(torch.as_tensor(balanced, device=device), known, len(classes), steps)
        wanted = known.repeat_interleave(fakes_per_real)
        with torch.no_grad():
            fakes = generator(torch.randn(len(wanted), NOISE, device=device), wanted).cpu().numpy()
    fakes = np.clip(restore(fakes), real.min(0), real.max(0))
    return fakes.reshape(len(fakes), *np.shape(features)[1:]), np.repeat(labels, fakes_per_real)
