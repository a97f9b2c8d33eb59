"""Particle swarm optimization. Arrays are ``(dimensions, particles)``.

``v ← w v + c₁ r₁ (pbest − x) + c₂ r₂ (gbest − x)``, then ``x ← x + v``. A particle draws one r₁ and one r₂
a round, for all dimensions, so that the swarm can follow a narrow valley in any direction.
"""

import numpy as np

from jam_edge.dsp.jit import kernel
from jam_edge.samples import ComplexArray, FloatArray

_INERTIA, _PULL = 0.7, 1.8


@kernel
def advance(swarm: FloatArray, fitness: FloatArray, records: FloatArray, chances: FloatArray) -> None:
    """Note each particle's ``fitness`` in its ``records``, then move it by ``chances``, its r₁ and r₂.

    ``swarm`` stacks the positions, the velocities and each particle's best position.
    """
    _, dimensions, particles = swarm.shape
    for d in range(dimensions):
        for p in range(particles):
            swarm[2, d, p] = swarm[0, d, p] if fitness[p] > records[p] else swarm[2, d, p]
    leader = 0
    for p in range(particles):
        records[p] = max(records[p], fitness[p])
        leader = p if records[p] > records[leader] else leader
    for d in range(dimensions):
        best = swarm[2, d, leader]
        for p in range(particles):
            x = swarm[0, d, p]
            pull = chances[0, p] * (swarm[2, d, p] - x) + chances[1, p] * (best - x)
            swarm[1, d, p] = _INERTIA * swarm[1, d, p] + _PULL * pull
            swarm[0, d, p] = x + swarm[1, d, p]


def scattered(rng: np.random.Generator, dimensions: int, particles: int) -> FloatArray:
    """A swarm at random places and speeds."""
    return rng.uniform(-1, 1, (3, dimensions, particles))


def swarm_weights(
    wanted: ComplexArray,
    jammers: ComplexArray,
    rng: np.random.Generator,
    inr_db: float = 40.0,
    particles: int = 64,
    rounds: int = 250,
) -> ComplexArray:
    """Search for the weights of best SINR, given ``(scenes, [jammers,] channels)`` steering vectors.

    SINR leaves phase and scale free: a swarm drifts along both, and no regression could learn the result.
    So the particles keep to ``wᴴa = 1``, and the best is scaled to unit norm, which tanh can reach.
    """
    channels = wanted.shape[1]
    # Columns: a, then a basis of the weights that it does not see.
    axes = np.linalg.qr(wanted[..., None], mode="complete")[0]
    axes[..., 0] = wanted / np.linalg.norm(wanted, axis=1, keepdims=True)
    seen = 10 ** (inr_db / 20) * jammers @ axes.conj()
    start = scattered(rng, 2 * (channels - 1), particles)
    free = _search(seen, start, rng.random((rounds, 2, particles))).view(np.complex128)
    weights = axes[..., 0] + np.einsum("sck,sk->sc", axes[..., 1:], free)
    return np.asarray(weights / np.linalg.norm(weights, axis=1, keepdims=True))


@kernel
def _search(jammers: ComplexArray, start: FloatArray, chances: FloatArray) -> FloatArray:
    _, dimensions, particles = start.shape
    found, fitness = np.empty((len(jammers), dimensions)), np.empty(particles)
    real, imag = np.empty(particles), np.empty(particles)
    for scene in range(len(jammers)):
        swarm, records = start.copy(), np.zeros(particles)
        for turn in range(len(chances)):
            _sinr(swarm[0], jammers[scene], real, imag, fitness)
            advance(swarm, fitness, records, chances[turn])
        for d in range(dimensions):
            found[scene, d] = swarm[2, d, records.argmax()]
    return found


@kernel
def _sinr(
    free: FloatArray, jammers: ComplexArray, real: FloatArray, imag: FloatArray, out: FloatArray
) -> None:
    """``1 / (Σ|wᴴj|² + wᴴw)`` for each particle. w is 1, then ``free`` as real and imaginary rows."""
    particles = len(out)
    out[:] = 1.0
    for d in range(len(free)):
        for p in range(particles):
            out[p] += free[d, p] ** 2
    for jammer in range(len(jammers)):
        real[:], imag[:] = jammers[jammer, 0].real, jammers[jammer, 0].imag
        for k in range(len(free) // 2):
            j = jammers[jammer, k + 1]
            for p in range(particles):
                x, y = free[2 * k, p], free[2 * k + 1, p]
                real[p] += x * j.real + y * j.imag
                imag[p] += x * j.imag - y * j.real
        for p in range(particles):
            out[p] += real[p] ** 2 + imag[p] ** 2
    for p in range(particles):
        out[p] = 1 / out[p]
