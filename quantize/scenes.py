"""Random scenes: an interferer, or none, through a random receiver."""

from dataclasses import replace

import numpy as np
import scipy.fft
from numpy.random import Generator

from jam_edge.recognition.blocks import BLOCK, MIN_SAMPLES
from jam_edge.samples import AnyArray, ComplexArray
from jam_edge.signals import formulas
from jam_edge.signals.receiver import Receiver

from .interferers import FAMILIES, Setting
from .outliers import HELD_OUT, TAUGHT
from .receivers import log_uniform, random_receiver, sometimes

_DRAW = FAMILIES | TAUGHT | HELD_OUT
_SWITCHED = ("cw", "am", "noise_am", "multitone", "chirp", "band_noise")
_CARRY_AMPLITUDE = ("am", "noise_am", "qam", "apsk")


def training_scene(label: str, rng: Generator) -> AnyArray:
    """Draw the length, the JNR and the kind of sampling too."""
    real = rng.random() < 0.12
    shortest = MIN_SAMPLES // 2 if real else MIN_SAMPLES
    n = int(sometimes(rng, 0.42, BLOCK, log_uniform(rng, shortest / 1.2, BLOCK)))
    n = max(int(sometimes(rng, 0.5, 2 ** round(np.log2(n)), scipy.fft.next_fast_len(n))), shortest)
    weakest = {"cw": -14.5, "unknown": -4.0}.get(label, -12.0)
    weakest += 0 if label == "cw" else 6 * np.log10(BLOCK / n)
    jnr_db = sometimes(rng, 0.6, rng.uniform(weakest, 12), rng.uniform(5, 58))
    family = str(rng.choice(list(TAUGHT))) if label == "unknown" else label
    return scene(family, jnr_db, n, rng, real)


def scene(family: str, jnr_db: float, n: int, rng: Generator, real: bool = False) -> AnyArray:
    """Return ``n`` complex samples, or ``2 n`` real ones, of ``family`` or of ``"clean"``."""
    receiver = random_receiver(rng, real)
    if family not in _CARRY_AMPLITUDE and jnr_db < 6 and rng.random() < 0.02:
        receiver = replace(receiver, bits=1)
    signal = np.zeros(n, np.complex64)
    if family != "clean":
        # Some interference enters after the filter, as when it is added to a recording.
        path = Receiver(bits=receiver.bits) if receiver.passband > 0.7 and rng.random() < 0.2 else receiver
        path = replace(path, compression=receiver.compression, phase_noise=receiver.phase_noise)
        signal = interferer(family, jnr_db, n, rng, path, real)
        if jnr_db > 5 and rng.random() < 0.3:  # spurs that come with a strong signal
            levels = rng.uniform(-55, -20, rng.integers(1, 5)) + jnr_db - (8 if family != "cw" else 0)
            receiver = replace(receiver, spurs=receiver.spurs + tuple((rng.random(), db) for db in levels))
    x: AnyArray = receiver.front_end(signal, rng)
    if real:
        x = _to_real(x, rng)
    # An AGC sets the level. It overloads at times, but spares the families whose amplitude names them.
    if receiver.bits <= 4:
        backoff_db = rng.uniform(3, 8) + 1.5 * (receiver.bits - 2)
    else:
        backoff_db = rng.uniform(7, min(6 * receiver.bits - 14, 45))
        if family not in _CARRY_AMPLITUDE:
            backoff_db = sometimes(rng, 0.15, rng.uniform(-3, 7), backoff_db)
    level_db = 10 * np.log10(formulas.mean_power(x) / (1 if real else 2))
    return replace(receiver, noise_dbfs=-backoff_db - level_db).digitize(x)


def interferer(
    family: str, jnr_db: float, n: int, rng: Generator, receiver: Receiver, real: bool = False
) -> ComplexArray:
    """Return a member of ``family`` with a mean power of ``jnr_db``. Some start or stop inside the block."""
    ceiling_db = (
        max(6 * receiver.bits - 4, 4) if receiver.bits <= 4 else 30
    )  # quantization noise hides detail too
    setting = Setting(n, 1 / (10 ** (-jnr_db / 10) + 10 ** (-ceiling_db / 10)), real, receiver, rng)
    signal = _DRAW[family](setting)
    while formulas.mean_power(signal) < 1e-3 and family == "chirp":  # the sweep missed the band
        signal = _DRAW[family](setting)
    if family in _SWITCHED and jnr_db > 0 and rng.random() < 0.07:
        off = int(n * rng.uniform(0, 0.85 if family == "cw" else 0.5))
        switched = signal * (np.arange(n) >= off if rng.random() < 0.5 else np.arange(n) < n - off)
        signal = switched if formulas.mean_power(switched) > 0.1 * formulas.mean_power(signal) else signal
    return np.asarray(formulas.unit_power(signal) * np.float32(10 ** (jnr_db / 20)), np.complex64)


def _to_real(x: ComplexArray, rng: Generator) -> AnyArray:
    """Move the band to an IF of a quarter of the doubled rate, and add an offset that drifts."""
    samples = scipy.fft.irfft(np.append(scipy.fft.fftshift(scipy.fft.fft(x)), np.complex64(0)))
    samples *= np.float32(np.sqrt(formulas.mean_power(x) / formulas.mean_power(samples)))
    flaws = Receiver(dc_db=rng.uniform(-30, 8), flicker_db=sometimes(rng, 0.4, rng.uniform(-32, -9), -np.inf))
    return np.asarray(samples + flaws.offset(len(samples), rng).real)
