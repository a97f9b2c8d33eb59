"""Random receivers, drawn widely enough to include the real ones."""

import numpy as np
from numpy.random import Generator

from jam_edge.signals.receiver import Receiver


def log_uniform(rng: Generator, low: float, high: float) -> float:
    """Draw evenly on a logarithmic scale. An empty range gives ``high``."""
    return float(np.exp(rng.uniform(np.log(min(low, high)), np.log(high))))


def sometimes(rng: Generator, chance: float, value: float, otherwise: float = 0.0) -> float:
    """Return ``value`` with the given chance."""
    return value if rng.random() < chance else otherwise


def random_receiver(rng: Generator, real: bool) -> Receiver:
    """Draw everything but the gain, which depends on the signal. A real receiver has no I/Q flaws."""
    kind = rng.random()
    if kind < 0.2:
        passband, order = np.inf, 6.0
    elif kind < 0.75:
        passband, order = rng.uniform(0.74, 1.15), log_uniform(rng, 2, 40)
    elif kind < 0.92:
        passband, order = rng.uniform(0.5, 0.74), log_uniform(rng, 1, 8)
    else:
        passband, order = rng.uniform(0.28, 0.5), log_uniform(rng, 1, 5)
    offset = sometimes(rng, 0.6 if real else 0.15, rng.uniform(-0.3, 0.3) * max(1.1 - passband, 0))
    offset = offset if real or passband > 0.74 else offset / 10
    late_noise_db = rng.uniform(-45, -5)
    if kind > 0.75 and rng.random() < 0.25:  # an oversampled recording, through a steep filter
        passband, order = rng.uniform(0.38 if real else 0.5, 0.74), log_uniform(rng, 6, 30)
        offset, late_noise_db = offset * real / 2, rng.uniform(-45, -12)
    elif real and kind > 0.6:  # a narrow IF filter
        passband, order = rng.uniform(0.2, 0.6), log_uniform(rng, 1, 5)
    flat = kind < 0.08
    hump_frequency = sometimes(rng, 0.3, rng.uniform(-0.3, 0.3) * min(passband, 1))
    return Receiver(
        bits=int(rng.choice([2, 2, 3, 4, 8, 8, 8, 10, 12, 12, 14, 14, 14, 16, 16])),
        passband=passband,
        filter_order=order,
        filter_centre=offset,
        ripple_db=0 if flat else sometimes(rng, 0.7, log_uniform(rng, 0.05, 1.2)),
        ripple_delay=log_uniform(rng, 0.7, 14),
        tilt_db=0 if flat else rng.normal(0, 1.5) * sometimes(rng, 0.15, 3, 1),
        dispersion=sometimes(rng, 0.5, rng.normal(0, 1.5)),
        late_noise_db=late_noise_db,
        edge_noise_db=0 if flat else sometimes(rng, 0.12, rng.uniform(1, 36)),
        edge_noise_power=log_uniform(rng, 2, 14),
        hump_db=0 if flat else sometimes(rng, 0.5, rng.uniform(0.3, 3.5 if hump_frequency else 5)),
        hump_frequency=hump_frequency,
        hump_width=log_uniform(rng, 0.02, 0.5),
        spurs=_spurs(rng),
        dc_db=-np.inf if real else sometimes(rng, 0.8, rng.uniform(-30, 10), -np.inf),
        flicker_db=-np.inf if real else sometimes(rng, 0.35, rng.uniform(-35, -11), -np.inf),
        image_dbc=-np.inf if real else sometimes(rng, 0.7, rng.uniform(-55, -19), -np.inf),
        compression=sometimes(rng, 0.3, log_uniform(rng, 0.005, 0.25)),
        **_phase_noise(rng),
    )


def _spurs(rng: Generator) -> tuple[tuple[float, float], ...]:
    """None, a few or a comb. Each is under -16 dB, and together they are under -14.5 dB."""
    kind = rng.random()
    if kind < 0.3:
        return ()
    if kind < 0.93:
        frequencies = rng.uniform(-0.5, 0.5, rng.integers(1, 7))
        levels = rng.uniform(-36, -16.5, len(frequencies))
    else:
        frequencies = (np.arange(rng.integers(4, 14)) * rng.uniform(0.03, 0.2) + rng.random()) % 1 - 0.5
        levels = rng.uniform(-34, -22, len(frequencies))
    excess = 10 * np.log10(np.sum(10 ** (levels / 10))) + 14.5
    return tuple(zip(frequencies.tolist(), (levels - max(excess, 0)).tolist(), strict=True))


def _phase_noise(rng: Generator) -> dict[str, float]:
    """A wide, low pedestal, or a stronger wander close to the carrier."""
    if rng.random() < 0.6:
        rms, corner = sometimes(rng, 0.7, log_uniform(rng, 0.002, 0.07)), log_uniform(rng, 1e-4, 0.03)
    else:
        rms, corner = log_uniform(rng, 0.02, 0.3), log_uniform(rng, 5e-6, 1e-4)
    return {"phase_noise": rms, "phase_noise_corner": corner}
