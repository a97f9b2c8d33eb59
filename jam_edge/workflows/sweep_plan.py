"""What a sweep plays: the ``[sweep]`` table of a scenario file."""

import json
import math
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from hashlib import sha256
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from ..errors import JamEdgeError
from ..files import PathLike
from ..recognition.blocks import MIN_SAMPLES
from ..recognition.captures import class_name
from ..recognition.verdict import LABELS
from ..samples import ComplexArray
from ..settings_file import Settings, read_settings
from ..signals.scenario import Scenario, parameter, parameter_names, scenario_from
from ..signals.waveforms import FAMILIES, waveform

MAX_WAVEFORMS, MAX_JNRS, MAX_CAPTURES = 32, 64, 1000
MAX_TOTAL = 100_000  # captures in all
_JNRS_DB = tuple(range(-20, 21, 5))


class Span(NamedTuple):
    """A parameter that each capture draws afresh, uniformly."""

    low: float
    high: float


_TONES = Span(2, 6)


@dataclass(frozen=True)
class Source:
    """A class of the data set. Parameters that are left out are drawn as ``waveform`` draws them."""

    label: str
    waveform: str
    parameters: Mapping[str, Any] = field(default_factory=dict)
    tones: Span = _TONES  # how many, where ``frequencies`` is a span

    def draw(self, sample_rate: float, samples: int, rng: Generator) -> ComplexArray:
        """One loop, with random parameters."""
        return self._loop(sample_rate, samples, rng, lambda span: rng.uniform(*span))

    def check(self, sample_rate: float, samples: int) -> None:
        """Refuse spans whose ends cannot be played, so that no draw fails later."""
        for pick in (min, max, lambda span: max(span, key=abs)):
            self._loop(sample_rate, samples, np.random.default_rng(0), pick)

    def _loop(self, rate: float, samples: int, rng: Generator, pick: Callable[[Span], float]) -> ComplexArray:
        values = dict(self.parameters)
        for key, span in self.parameters.items():
            if isinstance(span, Span):
                values[key] = self._comb(span, rate, samples, rng) if key == "frequencies" else pick(span)
        return waveform(self.waveform, rate, int(rng.integers(2**32)), samples, **values)

    def _comb(self, span: Span, rate: float, samples: int, rng: Generator) -> list[float]:
        """Distinct tones, on the frequencies that repeat in a loop."""
        step = rate / samples
        first, last = math.ceil(span.low / step), math.floor(span.high / step)
        if max(map(abs, span)) > rate / 2 or last - first + 1 < self.tones.high:
            raise JamEdgeError(
                f"frequencies must lie within ±{rate / 2:g} Hz, and hold {self.tones.high:g} tones "
                f"that are {step:g} Hz apart."
            )
        count = rng.integers(int(self.tones.low), int(self.tones.high) + 1)
        return list(step * (first + rng.choice(last - first + 1, count, replace=False)))


@dataclass(frozen=True)
class Point:
    """One class at one JNR, or the receiver alone if there is no ``source``."""

    index: int
    source: Source | None = None
    jnr_db: float | None = None

    @property
    def label(self) -> str:
        """The class of its captures."""
        return self.source.label if self.source else "clean"

    @property
    def name(self) -> str:
        """What its files are called. The label is the user's text, so it is no part of a path."""
        what = f"{self.source.waveform}_{self.jnr_db:+g}dB" if self.source else "clean"
        return f"{self.index:04}_{what}"


@dataclass(frozen=True)
class Plan:
    """``captures`` of each source at each JNR. The radio chooses what is ``None``."""

    sources: tuple[Source, ...]
    jnrs_db: tuple[float, ...]
    captures: int
    samples: int | None = None
    port: str | None = None
    scenario: Scenario = field(default_factory=Scenario)

    @property
    def points(self) -> list[Point]:
        """In the order of measurement. The DAC is off for the first."""
        pairs = [(source, jnr_db) for source in self.sources for jnr_db in self.jnrs_db]
        return [Point(0), *(Point(index, *pair) for index, pair in enumerate(pairs, 1))]

    @property
    def fingerprint(self) -> str:
        """The same for files that differ only in comments, layout and spelling."""
        array = self.scenario.array
        values = asdict(self)
        # To a micrometre, as computed positions differ in their last bit between machines.
        values["scenario"]["array"] = np.rint(array.positions * 1e6).astype(int).tolist(), array.frequency
        canonical = json.loads(json.dumps(values), parse_int=float)
        return sha256(json.dumps(canonical, sort_keys=True).encode()).hexdigest()


def load_plan(path: PathLike) -> Plan:
    """Read a scenario file that has a ``[sweep]`` table. It needs no other."""
    with read_settings(path, "scenario") as settings:
        if "sweep" not in settings:
            raise JamEdgeError("there is no [sweep] table: add one, which may be empty.")
        scenario, table = scenario_from(settings), settings.table("sweep")
        if scenario.jammers:
            raise JamEdgeError("[[jammers]] are always on, so a sweep's labels would be wrong: remove them.")
        listed = table.tables("waveforms", MAX_WAVEFORMS, short_for="waveform")
        sources = [*map(_source, listed)] if "waveforms" in table else [Source(f, f) for f in FAMILIES]
        if not 0 < len(sources) == len({source.label for source in sources}):
            raise JamEdgeError("sweep.waveforms needs at least one entry, and another label for each.")
        jnrs_db = sorted({jnr + 0.0 for jnr in table.numbers("jnr_db", _JNRS_DB).tolist()})
        if not 0 < len(jnrs_db) <= MAX_JNRS or max(map(abs, jnrs_db)) > 100:
            raise JamEdgeError(f"sweep.jnr_db must list 1 to {MAX_JNRS} values, from -100 to 100 dB.")
        captures = table.integer("captures", 5, 1, MAX_CAPTURES)
        if (total := captures * len(sources) * len(jnrs_db)) > MAX_TOTAL:
            raise JamEdgeError(f"the sweep has {total:,} captures, but the limit is {MAX_TOTAL:,}: split it.")
        return Plan(
            tuple(sources),
            tuple(jnrs_db),
            captures,
            table.integer("samples", low=MIN_SAMPLES) if "samples" in table else None,
            table.text("port") if "port" in table else None,
            scenario,
        )


def _source(table: Settings) -> Source:
    family = table.text("waveform", choices=FAMILIES)
    label = class_name(table.text("label", family))
    if label in LABELS and label != family:
        raise JamEdgeError(f"{label} is a built-in class, so it cannot be the label of {family}.")
    parameters = {
        key: _span(table, key) if table.is_table(key) and key != "shape" else parameter(table, key)
        for key in parameter_names(family)
        if key in table
    }
    tones = _TONES
    if isinstance(parameters.get("frequencies"), Span) and "tones" in table:
        if table.is_table("tones"):
            low = (ends := table.table("tones")).integer("from", low=2, high=64)
            tones = Span(low, ends.integer("to", low=low, high=64))
        else:
            tones = Span(*[table.integer("tones", low=2, high=64)] * 2)
    return Source(label, family, parameters, tones)


def _span(table: Settings, key: str) -> Span:
    ends = table.table(key)
    return Span(low := ends.number("from"), ends.number("to", low=low))
