"""A learnt class is one or more prototypes: a family, and each trait's typical value and spread."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..samples import FloatArray
from .descriptors import TRAITS

_NAMES = list(TRAITS)
_CENTRE, _BANDWIDTH, _PERIOD = map(_NAMES.index, ("centre", "bandwidth", "period"))
_FLOORS, _SPANS = np.array(list(TRAITS.values())).T
_REACH = 4.0  # spreads, past which a trait objects to a match
_STRAYS = 0.03  # the share of readings that are simply wrong

# A match is refused once its objections add up to 1. A trait that is not listed counts 0.5.
# A sweep or a modulation is known on any carrier; a tone or a band of noise is known by its carrier.
_OBJECTIONS: dict[str, dict[str, float]] = {
    "chirp": {"sweep_rate": 1, "period": 1, "centre": 0, "direction": 0.4, "duty_cycle": 0},
    "pulsed_noise": {"period": 1, "bandwidth": 1, "symbol_rate": 0, "centre": 0.4},
    "unknown": {"centre": 0.4, "bandwidth": 0.7, "square_line": 0.7},
    "cw": {"centre": 1},
    "am": {"centre": 1, "bandwidth": 1},
    "noise_am": {"centre": 1, "bandwidth": 1},
    "multitone": {"centre": 1, "bandwidth": 1},
    "band_noise": {"centre": 1, "bandwidth": 1},
}


@dataclass(frozen=True, eq=False)
class Prototype:
    """How the class ``name`` looks in blocks that the network calls ``family``. NaN marks an unused trait."""

    name: str
    family: str
    typical: FloatArray
    spread: FloatArray
    band: float  # the width in Hz of the captures

    @classmethod
    def fit(cls, name: str, family: str, recordings: Sequence[FloatArray], band: float) -> "Prototype":
        """Summarize each recording's ``(blocks, traits)``. Recordings count alike, and strays little."""
        rows = np.concatenate(recordings)
        weights = np.concatenate([np.full(len(blocks), 1 / len(blocks)) for blocks in recordings])
        typical, scatter = np.full((2, len(_NAMES)), np.nan)
        for index, column in enumerate(rows.T):
            known = np.isfinite(column)
            if weights[known].sum() >= 0.4 * len(recordings):
                typical[index] = _quantile(column[known], weights[known], 0.5)
                scatter[index] = _quantile(np.abs(column[known] - typical[index]), weights[known], 0.75)
        floors = _FLOORS.copy()
        floors[_CENTRE] = floors[_CENTRE] * band + 0.05 * np.nan_to_num(np.exp(typical[_BANDWIDTH]))
        # Few recordings understate the spread of those to come.
        return cls(name, family, typical, np.hypot(floors, scatter * (0.87 + 2 / len(recordings))), band)

    def evidence(self, traits: FloatArray) -> float | None:
        """The log-odds of this class against any jammer of the family, or ``None`` if it is no match."""
        distance = np.abs(traits - self.typical) / self.spread
        known = np.isfinite(distance)
        objections = _OBJECTIONS.get(self.family, {})
        multiple = np.exp(abs(traits[_PERIOD] - self.typical[_PERIOD]))
        if 1.9 < multiple < 4.2 and abs(multiple / round(multiple) - 1) < 0.04:
            objections = objections | {"period": 0.5}  # it may have been read from a harmonic
        if sum(objections.get(_NAMES[k], 0.5) for k in np.flatnonzero(distance > _REACH)) >= 1:
            return None
        spans = _SPANS.copy()
        spans[_CENTRE] = self.band
        odds = 0.375 * (1 + distance**2 / 4) ** -2.5 * spans / self.spread  # Student's t against uniform
        return float(np.log(_STRAYS + odds[known]).sum()) if known.any() else None

    def as_dict(self) -> dict[str, Any]:
        """The fields, ready for JSON."""
        pairs = zip(_NAMES, self.typical.tolist(), self.spread.tolist(), strict=True)
        traits = {name: [typical, spread] for name, typical, spread in pairs if math.isfinite(typical)}
        return {"name": self.name, "family": self.family, "band": self.band, "traits": traits}

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> "Prototype":
        """The reverse of ``as_dict``."""
        typical, spread = np.full((2, len(_NAMES)), np.nan)
        for name, pair in dict(fields["traits"]).items():
            typical[_NAMES.index(name)], spread[_NAMES.index(name)] = pair
        if (spread <= 0).any() or not float(fields["band"]) > 0:
            raise ValueError("a spread is not positive")
        return cls(str(fields["name"]), str(fields["family"]), typical, spread, float(fields["band"]))


def best_match(
    prototypes: Iterable[Prototype], readings: Mapping[str, FloatArray]
) -> tuple[Prototype, float] | None:
    """The likeliest match for a block's traits by family, and its class's share of all matches' odds."""
    matches = [
        (evidence, prototype)
        for prototype in prototypes
        if prototype.family in readings
        and (evidence := prototype.evidence(readings[prototype.family])) is not None
    ]
    if not matches:
        return None
    top, best = max(matches, key=lambda match: match[0])
    odds = [(math.exp(evidence - top), prototype.name) for evidence, prototype in matches]
    return best, sum(o for o, name in odds if name == best.name) / sum(o for o, _ in odds)


def _quantile(values: FloatArray, weights: FloatArray, share: float) -> float:
    order = np.argsort(values)
    positions = np.cumsum(weights[order]) - weights[order] / 2
    return float(np.interp(share * weights.sum(), positions, values[order]))
