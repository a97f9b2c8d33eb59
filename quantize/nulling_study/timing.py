"""How long one set of weights takes, on this host."""

from collections.abc import Callable
from functools import partial
from timeit import timeit

import numpy as np

from jam_edge.array.covariance import covariance
from jam_edge.array.paper_dnn import PaperNetwork, encode, paper_weights
from jam_edge.array.weights import null_weights
from jam_edge.samples import ComplexArray

from .benchmark import FLOAT, INT8, MEASURED, MVDR, OURS, PI, PSO, SINGLE, by_swarm
from .labels import ARRAY

PLAIN_PI = "Power inversion, plain NumPy"

_TURNS, _CALLS = 20, 5


def time_methods(in_float: PaperNetwork, in_int8: PaperNetwork) -> dict[str, float]:
    """Seconds for each method, from 4 × 1,024 samples or from true angles: the best of its turns."""
    rng = np.random.default_rng(0)
    scene = SINGLE.draw(rng, 1)
    iq, look = scene.samples(0, rng), tuple(scene.look[0])
    features = encode(ARRAY, scene.look, scene.jammers)[0]
    calls: dict[str, Callable[[], object]] = {
        PLAIN_PI: partial(_power_inversion, iq),
        PI: partial(null_weights, iq),
        MVDR: partial(null_weights, iq, ARRAY, look, "mvdr"),
        OURS: partial(null_weights, iq, ARRAY, look, "dnn"),
        PSO: partial(by_swarm, scene),
        FLOAT: partial(in_float.predict, features),
        INT8: partial(in_int8.predict, features),
        MEASURED: lambda: paper_weights(covariance(iq), scene.snapshots, ARRAY, look, in_int8),
    }
    turns = [[timeit(call, number=_CALLS) / _CALLS for call in calls.values()] for _ in range(_TURNS)]
    return dict(zip(calls, np.min(turns, axis=0).tolist(), strict=True))


def _power_inversion(iq: ComplexArray) -> ComplexArray:
    """The textbook form, as the paper would have timed it."""
    weights = np.linalg.inv(iq @ iq.conj().T / iq.shape[1])[:, 0]
    return np.asarray(weights / weights[0])
