"""The bench: a DAC and a splitter, or a scenario's antennas, then a cable and a real receiver for each."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import scipy.fft
from numpy.random import Generator

from ..array.geometry import SPEED_OF_LIGHT, unit_vector
from ..samples import AnyArray, ComplexArray, FloatArray, check_rate, to_float
from .gps import ca_signal
from .receiver import Receiver
from .scenario import Bearing, Mismatch, Scenario

CHANNELS = 4
NOISE_DBFS = -50.0
LOSS_DB = 10.0  # so a source at -20 dBFS arrives at a JNR of 20 dB, and none can clip the ADC

_SHORTEST_BLOCK = 256  # the receiver's slow flaws need a span to have a spectrum


@dataclass(frozen=True)
class Channel:
    """The path from the DAC to one ADC."""

    gain_db: float
    delay: float  # seconds; it also turns the carrier's phase
    receiver: Receiver
    phase: float = 0.0  # degrees, besides the delay's


@dataclass(frozen=True)
class _Loop:
    """A repeating signal: its spectrum at each input, and what each channel has made of that."""

    spectra: ComplexArray
    arrivals: dict[tuple[int, Channel, float], ComplexArray] = field(default_factory=dict)


def typical_channel(rng: Generator) -> Channel:
    """A cable of about a metre into an RFSoC input, whose flaws are mild."""
    receiver = Receiver(
        noise_dbfs=NOISE_DBFS,
        passband=0.92,
        filter_order=12,
        ripple_db=rng.uniform(0.02, 0.1),
        tilt_db=rng.uniform(-0.3, 0.3),
        late_noise_db=-15,
        spurs=tuple((rng.uniform(-0.4, 0.4), rng.uniform(-34, -26)) for _ in range(2)),
        dc_db=rng.uniform(-32, -24),
        image_dbc=rng.uniform(-70, -60),
        phase_noise=0.002,
        compression=0.005,
    )
    return Channel(rng.uniform(-0.3, 0.3) - LOSS_DB, rng.uniform(4.5e-9, 5.5e-9), receiver)


def mismatched_channels(mismatch: Mismatch, count: int, center_frequency: float) -> list[Channel]:
    """Typical receivers, behind paths that differ only as ``mismatch`` says."""
    rng, channels = np.random.default_rng(mismatch.seed), []
    for _ in range(count):
        gain_db, phase, skew, ripple_db = rng.normal(
            0, [mismatch.gain_db, mismatch.phase, mismatch.skew, mismatch.ripple_db]
        )
        receiver = replace(typical_channel(rng).receiver, ripple_db=ripple_db, tilt_db=0)
        channels.append(Channel(gain_db - LOSS_DB, skew, receiver, phase + 360 * center_frequency * skew))
    return channels


class Bench:
    """Holds the DAC's loop. ``seed`` fixes the noise of each capture in turn, and the default channels."""

    def __init__(
        self,
        sample_rate: float,
        center_frequency: float,
        seed: int = 0,
        channels: Sequence[Channel] | None = None,
        scenario: Scenario | None = None,
    ) -> None:
        self.sample_rate = check_rate(sample_rate)
        self.center_frequency = center_frequency
        self.scenario = scenario or Scenario()
        self._rng = np.random.default_rng(seed)
        if scenario and not channels:
            channels = mismatched_channels(scenario.mismatch, len(scenario.array), center_frequency)
        self.channels = tuple(channels or (typical_channel(self._rng) for _ in range(CHANNELS)))
        self._jammers = [
            self._at_antennas(j.loop(self.sample_rate) * _level(j.jnr_db), j.direction)
            for j in self.scenario.jammers
        ]
        self.load(np.zeros((1, 2), np.int16))

    def load(self, loop: AnyArray) -> None:
        """Give the DAC a loop of int16 ``(n, 2)``. It rounds them to its 14 bits."""
        self._dac = self._at_antennas(np.round(to_float(loop) * 2**13) / 2**13, self.scenario.source)

    def capture(self, samples: int, *, source_on: bool = True, detuning: Sequence[float] = ()) -> AnyArray:
        """Return int16 ``(channels, samples, 2)``, with 14 bits at the top, from a random point of each loop.

        ``detuning`` is where each channel sees the DAC's 0 Hz, in Hz, if their mixers disagree.
        """
        n = scipy.fft.next_fast_len(max(samples, _SHORTEST_BLOCK))
        loops = [self._dac] * source_on + self._jammers
        starts = [int(self._rng.integers(loop.spectra.shape[1])) for loop in loops]
        signals = self._satellites(n)
        captured = np.empty((len(self.channels), samples, 2), np.int16)
        offsets = detuning or [0.0] * len(self.channels)
        for index, (signal, channel, offset) in enumerate(zip(signals, self.channels, offsets, strict=True)):
            for loop, start in zip(loops, starts, strict=True):
                signal += np.resize(np.roll(self._arriving(loop, index, offset), -start), n)
            if offset:
                signal *= np.exp(2j * np.pi * offset / self.sample_rate * np.arange(n))
            digitized = channel.receiver.digitize(channel.receiver.front_end(signal, self._rng))
            captured[index] = 32768 * digitized[:samples].view(np.float32).reshape(-1, 2)
        return captured

    def _at_antennas(self, loop: ComplexArray, direction: Bearing | None) -> _Loop:
        """A plane wave reaches each element at its own time. A splitter feeds all alike."""
        spectrum = scipy.fft.fft(loop)
        if direction is None:
            return _Loop(np.broadcast_to(spectrum, (len(self.channels), len(loop))))
        array = self.scenario.array
        frequencies = array.frequency + np.fft.fftfreq(len(loop), 1 / self.sample_rate)
        turns = np.outer(array.positions @ unit_vector(*direction) / SPEED_OF_LIGHT, frequencies)
        return _Loop(spectrum * np.exp(2j * np.pi * turns).astype(np.complex64))

    def _arriving(self, loop: _Loop, index: int, offset: float) -> ComplexArray:
        """A loop after one channel's cable and filter. Filtering it whole leaves no seam."""
        key = index, self.channels[index], offset
        if key not in loop.arrivals:
            sent = np.fft.fftfreq(loop.spectra.shape[1], 1 / self.sample_rate)
            loop.arrivals[key] = scipy.fft.ifft(loop.spectra[index] * self._response(key[1], sent, offset))
        return loop.arrivals[key]

    def _response(self, channel: Channel, sent: FloatArray, offset: float = 0.0) -> ComplexArray:
        """The gain from the DAC's full scale to noise of unit power."""
        seen = (sent + offset) / self.sample_rate
        gain = 10 ** ((channel.gain_db - channel.receiver.noise_dbfs) / 20) * channel.receiver.response(seen)
        turns = channel.phase / 360 - (self.center_frequency + sent) * channel.delay
        return np.where(np.abs(seen) <= 0.5, gain * np.exp(2j * np.pi * turns), 0).astype(np.complex64)

    def _satellites(self, n: int) -> ComplexArray:
        """They are narrow, so each channel has one gain for them."""
        signals = np.zeros((len(self.channels), n), np.complex64)
        for satellite in self.scenario.satellites:
            gains = np.concatenate([self._response(channel, np.zeros(1)) for channel in self.channels])
            gains *= self.scenario.array.steering(*satellite.direction)
            gains *= _level(satellite.cn0_dbhz - 10 * np.log10(self.sample_rate))
            code = ca_signal(satellite.prn, self.sample_rate, n, satellite.doppler, satellite.code_phase)
            signals += gains[:, None] * code
        return signals


def _level(jnr_db: float) -> np.float32:
    """The amplitude at the DAC that would arrive with this JNR."""
    return np.float32(10 ** ((jnr_db + NOISE_DBFS + LOSS_DB) / 20))
