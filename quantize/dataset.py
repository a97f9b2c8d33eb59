"""Features of random scenes, made in parallel and reproducible from a seed."""

from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed

from jam_edge.recognition.analysis import analyze
from jam_edge.recognition.blocks import BLOCK, cut
from jam_edge.recognition.features import VIEWS, WIDTH, features
from jam_edge.recognition.verdict import LABELS
from jam_edge.samples import AnyArray

from .scenes import scene, training_scene

INPUT_STEPS = 255  # features are stored as the network's 8-bit input

_CHUNK = 1000
_SHARES = {"clean": 2.6, "band_noise": 1.4, "cw": 1.3, "chirp": 1.6, "unknown": 1.7}


class Dataset(NamedTuple):
    """Uint8 features ``(count, VIEWS, WIDTH)``, and the index of each one's label."""

    features: AnyArray
    labels: AnyArray


def stored_features(channel: AnyArray) -> list[AnyArray]:
    """Return the uint8 features of each block of one channel."""
    return [np.rint(features(analyze(block)) * INPUT_STEPS).astype(np.uint8) for block in cut(channel)]


def simulate(count: int, seed: tuple[int, ...], jobs: int = -1, quiet: bool = False) -> Dataset:
    """Simulate ``count`` training scenes, or whole ``quiet`` blocks. ``jobs`` changes only the time."""
    data = Dataset(np.empty((count, VIEWS, WIDTH), np.uint8), np.empty(count, np.int64))
    starts = range(0, count, _CHUNK)
    chunks = Parallel(jobs, return_as="generator")(
        delayed(_chunk)(min(_CHUNK, count - start), (*seed, start), quiet) for start in starts
    )
    for start, chunk in zip(starts, chunks, strict=True):
        data.features[start : start + _CHUNK], data.labels[start : start + _CHUNK] = chunk
    return data


def _chunk(count: int, seed: tuple[int, ...], quiet: bool) -> Dataset:
    rng = np.random.default_rng(seed)
    shares = np.array([_SHARES.get(label, 1.0) for label in LABELS])
    labels = rng.choice(len(LABELS), count, p=shares / shares.sum()) * (not quiet)
    if quiet:
        scenes = (scene("clean", 0, BLOCK, rng, real=rng.random() < 0.12) for _ in labels)
    else:
        scenes = (training_scene(LABELS[k], rng) for k in labels)
    return Dataset(np.array([stored_features(samples)[0] for samples in scenes]), labels)
