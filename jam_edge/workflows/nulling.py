"""Null steering on a whole recording, and the account of what it won back."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ..array.calibration import Calibration
from ..array.combining import combine
from ..array.directions import Directions, find_directions
from ..array.geometry import Array
from ..array.weights import null_weights
from ..drawable import Drawable
from ..errors import JamEdgeError
from ..gnss.acquisition import Satellite, acquire_gps
from ..radio.protocol import Radio
from ..recognition.blocks import BLOCK, MIN_SAMPLES
from ..recognition.events import Classifies
from ..recognition.verdict import Verdict
from ..recordings.recording import Recording
from ..samples import AnyArray, ComplexArray, to_float
from ..signals.formulas import mean_power
from ..signals.gps import CODE_PERIOD

SPAN = 2**16  # samples that share one set of weights
_GPS_SECONDS, _GPS_RATE, _MOST_SAMPLES = 0.02, 2e6, 2**22


@dataclass(frozen=True)
class Beamformer:
    """The arguments of ``null_weights``, applied to a recording span by span so that jammers may move."""

    array: Array | None = None
    look: tuple[float, float] | None = None
    method: str | None = None
    taps: int = 1
    calibration: Calibration | None = None

    def capture(self, radio: Radio) -> Recording:
        """Return the radio's longest capture, unless it is not coherent or the calibration is stale."""
        if not radio.coherent:
            raise JamEdgeError(
                "This radio's channels are not sampled together, so they cannot steer a null: "
                "use the jam_edge overlay or RFSoC-MTS."
            )
        recording = radio.capture(radio.max_capture)
        if self.calibration:  # afterwards, as a capture may restart the converters
            self.calibration.check(radio.channels, epoch=radio.epoch)
        return recording

    def spans(self, recording: Recording, first: int = 0, last: int | None = None) -> Iterator[ComplexArray]:
        """Yield the output from sample ``first`` up to ``last``, in flat memory."""
        for start, stop in _spans(first, recording.samples if last is None else last):
            yield self.span(recording, start, stop)[1]

    def span(self, recording: Recording, start: int, stop: int) -> tuple[ComplexArray, ComplexArray]:
        """Return the weights for one span, and its output. The taps see the samples on either side."""
        origin = max(start - self.taps, 0)
        iq = recording.section(origin, stop + self.taps)
        try:
            if calibration := self.calibration:
                epoch = (
                    recording.epoch if recording.files else ...
                )  # a live capture is checked as it is taken
                calibration.check(
                    recording.channels, recording.sample_rate, recording.center_frequency, epoch
                )
            if calibration and calibration.skewed:
                head, tail = calibration.margins
                origin = max(origin - head, 0)
                iq = calibration.align(recording.section(origin, stop + self.taps + tail))
                origin += head
            weights = null_weights(iq, self.array, self.look, self.method, self.taps, self.calibration)
        except JamEdgeError as error:
            if stop - start == recording.samples:
                raise
            raise JamEdgeError(f"In samples {start:,} to {stop:,}: {error}") from error
        covered = combine(iq, weights)[max(start - origin, 0) : stop - origin]
        missing = max(origin - start, 0)  # at either end of the recording, not every channel has a sample
        return weights, np.pad(covered, (missing, stop - start - missing - len(covered)))


@dataclass(frozen=True)
class View:
    """One channel, and what it holds. ``None`` stands for a record too short or too narrow to tell."""

    iq: ComplexArray
    verdict: Verdict | None
    satellites: list[Satellite] | None

    @classmethod
    def of(cls, iq: ComplexArray, sample_rate: float, classifier: Classifies) -> "View":
        """Name the interference, and search for GPS."""
        holds_gps = sample_rate >= _GPS_RATE and len(iq) >= sample_rate * CODE_PERIOD
        return cls(
            iq,
            classifier.classify(iq[: 8 * BLOCK], sample_rate) if len(iq) >= MIN_SAMPLES else None,
            acquire_gps(iq, sample_rate) if holds_gps else None,
        )

    def as_dict(self) -> dict[str, Any]:
        """The findings, ready for JSON."""
        return {
            "verdict": self.verdict and self.verdict.as_dict(),
            "satellites": self.satellites and [asdict(satellite) for satellite in self.satellites],
        }


@dataclass(frozen=True)
class Nulling(Drawable):
    """The loudest stretch of a recording, on one antenna and after the weights."""

    beamformer: Beamformer
    sample_rate: float
    start: float  # seconds
    weights: ComplexArray
    directions: Directions | None
    before: View
    after: View

    @property
    def suppression_db(self) -> float:
        """The power on one antenna, over that of the output."""
        return float(10 * np.log10(mean_power(self.before.iq) / max(mean_power(self.after.iq), 1e-30)))

    @property
    def notes(self) -> list[str]:
        """What to know before relying on the findings."""
        dead = [
            f"Channel {channel} carries none of the signal that the others share, and was left out."
            for channel in np.flatnonzero(~_alive(self.weights))
        ]
        return dead + list(self.directions.notes if self.directions is not None else ())

    def as_dict(self) -> dict[str, Any]:
        """The findings, ready for JSON. Each weight is its real and imaginary parts."""
        return {
            "start": self.start,
            "suppression_db": self.suppression_db,
            "weights": np.stack([self.weights.real, self.weights.imag], -1).tolist(),
            "directions": None if self.directions is None else [asdict(d) for d in self.directions],
            "notes": self.notes,
            "before": self.before.as_dict(),
            "after": self.after.as_dict(),
        }


def examine(recording: Recording, beamformer: Beamformer, classifier: Classifies) -> Nulling:
    """Null the stretch of up to 20 ms around the loudest span, and compare it with one antenna."""
    rate, array = recording.sample_rate, beamformer.array
    beamformer.span(recording, *next(_spans(0, recording.samples)))  # refuses bad settings before the search
    loudest = max(_spans(0, recording.samples), key=lambda span: _power(recording.section(*span)[:, ::16]))
    length = min(max(round(_GPS_SECONDS * rate), 2 * SPAN), _MOST_SAMPLES, recording.samples)
    first = min(loudest[0], recording.samples - length)
    weights = beamformer.span(recording, *loudest)[0]
    antenna = int(_alive(weights).argmax())
    before = to_float(recording.section(first, first + length, antenna))
    after = np.concatenate(list(beamformer.spans(recording, first, first + length)))
    loud, calibration = recording.section(*loudest), beamformer.calibration
    return Nulling(
        beamformer,
        rate,
        first / rate,
        weights,
        None if array is None else find_directions(loud, array, calibration=calibration),
        View.of(before, rate, classifier),
        View.of(after, rate, classifier),
    )


def _spans(first: int, last: int) -> Iterator[tuple[int, int]]:
    """Spans of ``SPAN`` samples. The last takes the remainder too, so none is short of snapshots."""
    starts = range(first, max(last - SPAN, first) + 1, SPAN)
    return ((start, last if start == starts[-1] else start + SPAN) for start in starts)


def _alive(weights: ComplexArray) -> AnyArray:
    return np.asarray(weights.reshape(len(weights), -1).any(axis=1))


def _power(iq: AnyArray) -> float:
    return mean_power(to_float(iq).ravel())
