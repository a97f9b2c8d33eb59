"""The bench: a DAC, an attenuator and a splitter, then a cable and a real receiver for each channel."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy.fft
from numpy.random import Generator

from ..samples import AnyArray, ComplexArray, check_rate, to_float
from .receiver import Receiver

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


class Bench:
    """Holds the DAC's loop. ``seed`` fixes the channels, and the noise of each capture in turn."""

    def __init__(
        self,
        sample_rate: float,
        center_frequency: float,
        seed: int = 0,
        channels: Sequence[Channel] | None = None,
    ) -> None:
        self.sample_rate = check_rate(sample_rate)
        self.center_frequency = center_frequency
        self._rng = np.random.default_rng(seed)
        self.channels = tuple(channels or (typical_channel(self._rng) for _ in range(CHANNELS)))
        self.load(np.zeros((1, 2), np.int16))

    def load(self, loop: AnyArray) -> None:
        """Give the DAC a loop of int16 ``(n, 2)``. It rounds them to its 14 bits."""
        self._spectrum = scipy.fft.fft(np.round(to_float(loop) * 2**13) / 2**13)
        self._arrivals: dict[tuple[Channel, float], ComplexArray] = {}

    def capture(self, samples: int, *, source_on: bool = True, detuning: Sequence[float] = ()) -> AnyArray:
        """Return int16 ``(channels, samples, 2)``, with 14 bits at the top, from a random point of the loop.

        ``detuning`` is where each channel sees the DAC's 0 Hz, in Hz, if their mixers disagree.
        """
        n = scipy.fft.next_fast_len(max(samples, _SHORTEST_BLOCK))
        start = int(self._rng.integers(len(self._spectrum))) if source_on else 0
        captured = np.empty((len(self.channels), samples, 2), np.int16)
        offsets = detuning or [0.0] * len(self.channels)
        for row, channel, offset in zip(captured, self.channels, offsets, strict=True):
            signal = self._arriving(channel, offset, start, n) if source_on else np.zeros(n, np.complex64)
            digitized = channel.receiver.digitize(channel.receiver.front_end(signal, self._rng))
            row[:] = 32768 * digitized[:samples].view(np.float32).reshape(-1, 2)
        return captured

    def _arriving(self, channel: Channel, offset: float, start: int, n: int) -> ComplexArray:
        if (channel, offset) not in self._arrivals:
            self._arrivals[channel, offset] = self._filtered_loop(channel, offset)
        loop = self._arrivals[channel, offset]
        signal = np.tile(np.roll(loop, -start), -(-n // len(loop)))[:n]
        if offset:
            signal *= np.exp(2j * np.pi * offset / self.sample_rate * np.arange(n))
        return signal

    def _filtered_loop(self, channel: Channel, offset: float) -> ComplexArray:
        """The loop after cable and filter, against noise of unit power. Filtering it whole leaves no seam."""
        sent = np.fft.fftfreq(len(self._spectrum), 1 / self.sample_rate)
        seen = (sent + offset) / self.sample_rate
        gain = 10 ** ((channel.gain_db - channel.receiver.noise_dbfs) / 20) * channel.receiver.response(seen)
        phase = np.exp(-2j * np.pi * (self.center_frequency + sent) * channel.delay)
        response = np.where(np.abs(seen) <= 0.5, gain * phase, 0).astype(np.complex64)
        return np.asarray(scipy.fft.ifft(self._spectrum * response))
