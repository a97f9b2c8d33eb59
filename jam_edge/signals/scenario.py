"""What a simulated radio's antennas see: an array, its mismatch, jammers and satellites."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from inspect import signature
from typing import Any

from ..array.geometry import Array
from ..array.stored import array_from
from ..errors import JamEdgeError
from ..files import PathLike
from ..samples import ComplexArray
from ..settings_file import Settings, read_settings
from . import formulas
from .gps import PRNS
from .waveforms import FAMILIES, waveform

MAX_ELEMENTS, MAX_JAMMERS = 8, 16
LOOP = 65536  # samples, after which the jammers repeat
_NOT_SETTINGS = ("n", "rng", "amplitudes")  # of a formula

Bearing = tuple[float, float]  # azimuth and elevation


@dataclass(frozen=True)
class Mismatch:
    """How the channels differ, as RMS values. ``seed`` fixes the channels, whatever the radio's seed."""

    gain_db: float = 0.5
    phase: float = 5.0  # degrees
    skew: float = 0.0  # seconds
    ripple_db: float = 0.0  # across the band
    seed: int = 0


@dataclass(frozen=True)
class Jammer:
    """An interferer that exists only in software. ``parameters`` are those of ``waveform``."""

    waveform: str
    direction: Bearing
    jnr_db: float
    seed: int = 0
    parameters: Mapping[str, Any] = field(default_factory=dict)

    def loop(self, sample_rate: float) -> ComplexArray:
        """One loop, at unit power."""
        return waveform(self.waveform, sample_rate, self.seed, LOOP, **self.parameters)


@dataclass(frozen=True)
class SkySatellite:
    """A GPS satellite. Its code starts ``code_phase`` samples into every capture."""

    prn: int
    direction: Bearing
    cn0_dbhz: float = 50.0
    doppler: float = 0.0
    code_phase: float = 0.0


@dataclass(frozen=True)
class Scenario:
    """The DAC's waveform arrives from ``source``, or through a splitter if that is ``None``."""

    array: Array = field(default_factory=lambda: Array.circular(4))
    mismatch: Mismatch = Mismatch()
    source: Bearing | None = None
    jammers: tuple[Jammer, ...] = ()
    satellites: tuple[SkySatellite, ...] = ()

    def splitter(self) -> "Scenario":
        """The same channels, with the DAC cabled to them in place of the antennas. It serves to calibrate."""
        return replace(self, source=None, jammers=(), satellites=())


def load_scenario(path: PathLike) -> Scenario:
    """Read a scenario file. Its ``[sweep]`` table is left to the sweep."""
    with read_settings(path, "scenario") as settings:
        settings.table("sweep").rest()
        return scenario_from(settings)


def scenario_from(settings: Settings) -> Scenario:
    """Read the tables that describe the sky."""
    array = array_from(settings.table("array"))
    if len(array) > MAX_ELEMENTS:
        raise JamEdgeError(f"a simulated array has up to {MAX_ELEMENTS} elements, not {len(array)}.")
    return Scenario(
        array,
        _mismatch(settings.table("mismatch")),
        _bearing(settings.table("source")) if "source" in settings else None,
        tuple(_jammer(table, seed) for seed, table in enumerate(settings.tables("jammers", MAX_JAMMERS))),
        tuple(map(_satellite, settings.tables("satellites", len(PRNS)))),
    )


def _bearing(table: Settings) -> Bearing:
    return table.number("azimuth", low=-360, high=360), table.number("elevation", low=-90, high=90)


def _mismatch(table: Settings) -> Mismatch:
    limits = {"gain_db": 6, "phase": 180, "skew": 1e-6, "ripple_db": 6}
    values = {key: table.number(key, getattr(Mismatch, key), 0, most) for key, most in limits.items()}
    return Mismatch(**values, seed=table.integer("seed", 0))


def _jammer(table: Settings, seed: int) -> Jammer:
    name, direction = table.text("waveform", choices=FAMILIES), _bearing(table)
    jnr_db, seed = table.number("jnr_db", low=-40, high=80), table.integer("seed", seed)
    parameters = {key: parameter(table, key) for key in parameter_names(name) if key in table}
    return Jammer(name, direction, jnr_db, seed, parameters)


def parameter_names(family: str) -> list[str]:
    """The keys that a table may give a waveform."""
    return [key for key in signature(getattr(formulas, family)).parameters if key not in _NOT_SETTINGS]


def parameter(table: Settings, key: str) -> Any:
    """Read a waveform's parameter. Its range depends on the radio's rate, so ``waveform`` checks that."""
    if key == "shape":
        return table.text(key, choices=formulas.SWEEP_SHAPES)
    return table.numbers(key).tolist() if key == "frequencies" else table.number(key)


def _satellite(table: Settings) -> SkySatellite:
    return SkySatellite(
        table.integer("prn", low=PRNS[0], high=PRNS[-1]),
        _bearing(table),
        table.number("cn0_dbhz", SkySatellite.cn0_dbhz, 0, 90),
        table.number("doppler", 0, -1e6, 1e6),
        table.number("code_phase", 0, 0, 1e9),
    )
