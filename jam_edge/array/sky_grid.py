"""A coarse grid over the directions that an array can tell apart.

A point is the part of a unit vector that lies along the array's own axes: one number in -1 to 1 for a line,
a point of the unit disc for a plane, and a point of the unit sphere otherwise.
"""

import itertools
import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..errors import JamEdgeError
from ..samples import AnyArray, FloatArray
from .geometry import Array

MAX_DIRECTIONS = 32

_FLAT = 1e-3  # RMS radians of extent, below which an axis does not count
_STEP = 0.3  # RMS radians of phase between neighbours
_WIDEST_STEP = 0.25
_MOST_VALUES = 2**23


class Grid(NamedTuple):
    """What the compiled search needs."""

    slopes: FloatArray  # (elements, axes): radians of phase for each coordinate of a point
    points: FloatArray  # (points, axes)
    neighbours: AnyArray  # (points, neighbours): indices
    steering: FloatArray  # (2, elements, points): real and imaginary parts
    step: float


class Sky(NamedTuple):
    """A grid, and how its points lie in the world."""

    grid: Grid
    dimensions: int
    resolvable: int  # the most waves that the elements determine
    level: bool  # whether it is a plane that faces the zenith
    frame: list[list[float]]  # the array's axes, then those across it, as east, north and up

    def bearing(self, point: Sequence[float], side: int = 1) -> tuple[float, float]:
        """Return azimuth and elevation. A ``side`` of -1 gives the mirror image across a line or a plane."""
        across = side * math.sqrt(max(1 - math.hypot(*point) ** 2, 0))
        a, b, c = (*point, across, 0.0)[:3]
        x, y, z = self.frame
        east, north = a * x[0] + b * y[0] + c * z[0], a * x[1] + b * y[1] + c * z[1]
        elevation = math.atan2(a * x[2] + b * y[2] + c * z[2], math.hypot(east, north))
        return math.degrees(math.atan2(east, north)) % 360 % 360, math.degrees(elevation)


@lru_cache(maxsize=8)
def sky_of(array: Array) -> Sky:
    """Return the array's grid, which is built once."""
    slopes = array.phase_slopes - array.phase_slopes.mean(axis=0)
    _, extents, axes = np.linalg.svd(slopes / math.sqrt(len(array)))
    dimensions = max(int((extents > _FLAT).sum()), 1)
    reach = math.ceil(1 / min(_STEP / extents[0], _WIDEST_STEP)) + 1
    if (2 * reach + 1) ** dimensions * (len(array) if dimensions < 3 else 1) > _MOST_VALUES:
        size = np.ptp(array.positions, axis=0).max() / array.wavelength
        raise JamEdgeError(
            f"The array is {size:,.0f} wavelengths wide, which is too wide to search:"
            " check that its positions are in metres and its frequency in Hz."
        )
    points, neighbours = _lattice(reach, dimensions)
    slopes = np.ascontiguousarray(slopes @ axes[:dimensions].T)
    phases = (slopes @ points.T).astype(np.float32)
    grid = Grid(slopes, points, neighbours, np.stack([np.cos(phases), np.sin(phases)]), 1 / (reach - 1))
    resolvable = min(len(array) - min(dimensions, 2), MAX_DIRECTIONS)  # an elevation takes one more element
    frame = _frame(axes, dimensions).tolist()
    return Sky(grid, dimensions, resolvable, dimensions == 2 and frame[2][2] > 1 - 1e-9, frame)


def _lattice(reach: int, dimensions: int) -> tuple[FloatArray, AnyArray]:
    """The points of a square lattice in the disc or near the sphere, and each one's neighbours."""
    line = np.arange(-reach - 1, reach + 2, dtype=np.float32)
    radius = np.sqrt(sum(axis**2 for axis in np.ix_(*[line] * dimensions))) - (reach - 1)
    kept = np.argwhere((np.abs(radius) if dimensions == 3 else radius) < 0.75)
    numbers = np.full(radius.shape, -1, np.int32)
    numbers[tuple(kept.T)] = own = np.arange(len(kept), dtype=np.int32)
    offsets = [offset for offset in itertools.product((-1, 0, 1), repeat=dimensions) if any(offset)]
    neighbours = np.stack([numbers[tuple((kept + offset).T)] for offset in offsets], axis=1)
    points = np.ascontiguousarray(kept - reach - 1) / (reach - 1)
    size = np.linalg.norm(points, axis=1, keepdims=True)
    points /= size if dimensions == 3 else np.maximum(size, 1)
    return points, np.where(neighbours < 0, own[:, None], neighbours)


def _frame(axes: FloatArray, dimensions: int) -> FloatArray:
    """Turn the first axis across a line or a plane to its front: level for a line, then up, north or east."""
    frame = axes.copy()
    if dimensions == 1:
        level = np.array([-axes[0, 1], axes[0, 0], 0])
        size = np.linalg.norm(level)
        frame[1] = level / size if size > 1e-6 else (0, 1, 0)
    if dimensions < 3:
        frame[dimensions] *= next(np.sign(part) for part in frame[dimensions, ::-1] if abs(part) > 1e-6)
    return frame
