"""Runs the self-test on any radio."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ..errors import JamEdgeError
from ..radio.protocol import Radio
from . import checks
from .checks import Check
from .readings import Reading, Tone

_SAMPLES = 16384
_SPAN = 163.84e6  # Hz, or the sample rate if that is less
_TONES = (-0.29, -0.14, 0.04, 0.19, 0.33)  # of the span: near enough to unwrap 15 ns between cables
_SECONDS = 5.0  # for each tone, should this program stop first
_LOOP_CHECKS = ("port map", "frequency", "polarity")


def self_test(opener: Callable[[], Radio], *, transmit: bool, looped: Sequence[str] = ()) -> Iterator[Check]:
    """Open a radio, yield each check's verdict, and close it. A radio's error is a failed check.

    With ``transmit``, the DAC plays tones into the ``looped`` inputs, by default all.
    """
    yield checks.versions()
    try:
        radio = opener()
    except JamEdgeError as error:
        yield Check("start", "fail", str(error))
        return
    with radio:
        if unknown := [port for port in looped if port not in radio.ports]:
            raise JamEdgeError(f"There is no input {unknown[0]!r}: choose from {', '.join(radio.ports)}.")
        verdicts = [
            Check(
                "start",
                "pass",
                f"{radio.channels} inputs at {radio.sample_rate / 1e6:g} MS/s; no clock fault reported.",
            )
        ]
        try:
            verdicts += _measure(radio, transmit, looped or radio.ports)
        except JamEdgeError as error:
            verdicts.append(
                Check("capture", "fail", str(error), tuple(p for p in radio.ports if p in str(error)))
            )
    yield from verdicts  # the DAC is off by now, however slowly the caller reads


def _measure(radio: Radio, transmit: bool, looped: Sequence[str]) -> list[Check]:
    quiet = _read(radio)
    readings, tones = list(quiet), []
    for fraction in _TONES if transmit else ():
        sent = _play(radio, fraction)
        for reading, before in zip(_read(radio), quiet, strict=True):
            readings.append(reading)
            if line := reading.added(before):
                tones.append(Tone(sent, reading, line))
    radio.stop()
    verdicts = [checks.synchronization(radio), checks.inputs(quiet)]
    found = checks.reached(tones, len(_TONES), {reading.port for reading in readings if reading.clips})
    if not transmit:
        verdicts += [Check(name, "skip", "It needs the DAC, which stayed off.") for name in _LOOP_CHECKS]
    elif found:
        verdicts += [
            checks.port_map(radio.ports, looped, found),
            checks.frequency(found),
            checks.polarity(radio, found),
        ]
    else:
        verdicts.append(checks.port_map(radio.ports, looped, found))
        verdicts += [Check(name, "skip", "No input receives the tone.") for name in _LOOP_CHECKS[1:]]
    return [
        *verdicts,
        checks.clipping(readings),
        checks.spurs(quiet, [t for own in found.values() for t in own]),
    ]


def _read(radio: Radio) -> list[Reading]:
    raw = radio.capture(min(_SAMPLES, radio.max_capture)).raw
    return [
        Reading(port, own, radio.sample_rate, radio.center_frequency)
        for port, own in zip(radio.ports, raw, strict=True)
    ]


def _play(radio: Radio, fraction: float) -> float:
    """Play one tone, which every radio can, and return its frequency."""
    length = radio.max_loop
    cycles = round(fraction * min(_SPAN / radio.sample_rate, 1) * length)
    radio.play(np.exp(2j * np.pi * cycles / length * np.arange(length)), seconds=_SECONDS)
    return cycles / length * radio.sample_rate
