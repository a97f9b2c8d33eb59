"""Random narrowband scenes, and the scores of weights in them.

The defaults are the nulling paper's Table 1. Powers are relative to one channel's noise.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from jam_edge.array.geometry import Array, unit_vector
from jam_edge.samples import AnyArray, ComplexArray, FloatArray

Level = float | tuple[float, float]  # one value, or a range that is drawn from evenly

_SKY = np.meshgrid(np.arange(0, 360, 3.0), np.arange(0, 91, 3.0))


@dataclass(frozen=True)
class Scenes:
    """A batch of scenes: every array's first axis counts them."""

    array: Array
    snapshots: int
    look: FloatArray  # azimuth and elevation of the wanted signal
    jammers: FloatArray  # (scenes, jammers, 2), likewise
    response: ComplexArray  # each channel's true gain, which the methods are not told
    wanted: ComplexArray  # the wanted signal's true steering vector
    signal_power: FloatArray
    sources: ComplexArray  # (scenes, channels, k): mixes k independent unit sources into jammers and noise
    covariance: ComplexArray  # as measured over the snapshots, with the wanted signal in it

    def __len__(self) -> int:
        return len(self.look)

    @property
    def interference(self) -> ComplexArray:
        """The true covariance of jammers and noise."""
        return _gram(self.sources)

    @property
    def best_gain(self) -> FloatArray:
        """The best SINR over the signal's power: ``aᴴR⁻¹a``, with the true array and covariance."""
        solved = np.linalg.solve(self.interference, self.wanted[..., None])[..., 0]
        return np.asarray(np.einsum("sc,sc->s", self.wanted.conj(), solved).real)

    def samples(self, index: int, rng: np.random.Generator) -> ComplexArray:
        """Draw ``(channels, snapshots)`` fresh samples of one scene."""
        signal = self.wanted[index] * np.sqrt(self.signal_power[index])
        mixing = np.column_stack([signal, self.sources[index]])
        return np.asarray(mixing @ complex_noise(rng, mixing.shape[1], self.snapshots))


def draw_scenes(
    rng: np.random.Generator,
    count: int,
    jammers: int,
    array: Array | None = None,
    *,
    mismatch: float = 0.0,
    coherent: bool = False,
    inr_db: Level = 40.0,
    snr_db: Level = -20.0,
    snapshots: int = 1024,
    separation: float = 10.0,
    azimuths: tuple[float, float] = (0.0, 180.0),
    noise_spread_db: float = 0.0,
) -> Scenes:
    """Draw scenes whose jammers lie at least ``separation`` degrees from the wanted signal.

    A ``mismatch`` of 1 is 0.5 dB and 5° rms on each channel. ``coherent`` jammers send the same waveform.
    """
    array = array or Array.circular(4)
    shape = (count, len(array))
    look, where = draw_directions(rng, count, jammers, separation, azimuths)
    response = 10 ** (mismatch * rng.normal(0, 0.5, shape) / 20)
    response = response * np.exp(1j * np.radians(mismatch * rng.normal(0, 5, shape)))
    wanted = response * array.steering(*look.T)
    signal_power = _power(rng, snr_db, count)
    amplitudes = np.sqrt(_power(rng, inr_db, count, 1, jammers))
    amplitudes = amplitudes * np.exp(2j * np.pi * rng.random(amplitudes.shape))
    waves = _toward(array, response, where).swapaxes(1, 2) * amplitudes
    noise = np.eye(len(array)) * 10 ** (rng.normal(0, noise_spread_db, shape)[:, None] / 20)
    sources = np.concatenate([waves.sum(axis=2, keepdims=True) if coherent else waves, noise], axis=2)
    everything = np.concatenate([(wanted * np.sqrt(signal_power[:, None]))[..., None], sources], axis=2)
    measured = sample_covariance(rng, _gram(everything), snapshots)
    return Scenes(array, snapshots, look, where, response, wanted, signal_power, sources, measured)


def draw_directions(
    rng: np.random.Generator, count: int, jammers: int, separation: float, azimuths: tuple[float, float]
) -> tuple[FloatArray, FloatArray]:
    """Return look and jammer directions, even in azimuth and in elevation."""
    low, high = (azimuths[0], 0), (azimuths[1], 90)
    look, where = rng.uniform(low, high, (count, 2)), rng.uniform(low, high, (count, jammers, 2))
    while True:
        cosines = np.einsum("sk,sjk->sj", unit_vector(*look.T), unit_vector(where[..., 0], where[..., 1]))
        near = cosines > np.cos(np.radians(separation))
        if not near.any():
            return look, where
        where[near] = rng.uniform(low, high, (near.sum(), 2))


def complex_noise(rng: np.random.Generator, *shape: int) -> ComplexArray:
    """Circular Gaussian noise of unit power."""
    return np.asarray(rng.normal(0, np.sqrt(0.5), (*shape, 2)).view(np.complex128)[..., 0])


def sample_covariance(rng: np.random.Generator, true: ComplexArray, snapshots: int) -> ComplexArray:
    """Draw what Gaussian snapshots would measure, without drawing them (Bartlett's decomposition)."""
    size = true.shape[-1]
    factor = np.tril(complex_noise(rng, *true.shape), -1)
    factor += np.eye(size) * np.sqrt(rng.gamma(snapshots - np.arange(size), size=true.shape[:-1]))[..., None]
    return np.asarray(_gram(np.linalg.cholesky(true) @ factor) / snapshots)


def sinr_loss_db(scenes: Scenes, weights: ArrayLike) -> FloatArray:
    """How far each row of weights falls below the best SINR, which knows the true array and covariance."""
    w = np.asarray(weights)
    passed = np.abs(np.einsum("sc,sc->s", w.conj(), scenes.wanted)) ** 2
    leaked = (np.abs(np.einsum("sc,sck->sk", w.conj(), scenes.sources)) ** 2).sum(axis=1)
    return np.asarray(10 * np.log10(scenes.best_gain * leaked / passed))


def depth_db(scenes: Scenes, weights: ArrayLike) -> FloatArray:
    """The true pattern's peak over the sky, divided by its gain in the worst true jammer direction."""
    w = np.asarray(weights).conj()
    sky = scenes.array.steering(*_SKY).reshape(-1, len(scenes.array))
    peak = np.array([np.abs(sky @ row).max() for row in w * scenes.response])
    toward = np.einsum("sc,sjc->sj", w, _toward(scenes.array, scenes.response, scenes.jammers))
    return np.asarray(20 * np.log10(peak / np.abs(toward).max(axis=1)))


def _toward(array: Array, response: ComplexArray, where: FloatArray) -> ComplexArray:
    return np.asarray(response[:, None] * array.steering(where[..., 0], where[..., 1]))


def _gram(mixing: AnyArray) -> ComplexArray:
    return np.asarray(mixing @ mixing.conj().swapaxes(-1, -2))


def _power(rng: np.random.Generator, level_db: Level, *shape: int) -> FloatArray:
    low, high = level_db if isinstance(level_db, tuple) else (level_db, level_db)
    return np.asarray(10 ** (rng.uniform(low, high, shape) / 10))
