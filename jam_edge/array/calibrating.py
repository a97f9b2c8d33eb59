"""Measures a calibration from one source that reaches every channel."""

from numbers import Real

import numpy as np
import scipy.fft
from numpy.typing import ArrayLike

from ..errors import JamEdgeError
from ..samples import AnyArray, ComplexArray, FloatArray, as_channels, check_rate, to_float
from .calibration import Calibration, advance
from .channels import measure
from .covariance import covariance
from .geometry import SPEED_OF_LIGHT, Array, unit_vector

MIN_SAMPLES, MAX_SAMPLES = 256, 2**18

_LEAST_COHERENCE = 0.5  # squared: a source 4 dB over the noise
_WORST_PHASE = np.radians(1)
_SECOND_SOURCE = 0.02  # the correlation that one source may leave unexplained
_FAR_LAGS = np.arange(32, 129)  # a source that still correlates there gives no delay


def calibrate(
    iq: ArrayLike,
    sample_rate: float,
    center_frequency: float | None = None,
    *,
    array: Array | None = None,
    direction: tuple[float, float] | None = None,
    reference: int = 0,
    epoch: str | None = None,
) -> Calibration:
    """Measure the channels against ``reference``, from the first ``MAX_SAMPLES`` of a common source.

    The source comes through a splitter or, with ``array``, from the azimuth and elevation ``direction``.
    """
    rate = check_rate(sample_rate)
    if center_frequency is not None and not (
        isinstance(center_frequency, Real) and np.isfinite(float(center_frequency))
    ):
        raise JamEdgeError(f"The centre frequency must be a number of Hz, not {center_frequency!r}.")
    samples = _checked(as_channels(iq)[:, :MAX_SAMPLES], array, reference)
    lead, steering = _arrival(array, direction)
    delays = _delays(samples, reference)
    response = _response(samples if delays is None else advance(samples, delays), reference) / steering
    response /= response[reference]
    seconds = np.zeros(len(samples)) if delays is None else delays / rate + lead
    polarity = np.where(response.real < 0, -1, 1)
    if center_frequency is None and array is not None:
        center_frequency = array.frequency
    return Calibration(
        (20 * np.log10(np.abs(response))).tolist(),
        np.angle(response * polarity, deg=True).tolist(),
        (seconds - seconds[reference]).tolist(),
        polarity.tolist(),
        rate,
        None if center_frequency is None else float(center_frequency),
        epoch,
        reference,
        delays is not None,
    )


def _checked(samples: AnyArray, array: Array | None, reference: int) -> ComplexArray:
    """The samples at unit scale, without the receivers' DC."""
    measured = measure(samples, array)
    if measured.live is not None:
        dead = min(set(range(len(samples))) - set(measured.live))
        raise JamEdgeError(f"Channel {dead} does not receive the source: check its cable.")
    if samples.shape[1] < MIN_SAMPLES:
        raise JamEdgeError(f"Calibration needs at least {MIN_SAMPLES} samples, not {samples.shape[1]}.")
    if not isinstance(reference, (int, np.integer)) or not 0 <= reference < len(samples):
        raise JamEdgeError(
            f"The reference must be a channel from 0 to {len(samples) - 1}, not {reference!r}."
        )
    scaled = to_float(samples) / np.float32(np.sqrt(measured.covariance[reference, reference].real))
    return np.asarray(scaled - scaled.mean(axis=1, keepdims=True))


def _arrival(array: Array | None, direction: tuple[float, float] | None) -> tuple[AnyArray, AnyArray]:
    """The seconds by which the source reaches each element early, and its phase there."""
    if array is None and direction is None:
        return np.zeros(1), np.ones(1)
    if array is None or direction is None:
        raise JamEdgeError("A source at a known direction needs both the array and the direction.")
    try:
        azimuth, elevation = map(float, direction)
    except (TypeError, ValueError):
        azimuth = elevation = np.nan
    if not np.isfinite(azimuth) or not abs(elevation) <= 90:
        raise JamEdgeError(
            f"The direction must be an azimuth and an elevation in degrees, not {direction!r}."
        )
    lead = array.positions @ unit_vector(azimuth, elevation) / SPEED_OF_LIGHT
    return lead, array.steering(azimuth, elevation)


def _delays(samples: ComplexArray, reference: int) -> FloatArray | None:
    """Each channel's delay in samples, or ``None`` if the source is too narrow to tell."""
    length = samples.shape[1]
    size = scipy.fft.next_fast_len(2 * length)
    against = scipy.fft.fft(samples[reference], size).conj()
    lags = np.fft.fftfreq(size, 1 / size).round().astype(int)
    delays = np.zeros(len(samples))
    for channel in set(range(len(samples))) - {reference}:
        correlation = np.abs(scipy.fft.ifft(scipy.fft.fft(samples[channel], size) * against))
        lag = lags[np.argmax(np.where(np.abs(lags) <= length // 4, correlation, 0))]
        if correlation[lag] < 0.3 * np.linalg.norm(samples[channel]) * np.linalg.norm(samples[reference]):
            continue  # its coherence will show that it lacks the source
        if (correlation[lag + _FAR_LAGS] / (1 - _FAR_LAGS / length)).max() > 0.9 * correlation[lag]:
            return None
        delays[channel] = lag + _fraction(advance(samples[[reference, channel]], [0, lag]))
    return delays


def _fraction(pair: ComplexArray) -> float:
    """The delay of the second row, within a sample, that makes the pair most coherent."""
    size = scipy.fft.next_fast_len(pair.shape[1])
    first, second = scipy.fft.fft(pair * np.hanning(pair.shape[1]).astype(np.float32), size)
    cross, slope = second * first.conj(), 2 * np.pi * np.fft.fftfreq(size)
    delay = 0.0
    for _ in range(4):  # Newton's method on the log of the correlation's magnitude
        terms = cross * np.exp(1j * slope * delay)
        with np.errstate(all="ignore"):
            mean, square = (terms * slope).sum() / terms.sum(), (terms * slope**2).sum() / terms.sum()
            delay -= np.clip(np.nan_to_num(mean.imag / (square - mean**2).real), -2, 2)
    return float(delay)


def _response(aligned: ComplexArray, reference: int) -> ComplexArray:
    """The source's amplitude in each channel, if it is strong enough and alone."""
    matrix, snapshots = covariance(aligned), aligned.shape[1]
    size = np.sqrt(np.maximum(matrix.diagonal().real, 1e-30))
    matrix = matrix / size / size[:, None]
    coherence = np.abs(matrix[reference]) ** 2
    least = max(_LEAST_COHERENCE, 1 / (1 + 2 * snapshots * _WORST_PHASE**2))
    if coherence.min() < least:
        others = np.abs(matrix).sum(axis=1)
        raise JamEdgeError(
            f"The source is too weak, or not common to all channels (channel {others.argmin()} has a"
            f" coherence of {coherence.min():.2f}, and {least:.2f} is needed): feed one stronger source,"
            " away from 0 Hz, to every channel."
        )
    # The diagonal holds each channel's own noise, so fit one source to the rest.
    for _ in range(30):
        values, vectors = np.linalg.eigh(matrix)
        source = vectors[:, -1] * np.sqrt(values[-1])
        np.fill_diagonal(matrix, np.abs(source) ** 2)
    chance = 4 * (1 - coherence.min()) / np.sqrt(snapshots)
    if np.abs(matrix - np.outer(source, source.conj())).max() > _SECOND_SOURCE + chance:
        raise JamEdgeError(
            "More than one source reaches the channels: calibrate with only the common one on."
        )
    return np.asarray(source * size)
