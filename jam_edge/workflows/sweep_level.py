"""Finds the DAC level that gives a JNR, by measuring the input with the DAC on and off."""

import math
from dataclasses import dataclass

import numpy as np

from ..errors import JamEdgeError
from ..radio.dac import MAX_LEVEL_DBFS, MIN_LEVEL_DBFS
from ..radio.protocol import Radio
from ..samples import AnyArray, ComplexArray, to_float

DIRECT_DB = 0.0  # a weaker JNR hides in the noise's own spread, so it is measured here and scaled
_FAINTEST_DB = -10.0  # the least that counts as a measurement
_FIRST_DBFS, _STRIDE_DB = -60.0, 20.0  # an unknown path is approached from below
_CLOSE_DB, _TOLERANCE_DB = 0.2, 1.0
_HEADROOM_DB = 1.0  # for the peaks between samples
_TRIES = 8
_AVERAGED, _MOST_CAPTURES = 65536, 8


class Unreachable(JamEdgeError):
    """The bench works, but cannot give this waveform at this JNR."""


@dataclass(frozen=True)
class Level:
    """A DAC level, and the JNR that it gives."""

    level_dbfs: float
    jnr_db: float


class Leveller:
    """Takes the noise of one input with the DAC off, then sets levels against it."""

    def __init__(self, radio: Radio, channel: int) -> None:
        self._radio, self._channel = radio, channel
        self._gain_db: float | None = None  # the last JNR less its level, which is the next first guess
        radio.stop()
        quiet = self._samples()
        self._quiet, self._noise = float(np.mean(np.abs(quiet) ** 2)), float(np.var(quiet))
        if not self._noise:
            raise JamEdgeError(
                f"{radio.ports[channel]} gives a constant, with no noise: run jam-edge selftest."
            )

    def find(self, loop: ComplexArray, jnr_db: float) -> Level:
        """The level at which ``loop`` arrives with ``jnr_db``. The DAC is off afterwards."""
        crest_db = 10 * math.log10(np.abs(loop).max() ** 2 / np.mean(np.abs(loop) ** 2))
        highest = min(MAX_LEVEL_DBFS, -crest_db - _HEADROOM_DB)
        target = max(jnr_db, DIRECT_DB)
        guess = _FIRST_DBFS if self._gain_db is None else target - self._gain_db
        level = min(max(guess, MIN_LEVEL_DBFS), highest)
        found = self._measure(loop, level)
        for _ in range(_TRIES):
            following = min(max(level + min(target - found, _STRIDE_DB), MIN_LEVEL_DBFS), highest)
            if abs(target - found) <= _CLOSE_DB or following == level:
                break
            level, found = following, self._measure(loop, following)
        if found < _FAINTEST_DB:
            raise JamEdgeError(
                f"Too little reaches {self._radio.ports[self._channel]} to measure, at {level:.0f} dBFS: "
                "check the cable, or use less attenuation."
            )
        self._gain_db = found - level
        if jnr_db < DIRECT_DB:
            scaled = min(max(jnr_db - self._gain_db, MIN_LEVEL_DBFS), highest)
            level, found = scaled, scaled + self._gain_db
        if abs(found - jnr_db) <= _TOLERANCE_DB:
            return Level(level, found)
        if level == MIN_LEVEL_DBFS:
            raise Unreachable(f"The DAC's lowest level still gives {found:.0f} dB: add attenuation.")
        if level == highest:
            raise Unreachable(f"The DAC's highest level gives only {found:.0f} dB.")
        raise Unreachable(f"The JNR does not follow the level, and stayed at {found:.0f} dB.")

    def _measure(self, loop: ComplexArray, level_dbfs: float) -> float:
        try:
            self._radio.play(loop, level_dbfs)
            samples = self._samples()
        finally:
            self._radio.stop()
        added = float(np.mean(np.abs(samples) ** 2)) - self._quiet
        return 10 * math.log10(max(added / self._noise, 1e-10))

    def _samples(self) -> AnyArray:
        """A whole loop where the radio holds one, so that pulses count in their true share."""
        samples = min(_AVERAGED, self._radio.max_capture)
        count = min(_AVERAGED // samples, _MOST_CAPTURES)
        captures = [self._radio.capture(samples).section(0, samples, self._channel) for _ in range(count)]
        return to_float(np.concatenate(captures))
