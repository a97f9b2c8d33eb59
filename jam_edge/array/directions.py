"""Where the interferers are, how sure that is, and what the array cannot tell."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..drawable import Drawable
from ..errors import JamEdgeError
from ..samples import ComplexArray
from .calibration import Calibration
from .channels import Measured, complex_values, measure, measured_from
from .geometry import Array
from .scene_fit import LARGE_MISFIT, SMALL_MISFIT, Fit, Subspace, best_fit
from .sky_grid import Sky, sky_of
from .subspace import LEAST_EIGENVALUE, channel_means, split
from .wave_search import LIKELY

Bearing = tuple[float, float]

_VAGUE = 5.0  # degrees of uncertainty, beyond which a direction is marked
_DOMINANT = 0.01  # other sources this much weaker leave the strongest in place, even if they are too many
_SAME = 2.5  # degrees between candidates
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


class Directions(list[Direction], Drawable):
    """A list, strongest first. ``sources`` also counts those that could not be located."""

    def __init__(self, found: Iterable[Direction] = (), sources: int = 0, notes: Iterable[str] = ()) -> None:
        self.extend(found)
        self.sources, self.notes = sources, tuple(dict.fromkeys(notes)) if notes else ()

    def __repr__(self) -> str:
        return f"Directions({list(self)}, sources={self.sources}, notes={self.notes})"


def find_directions(
    iq: ArrayLike, array: Array, count: int | None = None, calibration: Calibration | None = None
) -> Directions:
    """Count and locate the sources in ``(channels, n)`` samples. ``count`` asks for so many directions."""
    measured = measure(iq, _checked(array))
    response = _response(calibration, measured)
    if calibration is not None and calibration.skewed:
        iq = calibration.align(iq)
        measured = measure(iq, array, clipping_ok=True)
    return _locate(measured, channel_means(*complex_values(iq)), array, count, response)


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
        wanted = min(int(count), space.sky.resolvable)
        fit = space.fit(wanted, wanted)
        if count > sources:
            notes.append(
                f"The count is {count}, but only {sources} can be told from the noise and each other."
            )
    assert fit is not None
    _note_limits(space, max(sources, count or 0), notes)
    found = _directions(space, fit, sources, count, notes)
    if fit.misfit > SMALL_MISFIT:
        causes = "the channels need calibration" if response is None else "the calibration is stale"
        causes += ", jammers outnumber the nulls" * (fit.misfit > LARGE_MISFIT * fit.rank)
        notes.append(
            f"Plane waves leave {min(fit.misfit / fit.rank, 1):.1%} of the signal unexplained, so"
            f" directions may be off: {causes}, or sources are coherent (an echo)."
        )
    return Directions(found, sources, notes)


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
                "A source sits at 0 Hz: it arrives like a wave, but may be the receivers' DC offset."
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
    if fit.rank < min(space.rank, space.sky.resolvable):
        notes.append(
            f"The interference takes {space.rank} nulls, but comes from fewer clear directions: a strong"
            " wideband jammer spreads over several, as do echoes, and jammers that are close together."
        )
        return len(fit.waves)
    return max(space.rank, len(fit.waves))


def _note_limits(space: Subspace, sources: int, notes: list[str]) -> None:
    size = len(space.gains)
    if sources > space.sky.resolvable:
        notes.append(
            f"This geometry cannot resolve {sources} sources: its {size} elements locate at most"
            f" {space.sky.resolvable}."
        )
    if sources >= size:
        notes.append(f"The {sources} jammers outnumber the nulls: {size} elements give {size - 1}.")
    elif sources == size - 1:
        notes.append(
            f"The jammers use up the nulls, of which {size} elements give {size - 1}: any more cannot be"
            " counted, and would outnumber them."
        )


def _directions(
    space: Subspace, fit: Fit, sources: int, count: int | None, notes: list[str]
) -> list[Direction]:
    sky, found = space.sky, list[Direction]()
    if sky.dimensions == 1:
        notes.append("A line of antennas gives only the angle to the line: each direction stands for a cone.")
    doubted = sky.dimensions == 1 or fit.misfit > LARGE_MISFIT
    for wave in sorted(fit.waves, reverse=True)[:count]:
        power, uncertainty, place = wave[0], wave[1], len(found)
        if fit.rivals or not sky.level:
            bearing, aliases = _candidates(sky, fit, wave)
        else:
            bearing, aliases = sky.bearing(wave[3:]), ()
        if aliases:
            notes.append("A direction has an alias, which this geometry cannot tell from it.")
        unsure = uncertainty > _VAGUE or place >= sources
        if sources > sky.resolvable:
            unsure |= bool(place or space.values[1] > _DOMINANT * space.values[0])
        if unsure:
            notes.append(
                "A direction is uncertain: its source is weak, near the horizon, or confused with another."
            )
        ambiguous = doubted or unsure or bool(aliases)
        found.append(Direction(*bearing, 10 * math.log10(power + 1e-12), uncertainty, ambiguous, aliases))
    return found


def _candidates(sky: Sky, fit: Fit, wave: list[float]) -> tuple[Bearing, tuple[Bearing, ...]]:
    """A wave's likeliest bearing, and its aliases. Ties go to the sky, and then to the array's front."""
    rivals = [(extra, point) for index, extra, *point in fit.rivals if fit.waves[int(index)] is wave]
    options = []
    for extra, point in [(0.0, wave[3:]), *rivals]:
        for side in (1, -1) if sky.dimensions < 3 and not sky.level else (1,):
            bearing = sky.bearing(point, side)
            options.append((extra + math.hypot(*point) + LIKELY * (bearing[1] < _BELOW), bearing))
    best, *others = (bearing for _, bearing in sorted(options, key=lambda option: option[0]))
    listed = [best]
    for bearing in others:
        if bearing[1] >= min(_BELOW, best[1]) and all(_separation(bearing, one) > _SAME for one in listed):
            listed.append(bearing)
    return best, tuple(listed[1:])


def _separation(one: Bearing, other: Bearing) -> float:
    around, first, second = map(math.radians, (one[0] - other[0], one[1], other[1]))
    cosine = math.sin(first) * math.sin(second) + math.cos(first) * math.cos(second) * math.cos(around)
    return math.degrees(math.acos(min(max(cosine, -1), 1)))
