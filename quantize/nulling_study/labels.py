"""The training set: random directions over the whole sky, and the swarm's weights for them."""

from typing import NamedTuple

import numpy as np

from jam_edge.array.geometry import Array
from jam_edge.array.paper_dnn import encode
from jam_edge.samples import FloatArray

from ..beamformer.scenes import draw_directions
from .swarm import swarm_weights

ARRAY = Array.circular(4)
SEPARATION = 10.0  # the least degrees between a jammer and the look direction

_SHARES = (0.02, 0.38, 0.45, 0.15)  # of scenes with 0, 1, 2 and 3 jammers


class Examples(NamedTuple):
    """The network's inputs, and its targets: the real and imaginary part of each weight."""

    features: FloatArray
    targets: FloatArray

    def rows(self, chosen: slice | np.typing.NDArray[np.bool_]) -> "Examples":
        return Examples(self.features[chosen], self.targets[chosen])


def make_examples(count: int, rng: np.random.Generator) -> Examples:
    """Label ``count`` scenes, in random order."""
    features, targets = [], []
    for jammers, scenes in enumerate(rng.multinomial(count, _SHARES)):
        look, where = draw_directions(rng, scenes, jammers, SEPARATION, (0, 360))
        weights = swarm_weights(ARRAY.steering(*look.T), ARRAY.steering(where[..., 0], where[..., 1]), rng)
        inputs, order = encode(ARRAY, look, where)
        features.append(inputs)
        targets.append(np.take_along_axis(weights, order, axis=1).astype(np.complex64).view(np.float32))
    shuffled = rng.permutation(count)
    return Examples(np.concatenate(features)[shuffled], np.concatenate(targets)[shuffled])
