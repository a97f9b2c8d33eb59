"""The scenes of the paper's Table 1, its two cases, and the methods that are compared on them."""

import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from jam_edge.array.geometry import Array, unit_vector
from jam_edge.array.paper_dnn import PaperNetwork, paper_weights
from jam_edge.array.weights import weights_from_covariance
from jam_edge.errors import JamEdgeError
from jam_edge.samples import ComplexArray, FloatArray

from ..beamformer.scenes import Scenes, depth_db, draw_scenes, sample_covariance, sinr_loss_db
from .labels import ARRAY, SEPARATION
from .results import Plan
from .swarm import swarm_weights

Method = Callable[[Scenes], ComplexArray]  # gives a row of weights for each scene

PI, MVDR, OURS = "Power inversion", "MVDR", "Our DNN"
PSO, FLOAT, INT8 = "PSO, true angles", "Paper's DNN, float, true angles", "Paper's DNN, int8, true angles"
MEASURED = "Paper's DNN, int8, measured angles"
METHODS = (PI, MVDR, OURS, PSO, FLOAT, INT8, MEASURED)


@dataclass(frozen=True)
class Condition:
    """Random scenes of one kind: ideal, mismatched or coherent."""

    kind: str
    jammers: int

    def __str__(self) -> str:
        return f"{self.kind.capitalize()} {self.jammers}"

    def draw(self, rng: np.random.Generator, count: int) -> Scenes:
        mismatch, coherent = float(self.kind == "mismatched"), self.kind == "coherent"
        return draw_scenes(rng, count, self.jammers, ARRAY, mismatch=mismatch, coherent=coherent)


@dataclass(frozen=True)
class Case:
    """Coherent jammers at the paper's angles, as azimuth and elevation. The satellite's are random."""

    name: str
    jammers: tuple[tuple[float, float], ...]
    published_db: float  # the depth of the paper's shallowest null

    def __str__(self) -> str:
        return self.name

    def draw(self, rng: np.random.Generator, count: int, look: tuple[float, float] | None = None) -> Scenes:
        where = np.array(self.jammers)
        looks = np.tile(look, (count, 1)) if look else _apart(rng, count, where)
        return _scenes_at(rng, looks, where)


# One jammer is coherent with itself, so "Coherent 1" would repeat "Ideal 1".
CONDITIONS: list[Condition | Case] = [
    Condition(kind, jammers)
    for kind, least in (("ideal", 1), ("mismatched", 1), ("coherent", 2))
    for jammers in range(least, 4)
]
# The paper gives pitch from the zenith, then azimuth: (40°, 50°), and (40°, 40°) with (40°, 125°).
SINGLE, DUAL = Case("One jammer", ((50, 50),), 75.7), Case("Two coherent", ((40, 50), (125, 50)), 59.8)
CASES: list[Condition | Case] = [SINGLE, DUAL]


def methods(in_float: PaperNetwork, in_int8: PaperNetwork) -> dict[str, Method]:
    """Every method, by name. None is told of the array's mismatch."""
    return {
        PI: partial(_each, partial(weights_from_covariance, method="power_inversion")),
        MVDR: partial(_each, partial(weights_from_covariance, method="mvdr")),
        OURS: partial(_each, partial(weights_from_covariance, method="dnn")),
        PSO: by_swarm,
        FLOAT: lambda scenes: in_float.weights(ARRAY, scenes.look, scenes.jammers),
        INT8: lambda scenes: in_int8.weights(ARRAY, scenes.look, scenes.jammers),
        MEASURED: partial(_each, partial(_as_named_method, in_int8)),
    }


def by_swarm(scenes: Scenes) -> ComplexArray:
    """The labels themselves: what a network that had learnt them perfectly would give."""
    jammers = ARRAY.steering(scenes.jammers[..., 0], scenes.jammers[..., 1])
    return swarm_weights(ARRAY.steering(*scenes.look.T), jammers, np.random.default_rng(0))


def score(
    condition: Condition | Case, methods: Mapping[str, Method], plan: Plan
) -> dict[str, dict[str, list[float]]]:
    """Each method's SINR loss and depth, on the same scenes."""
    rng = np.random.default_rng((plan.seed, 2, zlib.crc32(str(condition).encode())))
    scenes, scores = condition.draw(rng, plan.scenes), {}
    for name, method in methods.items():
        weights = method(scenes)
        loss, depth = sinr_loss_db(scenes, weights).clip(0), depth_db(scenes, weights)
        scores[name] = {"loss": loss.round(4).tolist(), "depth": depth.round(2).tolist()}
    return scores


def _as_named_method(
    model: PaperNetwork, covariance: ComplexArray, snapshots: int, array: Array, look: tuple[float, float]
) -> ComplexArray:
    """A scene whose jammers cannot all be located is refused, and is left with the plain beam."""
    try:
        return paper_weights(covariance, snapshots, array, look, model)
    except JamEdgeError:
        return array.steering(*look)


def _each(solve: Callable[..., ComplexArray], scenes: Scenes) -> ComplexArray:
    pairs = zip(scenes.covariance, scenes.look, strict=True)
    return np.array([solve(covariance, scenes.snapshots, ARRAY, tuple(look)) for covariance, look in pairs])


def _apart(rng: np.random.Generator, count: int, jammers: FloatArray) -> FloatArray:
    """Look directions in Table 1's range, clear of the jammers."""
    looks = rng.uniform((0, 0), (180, 90), (2 * count + 100, 2))
    cosines = unit_vector(*looks.T) @ unit_vector(*jammers.T).T
    return np.asarray(looks[cosines.max(axis=1) < np.cos(np.radians(SEPARATION))][:count])


def _scenes_at(rng: np.random.Generator, looks: FloatArray, jammers: FloatArray) -> Scenes:
    """Table 1's levels on the ideal array. The jammers send one waveform, each at a random phase."""
    count, snapshots, inr, snr = len(looks), 1024, 1e4, 1e-2
    wave = np.sqrt(inr) * np.exp(2j * np.pi * rng.random((count, len(jammers)))) @ ARRAY.steering(*jammers.T)
    sources = np.concatenate([wave[..., None], np.tile(np.eye(len(ARRAY)), (count, 1, 1))], axis=2)
    wanted = ARRAY.steering(*looks.T)
    everything = np.concatenate([np.sqrt(snr) * wanted[..., None], sources], axis=2)
    covariance = sample_covariance(rng, everything @ everything.conj().swapaxes(1, 2), snapshots)
    where, power = np.tile(jammers, (count, 1, 1)), np.full(count, snr)
    return Scenes(ARRAY, snapshots, looks, where, np.ones_like(wanted), wanted, power, sources, covariance)
