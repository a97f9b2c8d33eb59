"""The driver for the RFSoC4x2's base overlay: one tone, and four inputs that are captured in turn."""

import math
from contextlib import ExitStack
from functools import partial
from typing import Any

import numpy as np

from ...errors import JamEdgeError
from ...samples import AnyArray
from ..converters import configure_converters
from ..dma import DmaReceiver
from . import designs as d
from .loading import PrebuiltBackend
from .resampling import down_convert


def fit_tone(loop: AnyArray) -> tuple[float, float]:
    """Return the cycles a sample and the amplitude of int16 ``(n, 2)``, which must be one tone."""
    signal, times = loop @ [1, 1j], np.arange(len(loop))
    step = np.angle(np.vdot(signal[:-1], signal[1:]))
    if len(loop) > 1:
        step += np.polyfit(times, np.unwrap(np.angle(signal * np.exp(-1j * step * times))), 1)[0]
    steady = signal * np.exp(-1j * step * times)
    amplitude = float(abs(steady.mean()))
    if steady.var() > 0.5 + 1e-6 * amplitude**2:  # rounding, and anything under -60 dBc
        raise JamEdgeError(
            "The base overlay has no waveform memory, so it plays only one steady tone: "
            "play cw, or use RFSoC-MTS or the jam_edge overlay."
        )
    return float(step / (2 * np.pi)), amplitude


class BaseBackend(PrebuiltBackend):
    """Makes a tone with the DAC's mixer, and decimates each capture in software."""

    design = d.BASE

    def play(self, loop: AnyArray, seconds: float) -> None:
        cycles, amplitude = fit_tone(loop)
        hertz = self.capabilities.center_frequency + cycles * self.capabilities.sample_rate
        gain = int(amplitude / math.sqrt(2) + 0.1)  # it goes to both I and Q, and must not round up to clip

        def load() -> None:
            try:
                self._dac.MixerSettings["Freq"] = hertz / 1e6
                self._dac.UpdateEvent(self.platform.xrfdc.EVENT_MIXER)
            except RuntimeError as error:
                raise JamEdgeError(f"The DAC did not tune ({error}): open the radio again.") from error
            self._amplitude.write(d.AMPLITUDE_GAIN, gain << 16 | gain)

        self.switch.on(load, seconds)

    def capture(self, samples: int) -> AnyArray:
        self.switch.expire()
        wide = np.array([_receive(*receiver) for receiver in self._receivers])
        return np.ascontiguousarray(down_convert(wide, d.BASE_FACTOR)[:, :samples])

    def _start(self, resources: ExitStack) -> list[tuple[Any, int]]:
        def dma(name: str) -> DmaReceiver:
            receiver = DmaReceiver(self._overlay, name, (d.BASE_BEATS, d.BASE_BEAT_SAMPLES))
            resources.callback(receiver.close)
            return receiver

        if np.lib.NumpyVersion(np.__version__).major > 1:
            raise JamEdgeError(f"pynq's buffers fail with numpy {np.__version__}: pip install 'numpy<2'.")
        # Blocks go by their full names: the first use of `overlay.radio` would retune every converter.
        rfdc, board = self._rfdc(d.BASE_RFDC), self.platform.board
        configure_converters(self.platform.xrfdc, rfdc, board, self.capabilities.center_frequency)
        self._dac = rfdc.dac_tiles[board.dac.tile].blocks[board.dac.block]
        self._amplitude = self._map(d.BASE_AMPLITUDE)
        self._receivers = [
            (self._map(r.packets), dma(r.real.name), dma(r.imag.name)) for r in d.BASE_RECEIVERS
        ]
        for packets, _, _ in self._receivers:
            packets.write(d.PACKET_BEATS, d.BASE_BEATS)
        return [(self._amplitude, 1)]


def _receive(packets: Any, real: DmaReceiver, imag: DmaReceiver) -> AnyArray:
    """One input's packet. I and Q have a DMA each, and both must be armed before the trigger rises."""
    wide = np.empty((d.BASE_BEATS, d.BASE_BEAT_SAMPLES), np.complex64)

    def receive_imag() -> None:
        wide.imag = imag.receive(d.BASE_BEATS, partial(packets.write, d.PACKET_TRIGGER, 1))

    try:
        wide.real = real.receive(d.BASE_BEATS, receive_imag)
    finally:
        packets.write(d.PACKET_TRIGGER, 0)
    return wide.ravel()
