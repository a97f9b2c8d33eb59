"""The paper's 1-D CNN, and the two rivals that it is compared with, built on the same layers.

Each ``train_`` function returns a network that maps spectra to a score for each class.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, one_hot, softplus
from torch.optim.swa_utils import update_bn

from ..cgan import GENERATOR_WIDTHS, NOISE, adam, dense_blocks, descend
from .benchmark import CLASSES
from .inputs import BINS

BATCH, HIDDEN = 32, 284
_MOMENTUM = 0.9


def cnn(outputs: int = len(CLASSES)) -> nn.Sequential:
    """Three blocks of convolution, batch normalization, ReLU and pooling, then two dense layers."""
    layers: list[nn.Module] = [nn.Unflatten(1, (1, BINS))]
    for inputs, channels, taps, pool in ((1, 16, 7, 4), (16, 32, 5, 2), (32, 64, 3, 2)):
        convolution = nn.Conv1d(inputs, channels, taps, padding=taps // 2)
        layers += [convolution, nn.BatchNorm1d(channels), nn.ReLU(), nn.MaxPool1d(pool)]
    dense = nn.Linear(64 * BINS // 16, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, outputs)
    return nn.Sequential(*layers, nn.Flatten(), *dense)


def train_cnn(spectra: Tensor, labels: Tensor, epochs: int, /) -> nn.Module:
    """The paper's second stage."""
    network = cnn().to(spectra.device)
    optimizer = adam(network, _MOMENTUM)
    for _ in range(epochs):
        for batch in torch.split(torch.randperm(len(spectra), device=spectra.device), BATCH):
            descend(optimizer, cross_entropy(network(spectra[batch]), labels[batch]))
    return network


def sgan_generator() -> nn.Module:
    """The CGAN's generator, without a label."""
    return dense_blocks([NOISE, *GENERATOR_WIDTHS, BINS])


def train_sgan(spectra: Tensor, labels: Tensor, steps: int, /) -> nn.Module:
    """A semi-supervised GAN: the discriminator is the classifier, with the logit of "fake" fixed at 0."""
    generator, network = sgan_generator().to(spectra.device), cnn().to(spectra.device)
    forging, judging = adam(generator), adam(network)
    for batch in torch.randint(len(spectra), (steps, BATCH), device=spectra.device):
        fake = generator(torch.randn(BATCH, NOISE, device=spectra.device))
        logits = network(spectra[batch])
        adversarial = softplus(-logits.logsumexp(1)) + softplus(network(fake.detach()).logsumexp(1))
        descend(judging, cross_entropy(logits, labels[batch]) + adversarial.mean())
        descend(forging, softplus(-network(fake).logsumexp(1)).mean())
    update_bn([spectra], network)  # the running statistics had followed the fakes too
    return network


class Siamese(nn.Module):
    """Scores a class by the mean likeness of a spectrum to that class's training records."""

    support: Tensor  # the training records' embeddings

    def __init__(self, labels: Tensor) -> None:
        super().__init__()
        self.twin = cnn()[:-2]
        self.head = nn.Linear(HIDDEN, 1)
        nn.init.constant_(self.head.weight, -1 / HIDDEN)  # from the start, what is far is unlike
        members = one_hot(labels).float()
        self.shares = members / members.sum(0)

    def likeness(self, first: Tensor, second: Tensor) -> Tensor:
        """For each pair of embeddings, the logit that they are of one class."""
        logits: Tensor = self.head((first[:, None] - second).abs())
        return logits[..., 0]

    def forward(self, spectra: Tensor) -> Tensor:
        return self.likeness(self.twin(spectra), self.support).sigmoid() @ self.shares


def train_siamese(spectra: Tensor, labels: Tensor, steps: int, /) -> nn.Module:
    """Learn from all pairs in each batch, with like and unlike pairs weighted equally."""
    network = Siamese(labels).to(spectra.device)
    optimizer = adam(network, _MOMENTUM)
    balance = torch.tensor(len(CLASSES) - 1.0, device=spectra.device)
    for _ in range(steps):
        batch = torch.randperm(len(spectra), device=spectra.device)[:BATCH]
        embeddings, alike = network.twin(spectra[batch]), (labels[batch, None] == labels[batch]).float()
        others = 1 - torch.eye(len(batch), device=spectra.device)
        logits = network.likeness(embeddings, embeddings)
        descend(optimizer, binary_cross_entropy_with_logits(logits, alike, others, pos_weight=balance))
    network.support = network.eval().twin(spectra).detach()
    return network
