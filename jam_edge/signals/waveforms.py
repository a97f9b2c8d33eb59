"""Seeded test waveforms, in Hz and seconds, that loop without a seam."""

from collections.abc import Callable
from numbers import Integral
from typing import Any

import numpy as np
from numpy.random import Generator

from ..errors import JamEdgeError
from ..samples import ComplexArray, check_rate
from . import formulas

MIN_LENGTH, MAX_LENGTH = 256, 2**24

_FORMULAS: dict[str, Callable[..., ComplexArray]] = {
    "cw": formulas.cw,
    "am": formulas.am,
    "noise_am": formulas.noise_am,
    "band_noise": formulas.band_noise,
    "multitone": formulas.multitone,
    "chirp": formulas.chirp,
    "pulsed_noise": formulas.pulsed_noise,
}
FAMILIES = tuple(_FORMULAS)


def waveform(
    name: str,
    sample_rate: float,
    seed: int = 0,
    samples: int = 65536,
    jnr_db: float | None = None,
    **parameters: Any,
) -> ComplexArray:
    """Return one loop of a family's waveform, as complex64 of unit mean power.

    Parameters that are not given are drawn from ``seed``. Frequencies and repetition rates are rounded
    to multiples of ``sample_rate / samples``. ``jnr_db`` adds white noise.
    """
    rate = check_rate(sample_rate)
    if name not in FAMILIES:
        raise JamEdgeError(f"There is no waveform {name!r}: choose from {', '.join(FAMILIES)}.")
    if not isinstance(samples, Integral) or not MIN_LENGTH <= samples <= MAX_LENGTH:
        raise JamEdgeError(f"A waveform has {MIN_LENGTH} to {MAX_LENGTH:,} samples, not {samples}.")
    if not isinstance(seed, Integral) or seed < 0:
        raise JamEdgeError(f"The seed must be a whole number from 0 up, not {seed!r}.")
    rng = np.random.default_rng(seed)
    settings = _draw(name, samples, rng)
    for key, value in parameters.items():
        if key not in settings:
            raise JamEdgeError(f"{name} has no parameter {key!r}: it takes {', '.join(settings)}.")
        settings[key] = _normalize(key, value, rate, samples)
    _fit_band(settings, rate, movable="frequency" not in parameters)
    signal = formulas.unit_power(_FORMULAS[name](samples, rng, **_snap(settings, samples)))
    if jnr_db is None:
        return signal
    gain = np.float32(10 ** (_within("jnr_db", jnr_db, -100, 100, " dB") / 20))
    return formulas.unit_power(gain * signal + formulas.white_noise(samples, rng))


def _draw(name: str, n: int, rng: Generator) -> dict[str, Any]:
    """Typical parameters, in cycles per sample and samples."""
    centre = rng.choice([-1, 1]) * rng.uniform(0.08, 0.22)
    if name == "multitone":
        slots = rng.choice(np.arange(-6, 7), rng.integers(2, 7), replace=False)
        return {"frequencies": centre + 0.01 * (slots + rng.uniform(-0.2, 0.2, len(slots)))}
    others: dict[str, dict[str, Any]] = {
        "cw": {},
        "am": {"modulation_frequency": rng.uniform(0.01, 0.06), "depth": rng.uniform(0.4, 0.9)},
        "noise_am": {"bandwidth": rng.uniform(0.02, 0.06), "depth": rng.uniform(0.3, 0.5)},
        "band_noise": {"bandwidth": rng.uniform(0.02, 0.12)},
        "chirp": {
            "bandwidth": rng.uniform(0.03, 0.25),
            "period": min(rng.uniform(1000, 8000), n / 2),
            "shape": "sawtooth",
        },
        "pulsed_noise": {
            "bandwidth": rng.uniform(0.02, 0.12),
            "period": min(rng.uniform(4000, 12000), n / 2),
            "duty_cycle": rng.uniform(0.15, 0.35),
        },
    }
    return {"frequency": centre} | others[name]


def _within(key: str, value: Any, low: float, high: float, unit: str = "") -> float:
    try:
        if low <= float(value) <= high:
            return float(value)
    except (TypeError, ValueError):
        pass
    raise JamEdgeError(f"{key} must be from {low:g} to {high:g}{unit}, not {value!r}.")


def _normalize(key: str, value: Any, rate: float, n: int) -> Any:
    """Check a parameter, and convert it to cycles per sample or to samples."""
    if key == "shape":
        if value not in formulas.SWEEP_SHAPES:
            raise JamEdgeError(f"shape must be one of {', '.join(formulas.SWEEP_SHAPES)}, not {value!r}.")
        return value
    if key == "frequencies":
        tones = [_normalize("frequency", tone, rate, n) for tone in np.ravel(value).tolist()]
        if not 2 <= len({round(tone * n) for tone in tones}) == len(tones) <= 64:
            raise JamEdgeError(f"frequencies must be 2 to 64 tones, at least {rate / n:g} Hz apart.")
        return np.array(tones)
    if key == "period":
        return _within(key, value, 4 / rate, n / rate, " s") * rate
    if key in ("depth", "duty_cycle"):
        return _within(key, value, 0.001, 1)
    if key == "frequency":
        return _within(key, value, -rate / 2, rate / 2, " Hz, as an offset from the band's centre") / rate
    return _within(key, value, rate / n, rate, " Hz") / rate


def _fit_band(settings: dict[str, Any], rate: float, movable: bool) -> None:
    """Keep the waveform from aliasing, by moving a drawn carrier or refusing a given one."""
    if "frequency" not in settings:
        return
    reach = settings.get("bandwidth", 0) / 2 + settings.get("modulation_frequency", 0)
    if movable:
        room = max(0.5 - reach, 0)
        settings["frequency"] = min(max(settings["frequency"], -room), room)
    edge = abs(settings["frequency"]) + reach
    if edge > 0.5 + 1e-9:
        raise JamEdgeError(
            f"The waveform reaches ±{edge * rate:g} Hz, but the band ends at ±{rate / 2:g} Hz."
        )


def _snap(settings: dict[str, Any], n: int) -> dict[str, Any]:
    """Round whatever repeats to whole cycles in ``n`` samples."""
    snapped = {key: np.rint(value * n) / n for key, value in settings.items() if "frequenc" in key}
    if "period" in settings:
        snapped["period"] = n / round(n / settings["period"])
        if "duty_cycle" in settings:
            snapped["duty_cycle"] = max(settings["duty_cycle"], 1 / snapped["period"])
    return settings | snapped
