"""Where the interferers are, how sure that is, and what the array cannot tell."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..errors import JamEdgeError
from ..samples import ComplexArray, as_channels
from .calibration import Calibration
from .channels import Measured, measure, measured_from
from .covariance import as_values
from .geometry import Array
from .scene_fit import LARGE_MISFIT, SMALL_MISFIT, Fit, Subspace, best_fit
from .sky_grid import Sky, sky_of
from .subspace import LEAST_EIGENVALUE, channel_means, split
from .wave_fit import LIKELY

Bearing = tuple[float, float]

_VAGUE = 5.0  # degrees of uncertainty, beyond which a direction is marked
_DROWNED = 0.05  # of a wave's eigenvalue: a source that is left out and this strong pulls it aside
_BELOW = -1.0  # degrees of elevation


@dataclass(frozen=True)
class Direction:
    """One source. Angles are in degrees, and ``uncertainty`` is the expected RMS error on the sky.

    If it is ``ambiguous``, this is one candidate: ``aliases`` holds the azimuth and elevation of those that
    can be listed, and the notes say why.
    """

    azimuth: float
    elevation: float
    jnr_db: float
    uncertainty: float = 0.0
    ambiguous: bool = False
    aliases: tuple[Bearing, ...] = ()


class Directions(list[Direction]):
    """A list, strongest first. ``sources`` also counts those that could not be located."""

    def __init__(self, found: Iterable[Direction] = (), sources: int = 0, notes: Iterable[str] = ()) -> None:
        super().__init__(found)
        self.sources, self.notes = sources, tuple(notes)

    def __repr__(self) -> str:
        return f"Directions({super().__repr__()}, sources={self.sources}, notes={self.notes})"


def find_directions(
    iq: ArrayLike, array: Array, count: int | None = None, calibration: Calibration | None = None
) -> Directions:
    """Count and locate the sources in ``(channels, n)`` samples. ``count`` asks for so many directions."""
    samples = as_channels(iq)
    measured = measure(samples, _checked(array))
    response = _response(calibration, measured)
    if calibration is not None and calibration.skewed:
        samples = calibration.align(samples)
        measured = measure(samples, array, clipping_ok=True)
    mean = channel_means(*as_values(samples))
    return _locate(measured, mean, array, count, response)


def directions_from_covariance(
    covariance: ArrayLike,
    snapshots: int,
    array: Array,
    count: int | None = None,
    calibration: Calibration | None = None,
) -> Directions:
    """Like ``find_directions``, from the mean of ``x xᴴ`` over aligned samples without DC."""
    measured = measured_from(covariance, snapshots, _checked(array))
    return _locate(measured, np.zeros(len(array), complex), array, count, _response(calibration, measured))


def _checked(array: Array) -> Array:
    if array is None:
        raise JamEdgeError("Directions need the antennas' positions: pass a jam_edge.Array.")
    return array


def _response(calibration: Calibration | None, measured: Measured) -> ComplexArray | None:
    if calibration is None:
        return None
    if not isinstance(calibration, Calibration):
        raise JamEdgeError(
            f"The calibration must be a jam_edge.Calibration, not {type(calibration).__name__}:"
            " read a file with Calibration.load."
        )
    calibration.check(measured.channels)
    return calibration.response


def _locate(
    measured: Measured, mean: ComplexArray, array: Array, count: int | None, response: ComplexArray | None
) -> Directions:
    if count is not None and (not isinstance(count, (int, np.integer)) or count < 0):
        raise JamEdgeError(f"The count must be a whole number from 0 up, or None, not {count!r}.")
    notes: list[str] = []
    if (live := measured.live) is not None:
        dead = ", ".join(str(channel) for channel in range(len(array)) if channel not in live)
        notes.append(f"Dead channels were left out: {dead}.")
        array, mean = Array(array.positions[live], array.frequency), mean[live]
        response = None if response is None else response[live]
    space = _subspace(measured, mean, sky_of(array), response, notes)
    if count == 0 or not (count or space.rank):
        return Directions((), space.rank, notes)

    fit = best_fit(space) if space.rank else None
    sources = 0 if fit is None else _sources(space, fit, notes)
    if count is not None and (
        fit is None or count > len(fit.waves) or (count < len(fit.waves) and not fit.exact)
    ):
        wanted = min(int(count), space.resolvable)
        fit = space.fit(wanted, wanted)
        if count > sources:
            notes.append(
                f"The count is {count}, but only {sources} can be told from the noise and each other."
            )
    assert fit is not None
    _note_limits(space, max(sources, count or 0), notes)
    found = _directions(space, fit, sources, count, notes)
    if fit.misfit > SMALL_MISFIT:
        remedy = "the channels need calibration" if response is None else "the calibration is stale"
        notes.append(
            f"Plane waves leave {min(fit.misfit / fit.rank, 1):.1%} of the signal unexplained, so directions may"
            f" be off: {remedy}, sources are coherent (an echo), or jammers outnumber the nulls."
        )
    return Directions(found, sources, dict.fromkeys(notes))


def _subspace(
    measured: Measured, mean: ComplexArray, sky: Sky, response: ComplexArray | None, notes: list[str]
) -> Subspace:
    """The sources, without the mean unless that is a jammer at 0 Hz."""
    snapshots = measured.snapshots
    rank, values, vectors, gains, offset = split(measured.covariance, mean, snapshots)
    if offset > LEAST_EIGENVALUE - 1 + 8 * len(mean) / snapshots:
        if _is_wave(mean, sky, response):
            rank, values, vectors, gains, _ = split(measured.covariance, 0 * mean, snapshots)
            notes.append(
                "A source sits at 0 Hz: it arrives like a wave, but it may be the receivers' DC offset."
            )
        else:
            notes.append("A constant was taken for the receivers' DC offset, and left out.")
    return Subspace(sky, gains if response is None else gains * response, values, vectors, snapshots, rank)


def _is_wave(mean: ComplexArray, sky: Sky, response: ComplexArray | None) -> bool:
    """Whether a constant has the phases of a plane wave, and is not simply the same in every channel."""
    vector, size = mean / np.linalg.norm(mean), len(mean)
    gains = np.ones(size, complex) if response is None else response.copy()
    values = np.array([1e12] + [1.0] * (size - 1))
    misfit = Subspace(sky, gains, values, vector[None], 2 * size, 1).fit(1, 1).misfit
    return bool(misfit < LARGE_MISFIT / 2 and abs(vector.sum()) ** 2 < 0.995 * size)


def _sources(space: Subspace, fit: Fit, notes: list[str]) -> int:
    """How many sources there are, located or not."""
    if len(fit.waves) > fit.rank:
        notes.append("Some sources are coherent: one may be another's echo.")
    if fit.rank < min(space.rank, space.resolvable):
        notes.append(
            f"The interference takes {space.rank} nulls, but comes from fewer clear directions: a strong wideband"
            " jammer spreads over several, as do echoes, and jammers that are close together."
        )
        return len(fit.waves)
    return max(space.rank, len(fit.waves))


def _note_limits(space: Subspace, sources: int, notes: list[str]) -> None:
    size = len(space.gains)
    if sources > space.resolvable:
        notes.append(
            f"This geometry cannot resolve {sources} sources: its {size} elements locate at most"
            f" {space.resolvable}."
        )
    if sources >= size:
        notes.append(f"The {sources} jammers outnumber the nulls: {size} elements give {size - 1}.")
    elif sources == size - 1:
        notes.append(
            f"The jammers use up the nulls, of which {size} elements give {size - 1}: any more cannot be counted,"
            " and would outnumber them."
        )


def _directions(
    space: Subspace, fit: Fit, sources: int, count: int | None, notes: list[str]
) -> list[Direction]:
    sky, found = space.sky, []
    left_out = float(space.values[fit.rank]) - 1 if sources > len(fit.waves) else 0.0
    ranked = sorted(enumerate(fit.waves), key=lambda pair: -pair[1][0])
    for index, (power, radial, across, *point) in ranked[:count]:
        rivals = [(extra, rival) for wave, extra, *rival in fit.rivals if wave == index]
        point, bearing, aliases = _candidates(sky, point, rivals)
        uncertainty = _uncertainty(point, radial, across)
        drowned = left_out > _DROWNED * power * len(space.gains)
        if aliases:
            notes.append("A direction has an alias, which this geometry cannot tell from it.")
        if sky.dimensions == 1:
            notes.append(
                "A line of antennas gives only the angle to the line: each direction stands for a cone around it."
            )
        if uncertainty > _VAGUE or drowned:
            notes.append(
                "A direction is uncertain: its source is weak, near the horizon, or hard to tell from another."
            )
        unsure = uncertainty > _VAGUE or drowned or fit.misfit > LARGE_MISFIT or len(found) >= sources
        ambiguous = bool(aliases) or sky.dimensions == 1 or unsure
        found.append(Direction(*bearing, 10 * math.log10(power + 1e-12), uncertainty, ambiguous, aliases))
    return found


def _candidates(
    sky: Sky, point: list[float], rivals: list[tuple[float, list[float]]]
) -> tuple[list[float], Bearing, tuple[Bearing, ...]]:
    """The likeliest point, its bearing and its aliases. Ties go to the sky, and then to the array's front."""
    if not rivals and (sky.dimensions == 3 or (sky.dimensions == 2 and sky.frame[2][2] > 1 - 1e-9)):
        return point, sky.bearing(point), ()
    options = []
    for extra, rival in [(0.0, point), *rivals]:
        for side in (1, -1) if sky.dimensions < 3 else (1,):
            bearing = sky.bearing(rival, side)
            cost = extra + math.hypot(*rival) + LIKELY * (bearing[1] < _BELOW)
            options.append((cost, rival, bearing))
    options.sort(key=lambda option: option[0])
    _, point, best = options[0]
    listed = [best]
    for _, _, bearing in options[1:]:
        if bearing[1] >= min(_BELOW, best[1]) and all(_separation(bearing, known) > 2.5 for known in listed):
            listed.append(bearing)
    return point, best, tuple(listed[1:])


def _separation(one: Bearing, other: Bearing) -> float:
    around, first, second = map(math.radians, (one[0] - other[0], one[1], other[1]))
    cosine = math.sin(first) * math.sin(second) + math.cos(first) * math.cos(second) * math.cos(around)
    return math.degrees(math.acos(min(max(cosine, -1), 1)))


def _uncertainty(point: list[float], radial: float, across: float) -> float:
    """Degrees on the sky. Near the rim of a line or a plane, a small step in the point is a large angle."""
    error = math.sqrt(radial)
    if len(point) < 3:
        radius = min(math.hypot(*point), 1)
        error = max(error, (math.asin(min(radius + error, 1)) - math.asin(max(radius - 2 * error, -1))) / 3)
    return min(math.degrees(math.sqrt(error**2 + across)), 180.0)
