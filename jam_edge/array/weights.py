"""Weights that null interference, from samples or from their covariance, by a named method."""

import cmath
import math
from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from ..dsp.jit import kernel
from ..errors import JamEdgeError
from ..samples import AnyArray, ComplexArray
from . import beamformers, network
from .channels import Measured, measure, measured_from
from .geometry import Array

MAX_CHANNELS = 8

Look = tuple[float, float]  # azimuth and elevation


class Calibrated(Protocol):
    """What the weights need of a ``Calibration``."""

    @property
    def response(self) -> ComplexArray:
        """Each channel's complex gain at the centre frequency."""


class Aim(NamedTuple):
    """Where the wanted signal is."""

    array: Array
    look: Look
    response: ComplexArray | None
    steering: ComplexArray  # of the live channels, with their response


class Method(NamedTuple):
    """A beamformer. It returns weights for the live channels."""

    solve: Callable[..., ComplexArray]  # takes a Measured and, unless it is blind, an Aim
    blind: bool = False
    taps: bool = False  # whether it can use them
    elements: int | None = None  # the only number that it works on


def _power_inversion(measured: Measured) -> ComplexArray:
    if measured.taps > 1:
        selector = np.eye(len(measured.covariance) // measured.taps, dtype=np.complex128)[0]
        return beamformers.space_time(measured.covariance, measured.snapshots, selector, blind=True)
    return beamformers.power_inversion(measured.covariance)


def _mvdr(measured: Measured, aim: Aim) -> ComplexArray:
    if measured.taps > 1:
        return beamformers.space_time(measured.covariance, measured.snapshots, aim.steering, blind=False)
    return beamformers.mvdr(measured.covariance, measured.snapshots, aim.steering)


def _dnn(measured: Measured, aim: Aim) -> ComplexArray:
    if measured.live is not None:
        return _mvdr(measured, aim)
    return network.network_weights(
        network.shipped_layers(), measured.covariance, measured.snapshots, aim.steering
    )


def _paper_dnn(measured: Measured, aim: Aim) -> ComplexArray:
    from .paper_dnn import paper_weights

    if measured.live is not None:
        raise JamEdgeError("A channel is dead, and paper_dnn needs all of them: use another method.")
    response = np.ones(measured.channels) if aim.response is None else aim.response
    ideal = measured.covariance / np.outer(response, response.conj())
    weights = paper_weights(ideal, measured.snapshots, aim.array, aim.look) / response.conj()
    return np.asarray(weights / np.vdot(aim.steering, weights))


METHODS = {
    "power_inversion": Method(_power_inversion, blind=True, taps=True),
    "mvdr": Method(_mvdr, taps=True),
    "dnn": Method(_dnn, elements=network.ELEMENTS),
    "paper_dnn": Method(_paper_dnn, elements=4),
}


def default_method(channels: int, look: Look | None, taps: int = 1) -> str:
    """The method that is used when none is named."""
    if look is None:
        return "power_inversion"
    return "dnn" if channels == network.ELEMENTS and taps == 1 else "mvdr"


def null_weights(
    iq: ArrayLike,
    array: Array | None = None,
    look: Look | None = None,
    method: str | None = None,
    taps: int = 1,
    calibration: Calibrated | None = None,
) -> ComplexArray:
    """Return weights for ``combine``, shaped ``(channels,)``, or ``(channels, taps)`` with several taps.

    They have unit gain toward ``look``, an azimuth and an elevation in degrees. Blind, they pass the first
    live channel instead, and need no ``array``. A dead channel's weight is 0.
    """
    return _solve(measure(iq, array, taps, MAX_CHANNELS), array, look, method, calibration)


def weights_from_covariance(
    covariance: ArrayLike,
    snapshots: int,
    array: Array | None = None,
    look: Look | None = None,
    method: str | None = None,
    calibration: Calibrated | None = None,
) -> ComplexArray:
    """Like ``null_weights``, from the mean or the sum of ``x xᴴ`` over ``snapshots`` samples."""
    return _solve(measured_from(covariance, snapshots, array, MAX_CHANNELS), array, look, method, calibration)


def _solve(
    measured: Measured,
    array: Array | None,
    look: Look | None,
    name: str | None,
    calibration: Calibrated | None,
) -> ComplexArray:
    name = default_method(measured.channels, look, measured.taps) if name is None else name
    if not isinstance(name, str) or (method := METHODS.get(name)) is None:
        raise JamEdgeError(f"There is no nulling method {name!r}: choose from {', '.join(METHODS)}.")
    if measured.taps > 1 and not method.taps:
        raise JamEdgeError(f"The method {name} takes no taps: use mvdr or power_inversion.")
    if method.elements not in (None, measured.channels):
        raise JamEdgeError(
            f"The method {name} needs {method.elements} elements, not {measured.channels}: use mvdr."
        )
    if method.blind:
        weights = method.solve(measured)
    elif array is None or look is None:
        raise JamEdgeError(
            f"The method {name} needs an array and a look direction: give both, or use power_inversion."
        )
    else:
        weights = method.solve(measured, _aim(array, look, calibration, measured.live))
    if measured.live is None:
        return weights
    padded = np.zeros((measured.channels, *weights.shape[1:]), np.complex128)
    padded[measured.live] = weights
    return padded


def _aim(array: Array, look: Look, calibration: Calibrated | None, live: AnyArray | None) -> Aim:
    try:
        azimuth, elevation = look
        valid = math.isfinite(azimuth) and -90 <= elevation <= 90
    except (TypeError, ValueError):
        valid = False
    if not valid:
        raise JamEdgeError(
            f"look must be an azimuth and an elevation from -90 to 90, in degrees, not {look!r}."
        )
    look = float(azimuth), float(elevation)
    steering, response = _steer(array.phase_slopes, *look), None
    if calibration is not None:
        response = _response(calibration, len(array))
        steering *= response
    if live is not None:
        steering = steering[live]
    if response is not None and not steering.any():
        raise JamEdgeError("The calibration gives the live channels no gain: calibrate again.")
    return Aim(array, look, response, steering)


def _response(calibration: Calibrated, channels: int) -> ComplexArray:
    if not hasattr(calibration, "response"):
        raise JamEdgeError(f"The calibration must be a Calibration, not {type(calibration).__name__}.")
    response = np.asarray(calibration.response)
    if response.shape != (channels,) or not np.isfinite(response).all():
        raise JamEdgeError(
            f"The calibration must hold a finite gain for each of {channels} channels: calibrate again."
        )
    return response


@kernel
def _steer(slopes: AnyArray, azimuth: float, elevation: float) -> ComplexArray:
    """``Array.steering`` for one direction, without NumPy's overhead."""
    around, above = math.radians(azimuth), math.radians(elevation)
    east, north, up = math.cos(above) * math.sin(around), math.cos(above) * math.cos(around), math.sin(above)
    steering = np.empty(len(slopes), np.complex128)
    for row in range(len(slopes)):
        steering[row] = cmath.rect(1.0, slopes[row, 0] * east + slopes[row, 1] * north + slopes[row, 2] * up)
    return steering
