"""GPS L1 C/A acquisition: which satellites a record holds, and how strong they are."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real

from numpy.typing import ArrayLike

from ..drawable import Drawable
from ..errors import JamEdgeError
from ..recordings.recording import Recording
from ..samples import AnyArray, as_channels, check_rate, to_float
from ..signals.gps import CODE_PERIOD, L1_FREQUENCY, PRNS
from .baseband import EDGE, PERIOD, Baseband, filtered, to_baseband
from .replica import Replica
from .search import Search

LOWEST_RATE = 1e6


@dataclass(frozen=True)
class Satellite:
    """``doppler`` is in Hz, and ``code_phase`` in samples from the record's start to the code's."""

    prn: int
    doppler: float
    code_phase: float
    cn0_dbhz: float


class Satellites(list[Satellite], Drawable):
    """A list, strongest first."""


def acquire_gps(
    iq: ArrayLike,
    sample_rate: float,
    *,
    intermediate_frequency: float | None = None,
    max_doppler: float = 15e3,
    false_alarm: float = 1e-3,
    milliseconds: float = 20,
    prns: Iterable[int] = PRNS,
) -> Satellites:
    """Return the satellites in the first ``milliseconds`` of the first channel, strongest first.

    ``intermediate_frequency`` is where L1 lies in the samples: by default 0 Hz for IQ, and a quarter of the
    rate for real samples. ``false_alarm`` bounds the chance that a call reports any PRN that is absent.
    """
    rate = check_rate(sample_rate)
    _check("max_doppler", max_doppler, 0, 200e3)
    _check("false_alarm", false_alarm, 1e-15, 0.5)
    _check("milliseconds", milliseconds, 1, 200)
    wanted = list(dict.fromkeys(prns))
    if not wanted or any(prn not in PRNS for prn in wanted):
        raise JamEdgeError(f"Give one or more PRNs, each a whole number from 1 to 32, not {wanted}.")
    if rate < LOWEST_RATE:
        raise JamEdgeError(f"GPS needs a sample rate of at least 1 MS/s, not {rate:g} Hz: check the rate.")
    samples = to_float(as_channels(iq)[0, : math.ceil(milliseconds * CODE_PERIOD * rate)])
    if len(samples) < (least := math.floor(rate * CODE_PERIOD)):
        raise JamEdgeError(f"GPS needs at least 1 ms, which is {least:,} samples, not {len(samples):,}.")
    if intermediate_frequency is None:
        intermediate_frequency = 0.0 if samples.dtype.kind == "c" else rate / 4
    _check("intermediate_frequency", intermediate_frequency, -1e10, 1e10)

    baseband = to_baseband(samples, rate, intermediate_frequency)
    replicas, rest = _detect(baseband, [int(prn) for prn in wanted], max_doppler, false_alarm)
    weights, per_period = baseband.weights(rest), rate * CODE_PERIOD
    satellites = []
    for replica in replicas:  # now that the others are out of the way
        rest += replica.signal
        cn0 = replica.fit(rest, weights)
        rest -= replica.signal
        code_phase = replica.delay / PERIOD % 1 * per_period
        satellites.append(Satellite(replica.prn, replica.doppler, code_phase, 10 * math.log10(cn0)))
    return Satellites(sorted(satellites, key=lambda satellite: -satellite.cn0_dbhz))


def l1_offset(recording: Recording) -> float | None:
    """Where L1 lies in an IQ recording whose centre frequency puts it in the band."""
    offset = L1_FREQUENCY - (recording.center_frequency or 0)
    return offset if recording.is_complex and abs(offset) < recording.sample_rate / 2 - EDGE else None


def _check(name: str, value: float, low: float, high: float) -> None:
    if not isinstance(value, Real) or not low <= float(value) <= high:
        raise JamEdgeError(f"{name} must be a number from {low:g} to {high:g}, not {value!r}.")


def _detect(
    baseband: Baseband, prns: list[int], max_doppler: float, false_alarm: float
) -> tuple[list[Replica], AnyArray]:
    """Return the satellites, and the samples without them.

    Each is subtracted before the next is judged, so its cross-correlation is not taken for a satellite.
    A PRN whose peak vanishes that way is searched again, because the peak may have hidden a true one.
    """
    rest = baseband.samples.copy()
    weights = baseband.weights(rest)
    weighted = filtered(rest, weights)
    search = Search(baseband, weighted)
    threshold = search.threshold(false_alarm, len(prns), max_doppler)
    found: list[tuple[Replica, float]] = []
    while prns:
        peaks = search.peaks(prns, max_doppler, threshold)
        prns = []
        for peak in peaks:
            if search.confirm(peak) <= threshold:
                prns.append(peak.prn)
                continue
            replica = Replica(baseband, peak.prn, peak.step * search.spacing, search.delay(peak))
            replica.tune(weighted, reach=search.spacing + 120)
            cn0 = replica.fit(rest, weights)
            if any(_is_echo(replica.doppler - other.doppler, cn0 / level) for other, level in found):
                continue
            found.append((replica, cn0))
            rest -= replica.signal
            weighted = filtered(rest, weights)
            search = Search(baseband, weighted)
        if len(prns) == len(peaks):
            break
    return [replica for replica, _ in found], rest


def _is_echo(offset: float, ratio: float) -> bool:
    """Whether a peak may be what is left of a far stronger satellite, whose lines are 1 kHz apart."""
    return ratio < 10**-2.4 and abs((offset + 500) % 1000 - 500) < 40
