"""Chooses how many waves a covariance holds.

The eigenvalues are only a first guess: coherent sources share one, and a wideband source can have several.
"""

import math
from typing import NamedTuple

from ..samples import ComplexArray, FloatArray
from .sky_grid import Sky
from .wave_fit import fit_waves

SMALL_MISFIT = 0.002  # of an eigenvector's power: about 0.2 dB and 2.5° of mismatch
LARGE_MISFIT = 0.05  # about 1.5 dB and 15°

_SPREAD = 0.03  # of the first eigenvalue: the most that a source's bandwidth puts in another
_SAME_WAVE = 0.002  # the share of a steering vector by which one source's two halves may differ
_WEAKEST_ECHO = 0.03  # of the strongest wave's power
_MOST_ECHOES = 3


class Fit(NamedTuple):
    """What ``fit_waves`` returns, and the number of eigenvectors that it was given."""

    waves: list[list[float]]
    rivals: list[list[float]]
    exact: bool
    left: float
    misfit: float
    rank: int


class Subspace(NamedTuple):
    """A covariance's eigenvalues over the noise, of which ``rank`` are sources."""

    sky: Sky
    gains: ComplexArray
    values: FloatArray
    vectors: ComplexArray
    snapshots: int
    rank: int

    def fit(self, rank: int, count: int) -> Fit:
        """Fit ``count`` waves to ``rank`` eigenvectors."""
        waves, rivals, exact, left, misfit = fit_waves(
            self.sky.grid, self.gains, self.values, self.vectors, self.snapshots, rank, count
        )
        return Fit(waves.tolist(), rivals.tolist(), exact, left, misfit, rank)


def best_fit(space: Subspace) -> Fit:
    """The waves that best explain a subspace of one source or more."""
    rank = min(space.rank, space.sky.resolvable)
    fit = space.fit(rank, rank)
    while fit.rank > 1 and space.values[fit.rank - 1] < _SPREAD * space.values[0]:
        merged = _merged(space, fit)
        if fit.exact and not merged:
            break
        fewer = space.fit(fit.rank - 1, fit.rank - 1)
        # Mismatch would spoil the stronger eigenvectors as much as the last.
        if not merged and fit.misfit < min(LARGE_MISFIT * fit.rank, 20 * fewer.left + 1e-4):
            break
        fit = fewer
    return _with_echoes(space, fit) if fit.misfit > SMALL_MISFIT else fit


def _merged(space: Subspace, fit: Fit) -> bool:
    """Whether two of the waves are too close to be told from one."""
    step = space.sky.grid.step
    for index, one in enumerate(fit.waves):
        for other in fit.waves[:index]:
            apart = math.dist(one[3:], other[3:])
            if apart < step:
                phases = space.sky.grid.slopes.dot([a - b for a, b in zip(one[3:], other[3:], strict=True)])
                if phases.dot(phases) < _SAME_WAVE * len(phases) or apart**2 < 9 * (one[2] + other[2]):
                    return True
    return False


def _with_echoes(space: Subspace, fit: Fit) -> Fit:
    """Add coherent waves, if they explain the misfit with equations to spare."""
    size, free = len(space.gains), min(space.sky.dimensions, 2)
    for count in range(fit.rank + 1, min(fit.rank + _MOST_ECHOES, space.sky.resolvable) + 1):
        if 2 * fit.rank * (size - count) <= free * count:
            break
        more = space.fit(fit.rank, count)
        powers = sorted(wave[0] for wave in more.waves)
        faint = not more.exact and powers[0] < _WEAKEST_ECHO * powers[-1]
        # Mismatch is fitted by faint waves, or by strong ones that nearly cancel.
        likely = not faint and powers[-1] * size < 3 * space.values[0]
        if likely and more.misfit < fit.misfit / 10 and not _merged(space, more):
            return more
    return fit
