"""A site with no interference: its spurs, its narrow humps, and the power of its noise."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..dsp.fft import plan
from ..errors import JamEdgeError
from ..samples import AnyArray, FloatArray, interleaved, to_float
from .analysis import BINS, Analysis, analyze
from .blocks import Block, Crest, extremes
from .lines import MAX_LINES, find_lines, noise_floor
from .measurements import near_dc
from .spurs import HEADROOM, subtract_spur
from .verdict import Verdict

SPUR_DB = -20.0  # with the site's own spurs gone, a weaker line can be reported

_WEAKEST_DB = -28.0  # a spur under this is left alone
_ENOUGH_AVERAGES = 12  # fewer would miss spurs near SPUR_DB
_LEAST_RISE = 0.17  # 0.7 dB, which a receiver's gain does not drift by
_SKIRT = 0.01  # of a spur's power, at most, in the bin beside it
_RINGING = 64  # samples at each end in which a spur rings once real samples are made complex
_OFF_DC = slice(4, -3)


@dataclass(frozen=True, eq=False)
class Baseline:
    """Powers are absolute, where full scale is 1, so they hold for one setting of the gain."""

    sample_rate: float
    real: bool
    spurs: tuple[tuple[float, float], ...]  # cycles per sample, and power
    power: FloatArray  # the Welch spectrum without the spurs
    averages: float
    wander: float  # how far the quiet blocks' power rose above its mean, as a share

    @classmethod
    def learn(cls, blocks: Sequence[Block], sample_rate: float) -> "Baseline":
        """Measure quiet blocks. A spur that hides behind another is found once that one is gone."""
        baseline = cls(sample_rate, blocks[0].real, (), np.ones(BINS), 1, 0)
        for remaining in (2, 1, 0):
            analyses = [analyze(baseline._without_spurs(block)) for block in blocks]
            spectra = np.array([a.power.astype(float) * a.scale for a in analyses])
            totals = spectra[:, _OFF_DC].sum(axis=1)
            if not totals.min() > 0:
                raise JamEdgeError("The quiet capture holds no noise: record it with the receiver running.")
            usual = totals <= 1.3 * np.median(totals)  # a passing disturbance is no part of the site
            averages = sum(a.averages for a, kept in zip(analyses, usual, strict=True) if kept)
            power = spectra[usual].mean(axis=0)
            found = _spurs(power, averages, baseline.real) if remaining else ()
            wander = float(totals[usual].max() / totals[usual].mean() - 1)
            spurs = (baseline.spurs + found)[: 2 * MAX_LINES]
            baseline = replace(baseline, spurs=spurs, power=power, averages=averages, wander=wander)
            if not found:
                break
        return baseline

    def check_rate(self, sample_rate: float) -> None:
        """Refuse samples at another rate, where the spurs and the noise are not these."""
        if not math.isclose(sample_rate, self.sample_rate, rel_tol=1e-6):
            raise JamEdgeError(
                f"The baseline was taken at {self.sample_rate:,.0f} S/s and these samples at "
                f"{sample_rate:,.0f} S/s: take a quiet capture at the same rate."
            )

    def analyze(self, block: Block) -> Analysis:
        """Analyze a block as if the site had no spurs or humps."""
        if block.real != self.real:
            analysis = analyze(block)
            if not analysis.scale:
                return analysis
            raise JamEdgeError("The baseline and the samples must be both real or both complex.")
        block = self._without_spurs(block)
        analysis = analyze(block)
        if not (self._humps.any() and analysis.scale):
            return analysis
        now = analysis.power.astype(float) * analysis.scale
        level = self._around * max(float(np.median(now / self._around)), 1)
        # Where there is far more than the hump, a jammer is on it and keeps its level.
        jammed = now > (HEADROOM + 16 / analysis.averages) * np.maximum(self.power, level) + self._skirts
        levelled = self._humps & ~_windows(jammed, 2).any(axis=1)
        gains = np.where(levelled, np.minimum(level / _windows(now, 1).mean(axis=1), 1), 1)
        return analyze(block._replace(samples=_filtered(block.samples, np.sqrt(gains))))

    def shows_line(self, a: Analysis) -> bool:
        """Whether a line reaches ``SPUR_DB``, and stands too high to be noise even in a short block."""
        least = 10 ** ((SPUR_DB - 0.5) / 10) * a.floor.sum()
        height = 1 + 6.5 / math.sqrt(a.averages) + 18 / a.averages
        for frequency, power, _ in a.lines.tolist() if self.averages >= _ENOUGH_AVERAGES else ():
            k = round(frequency * BINS) % BINS
            if power >= least and not near_dc(frequency) and a.power[k] > height * a.floor[k]:
                return True
        return False

    def risen(self, a: Analysis, verdict: Verdict) -> Verdict:
        """Return ``band_noise`` where a rise of the floor is the main thing, and else ``verdict``."""
        quiet = np.where(self._humps, self._around, self.power)[_OFF_DC]
        now = a.power[_OFF_DC] * a.scale
        # Neighbouring bins are correlated, and a shaped floor has fewer that count.
        bins = quiet.sum() ** 2 / (quiet**2).sum() / 2
        error = math.sqrt((1 / a.averages + 1 / self.averages) / bins)
        least = max(_LEAST_RISE, 5.5 * error, 2 * self.wander)
        rise = float(now.sum() / quiet.sum()) - 1
        if rise < least:
            return verdict
        risen = a.floor[_OFF_DC] * a.scale > (1 + least / 2) * quiet
        jnr_db = 10 * math.log10(rise)
        if verdict.label != "clean":
            faint_line = verdict.label == "cw" and (verdict.jnr_db or 0) < min(jnr_db, 0) - 6
            if risen.mean() < 0.7 or not (faint_line or verdict.label == "band_noise"):
                return verdict
            if verdict.label == "band_noise" and (verdict.bandwidth or 0) < self._band / 2:
                return replace(verdict, jnr_db=jnr_db)
        return Verdict(
            "band_noise",
            1 - 0.2 * (least / rise) ** 2,
            jnr_db,
            frequency=self._band / 2 if self.real else 0.0,
            bandwidth=self._band,
            spurs=verdict.tones + verdict.spurs,
            clipping=verdict.clipping,
        )

    def as_dict(self) -> dict[str, Any]:
        """The fields, ready for JSON."""
        fields = {name: getattr(self, name) for name in self.__dataclass_fields__}
        return fields | {"power": self.power.tolist()}

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> "Baseline":
        """The reverse of ``as_dict``."""
        spurs = tuple((float(frequency), float(power)) for frequency, power in fields["spurs"])
        power = np.array(fields["power"], float).reshape(BINS)
        rate, averages, wander = (float(fields[key]) for key in ("sample_rate", "averages", "wander"))
        if not all(0 < value < math.inf for value in (rate, averages, *power, *(p for _, p in spurs))):
            raise ValueError("a power or a rate is not positive")
        return cls(rate, bool(fields["real"]), spurs, power, averages, wander)

    @property
    def _band(self) -> float:
        return self.sample_rate / 2 if self.real else self.sample_rate

    @cached_property
    def _around(self) -> FloatArray:
        """The floor under the humps."""
        return np.asarray(np.median(_windows(self.power, BINS // 12), axis=1))

    @cached_property
    def _skirts(self) -> FloatArray:
        """The most that the spurs' wandering phase leaves behind in one block."""
        frequencies, powers = np.reshape(self.spurs, (-1, 2)).T
        distances = ((np.arange(BINS)[:, None] / BINS - frequencies + 0.5) % 1 - 0.5) * BINS
        near = np.abs(distances) < 5
        left = (self.power - (1 + 1 / math.sqrt(self.averages)) * self._around) @ near
        return np.asarray((np.clip(12 * left, 0, _SKIRT * powers) / (1 + distances**2)).sum(axis=1))

    @cached_property
    def _humps(self) -> AnyArray:
        """The bins that are levelled to the floor."""
        peaks = _windows(self.power, 1).mean(axis=1) > (1.6 + 5 / math.sqrt(self.averages)) * self._around
        peaks[: _OFF_DC.start] = peaks[_OFF_DC.stop :] = False
        slopes = _windows(peaks, 32).any(axis=1) & (_windows(self.power, 2).mean(axis=1) > 1.1 * self._around)
        return np.asarray(slopes | (self._skirts > 2 * self._around))

    def _without_spurs(self, block: Block) -> Block:
        if not self.spurs:
            return block._replace(samples=to_float(block.samples), crest=_crest(block))
        edge = min(_RINGING, (len(block.samples) - BINS) // 2) if block.real else 0
        x = np.array(to_float(block.samples[edge : len(block.samples) - edge]))
        with np.errstate(all="ignore"):  # the analysis refuses samples that are not finite
            x -= x.mean()
            noise = float(self.power.sum())
            for frequency, power in self.spurs:
                subtract_spur(x, frequency, power, noise)
        return Block(x, block.real, _crest(block))


def _crest(block: Block) -> Crest:
    return block.crest or extremes(interleaved(block.samples)[0])[1]


def _windows(values: AnyArray, reach: int) -> AnyArray:
    """Each bin with its neighbours on both sides, as rows."""
    return sliding_window_view(np.pad(values, reach, "wrap"), 2 * reach + 1)


def _spurs(power: FloatArray, averages: float, real: bool) -> tuple[tuple[float, float], ...]:
    unit = (power / power.sum()).astype(np.float32)
    floor = noise_floor(unit, float(averages))
    least = 10 ** (_WEAKEST_DB / 10) * floor.sum()
    lines = find_lines(unit, floor, float(averages), real).tolist()
    return tuple((frequency, share * float(power.sum())) for frequency, share, _ in lines if share > least)


def _filtered(x: AnyArray, gains: FloatArray) -> AnyArray:
    """Apply a gain for each Welch bin."""
    n = len(x)
    fft = plan(1, n)
    fft.rows[0] = x
    fft.rows[0] = fft.run()[0].conj() * np.interp(np.arange(n) * (BINS / n), np.arange(BINS), gains) / n
    return np.asarray(fft.run()[0].conj())
