"""Where the antennas are, and the phases at which a wave reaches them.

Positions are east, north and up, in metres. Azimuth runs clockwise from north and elevation up from the
horizon, in degrees.
"""

import math
from dataclasses import dataclass, field
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike

from ..errors import JamEdgeError
from ..samples import ComplexArray, FloatArray

SPEED_OF_LIGHT = 299_792_458.0
MAX_ELEMENTS = 64

L1_FREQUENCY = 1575.42e6
_GAIN_FLOOR = 1e-15


def unit_vector(azimuth: ArrayLike, elevation: ArrayLike) -> FloatArray:
    """Return east, north and up toward a direction, on a new last axis."""
    around, above = np.broadcast_arrays(np.radians(azimuth), np.radians(elevation))
    level = np.cos(above)
    return np.stack([level * np.sin(around), level * np.cos(around), np.sin(above)], axis=-1)


@dataclass(frozen=True, eq=False, init=False)
class Array:
    """Antennas at ``positions``, shaped ``(elements, 3)``, that receive at ``frequency`` Hz."""

    positions: FloatArray
    frequency: float
    phase_slopes: FloatArray = field(repr=False)  # the positions in radians: 2π p / λ

    def __init__(self, positions_m: ArrayLike, frequency: float) -> None:
        """Take a row of east and north, or of east, north and up, for each channel."""
        positions, frequency = _checked_positions(positions_m), _positive(frequency, "frequency in Hz")
        slopes = positions * (2 * math.pi * frequency / SPEED_OF_LIGHT)
        positions.flags.writeable = slopes.flags.writeable = False
        vars(self).update(positions=positions, frequency=frequency, phase_slopes=slopes)

    @classmethod
    def circular(cls, count: int, spacing: float = 0.5, frequency: float = L1_FREQUENCY) -> "Array":
        """A level ring, clockwise from north, with ``spacing`` wavelengths between neighbours."""
        radius = _step(count, spacing, frequency) / (2 * math.sin(math.pi / count))
        return cls(radius * unit_vector(np.arange(count) * 360 / count, 0), frequency)

    @classmethod
    def linear(cls, count: int, spacing: float = 0.5, frequency: float = L1_FREQUENCY) -> "Array":
        """A level line from west to east, centred on the origin, in steps of ``spacing`` wavelengths."""
        step = _step(count, spacing, frequency)
        return cls(np.outer(np.arange(count) - (count - 1) / 2, [step, 0, 0]), frequency)

    @property
    def wavelength(self) -> float:
        """In metres."""
        return SPEED_OF_LIGHT / self.frequency

    def __len__(self) -> int:
        return len(self.positions)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Array):
            return NotImplemented
        return self.frequency == other.frequency and np.array_equal(self.positions, other.positions)

    def __hash__(self) -> int:
        return hash((self.frequency, *self.positions.ravel().tolist()))

    def steering(self, azimuth: ArrayLike, elevation: ArrayLike) -> ComplexArray:
        """Return ``exp(+2jπ f p·u / c)``, with ``u`` toward the source and the elements on the last axis."""
        return np.asarray(np.exp(1j * (unit_vector(azimuth, elevation) @ self.phase_slopes.T)))

    def gain_db(self, weights: ArrayLike, azimuth: ArrayLike, elevation: ArrayLike) -> FloatArray:
        """Return ``|wᴴa|²`` in dB. Weights with taps are taken at the centre frequency."""
        w = np.asarray(weights)
        if w.dtype.kind not in "iufc" or w.ndim not in (1, 2) or len(w) != len(self):
            raise JamEdgeError(
                f"Weights must be shaped ({len(self)},) or ({len(self)}, taps), not {w.shape}."
            )
        response = self.steering(azimuth, elevation) @ w.reshape(len(w), -1).sum(axis=1).conj()
        return np.asarray(20 * np.log10(np.maximum(np.abs(response), _GAIN_FLOOR)))


def _positive(value: float, name: str) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise JamEdgeError(f"The array's {name} must be a positive number, not {value!r}.")
    return float(value)


def _check_count(count: int) -> None:
    if not isinstance(count, Integral) or not 2 <= int(count) <= MAX_ELEMENTS:
        raise JamEdgeError(f"An array has 2 to {MAX_ELEMENTS} elements, not {count!r}.")


def _step(count: int, spacing: float, frequency: float) -> float:
    """The metres between neighbours."""
    _check_count(count)
    wavelength = SPEED_OF_LIGHT / _positive(frequency, "frequency in Hz")
    return _positive(spacing, "spacing in wavelengths") * wavelength


def _checked_positions(positions_m: ArrayLike) -> FloatArray:
    try:
        given = np.asarray(positions_m)
    except ValueError as error:
        raise JamEdgeError("Every position must have the same number of coordinates.") from error
    if given.dtype.kind not in "iuf" or not np.isfinite(given).all():
        raise JamEdgeError("Positions must be finite real numbers of metres.")
    if given.ndim != 2 or given.shape[1] not in (2, 3):
        raise JamEdgeError(
            f"Positions need a row of east, north and optionally up for each element, not {given.shape}."
        )
    _check_count(len(given))
    positions = np.zeros((len(given), 3))
    positions[:, : given.shape[1]] = given
    shared = np.argwhere(np.triu((positions[:, None] == positions).all(axis=-1), 1))
    if len(shared):
        raise JamEdgeError(f"Elements {shared[0, 0]} and {shared[0, 1]} have the same position: correct one.")
    return positions
