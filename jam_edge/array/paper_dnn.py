"""The DNN of Wei, Yang and Zhai: weights for a half-wavelength square, from directions alone.

It is here for comparison. It never sees the covariance, so its nulls are only as good as the calibration.
"""

from functools import cache, lru_cache

import numpy as np
from numpy.typing import ArrayLike

from ..errors import JamEdgeError
from ..files import PathLike
from ..model_file import SHIPPED, open_session, read_model
from ..samples import AnyArray, ComplexArray, FloatArray
from .directions import Direction, directions_from_covariance
from .geometry import Array, unit_vector

KIND = "paper_dnn"
FEATURES_VERSION = 1
MAX_JAMMERS = 3
INPUTS, OUTPUTS = 4 * (1 + MAX_JAMMERS), 8

_RING = Array.circular(4).phase_slopes
_TOLERANCE = 0.02  # of the radius squared, so about 1% of the spacing
_STRONGEST_WANTED_DB = 22.0  # over the noise; more from the look direction is a jammer
_SAME_DIRECTION = 0.98  # the correlation of two steering vectors


class PaperNetwork:
    """A model that ``jam-edge study nulling`` wrote."""

    def __init__(self, model: bytes, name: str = "The model") -> None:
        self._session, settings = open_session(model, KIND, name)
        if settings.get("features") != FEATURES_VERSION:
            raise JamEdgeError(f"{name} needs the features of another jam_edge: run the study again.")

    @classmethod
    def load(cls, path: PathLike | None = None) -> "PaperNetwork":
        """Load a model file, or the shipped model."""
        path = SHIPPED / "paper_dnn.onnx" if path is None else path
        return cls(read_model(path), str(path))

    def predict(self, features: FloatArray) -> FloatArray:
        """Run the bare network on rows from ``encode``."""
        return np.asarray(self._session.run(None, {"features": features})[0])

    def weights(self, array: Array, look: ArrayLike, jammers: ArrayLike) -> ComplexArray:
        """Return a row of weights with ``wᴴa(look) = 1`` for each scene.

        In azimuth and elevation, ``look`` is ``(scenes, 2)``, ``jammers`` ``(scenes, 0 to 3, 2)``.
        """
        look = np.asarray(look, float)
        features, order = encode(array, look, np.asarray(jammers, float))
        weights = np.empty(order.shape, np.complex128)
        np.put_along_axis(weights, order, self.predict(features).view(np.complex64), axis=1)
        response = np.sum(weights * array.steering(*look.T).conj(), axis=1, keepdims=True)
        return np.asarray(weights / response)


def paper_weights(
    covariance: ComplexArray,
    snapshots: int,
    array: Array,
    look: tuple[float, float] | None,
    model: PaperNetwork | PathLike | None = None,
) -> ComplexArray:
    """Locate the jammers, and return the network's weights for them. ``model`` replaces the shipped one."""
    _around(array)
    if look is None:
        raise JamEdgeError("The method paper_dnn needs a look direction: give one, or use power_inversion.")
    if not isinstance(model, PaperNetwork):
        model = _shipped() if model is None else PaperNetwork.load(model)
    found = directions_from_covariance(covariance, snapshots, array)
    if found.sources > len(found):
        raise JamEdgeError(
            f"The method paper_dnn needs every jammer's direction, but only {len(found)} of {found.sources} "
            "can be located: use the default method."
        )
    jammers = [(one.azimuth, one.elevation) for one in found if not _is_wanted(one, array, look)]
    return np.asarray(model.weights(array, [look], np.reshape(jammers, (1, len(jammers), 2)))[0])


def _is_wanted(source: Direction, array: Array, look: tuple[float, float]) -> bool:
    """Whether this is the wanted signal, risen above the noise."""
    if source.jnr_db > _STRONGEST_WANTED_DB:
        return False
    overlap = np.vdot(array.steering(*look), array.steering(source.azimuth, source.elevation))
    return bool(abs(overlap) > _SAME_DIRECTION * len(array))


def encode(array: Array, look: FloatArray, jammers: FloatArray) -> tuple[FloatArray, AnyArray]:
    """Return the network's input for each scene, and the channel that each of its four weights belongs to.

    The input is half of each steering vector, since the other half is its conjugate, and zeros for absent
    jammers. The square is first mirrored to bring the look direction into one eighth of the sky.
    """
    if look.shape[1:] != (2,) or jammers.shape[::2] != look.shape or jammers.ndim != 3:
        raise JamEdgeError("Shape the look directions (scenes, 2), and the jammers (scenes, jammers, 2).")
    if jammers.shape[1] > MAX_JAMMERS:
        raise JamEdgeError(f"The paper's DNN takes up to {MAX_JAMMERS} jammers, not {jammers.shape[1]}.")
    directions = np.concatenate([look[:, None], jammers], axis=1)
    if not np.isfinite(directions).all():
        raise JamEdgeError("Directions must be finite numbers of degrees.")
    around, slopes = _around(array)
    phases = unit_vector(directions[..., 0], directions[..., 1]) @ slopes.T
    leading = np.argsort(-phases[:, 0, :], axis=1, kind="stable")[:, :1]
    after, before = (np.take_along_axis(phases[:, 0], (leading + step) % 4, 1) for step in (1, -1))
    places = (leading + np.where(after >= before, 1, -1) * np.arange(4)) % 4
    phases = np.take_along_axis(phases, places[:, None, :2], axis=2)
    by_phase = np.argsort(phases[:, 1:, :1], axis=1)
    phases[:, 1:] = np.take_along_axis(phases[:, 1:], by_phase, axis=1)
    features = np.zeros((len(look), INPUTS // 4, 2), np.complex64)
    features[:, : phases.shape[1]] = np.exp(1j * phases)
    return features.view(np.float32).reshape(len(look), INPUTS), around[places]


@lru_cache(16)
def _around(array: Array) -> tuple[AnyArray, FloatArray]:
    """The channels in order around the square, and their phase slopes about its centre."""
    slopes = array.phase_slopes - array.phase_slopes.mean(axis=0)
    if len(array) == len(_RING):
        wanted = _RING @ _RING.T
        for around in ([0, 1, 2, 3], [0, 1, 3, 2], [0, 2, 1, 3]):
            if np.abs(slopes[around] @ slopes[around].T - wanted).max() <= _TOLERANCE * wanted[0, 0]:
                return np.array(around), slopes[around]
    raise JamEdgeError(
        "The method paper_dnn needs four elements on a square with sides of half a wavelength, "
        "such as Array.circular(4): use the default method on this array."
    )


@cache
def _shipped() -> PaperNetwork:
    return PaperNetwork.load()
