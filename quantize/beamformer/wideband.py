"""Random scenes with wideband jammers on channels that differ in delay, and the scores of taps in them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from jam_edge.array.beamformers import centre_tap
from jam_edge.array.geometry import Array, unit_vector
from jam_edge.samples import ComplexArray, FloatArray
from jam_edge.signals.gps import CHIP_RATE

from .scenes import complex_noise, draw_directions


@dataclass(frozen=True)
class WidebandScene:
    """One scene, on the bins of an FFT. Powers are relative to one channel's white noise."""

    array: Array
    look: tuple[float, float]
    sample_rate: float
    wanted: ComplexArray  # (channels, bins): the wanted signal's true response
    jammers: ComplexArray  # (jammers, channels, bins): each one's response times its amplitude spectrum

    def samples(self, rng: np.random.Generator, snr_db: float = -20.0) -> ComplexArray:
        """Draw ``(channels, bins)`` samples, with a wanted signal of GPS L1 C/A's spectrum."""
        signal = self.wanted * np.sqrt(self._gps_spectrum * 10 ** (snr_db / 10))
        sources = np.concatenate([signal[None], self.jammers])
        spectra = (sources * complex_noise(rng, len(sources), 1, signal.shape[1])).sum(axis=0)
        return np.asarray(np.fft.ifft(spectra, norm="ortho") + complex_noise(rng, *signal.shape))

    def sinr_loss_db(self, weights: ArrayLike, taps: int = 5) -> float:
        """The loss against the best filter of ``taps`` taps, for a white signal, with the true covariance."""
        delayed = self.jammers[:, :, None] * self._delays(taps)
        rows = delayed.reshape(len(delayed), -1, delayed.shape[-1])
        true = (rows @ rows.conj().swapaxes(1, 2)).sum(axis=0) / rows.shape[-1] + np.eye(rows.shape[1])
        arrival = (self.wanted[:, None] * self._delays(taps)).mean(axis=-1).ravel()
        best = np.vdot(arrival, np.linalg.solve(true, arrival)).real
        passed, leaked = self._outputs(weights)
        return float(10 * np.log10(best * leaked.mean() / abs(passed.mean()) ** 2))

    def gps_loss_db(self, weights: ArrayLike) -> float:
        """The loss after despreading, against the best weights for narrowband jammers of the same power."""
        centre, wanted = self.jammers[..., 0], self.wanted[:, 0]
        occupied = np.mean(self.jammers != 0)
        true = centre.T @ centre.conj() * occupied + np.eye(len(wanted))
        best = np.vdot(wanted, np.linalg.solve(true, wanted)).real
        passed, leaked = (np.mean(x * self._gps_spectrum) for x in self._outputs(weights))
        return float(10 * np.log10(best * leaked.real / abs(passed) ** 2))

    @property
    def _gps_spectrum(self) -> FloatArray:
        shape = np.sinc(np.fft.fftfreq(self.wanted.shape[1], 1 / self.sample_rate) / CHIP_RATE) ** 2
        return np.asarray(shape / shape.mean())

    def _delays(self, taps: int) -> ComplexArray:
        turns = np.outer(np.arange(taps) - centre_tap(taps), np.fft.fftfreq(self.wanted.shape[1]))
        return np.asarray(np.exp(-2j * np.pi * turns))

    def _outputs(self, weights: ArrayLike) -> tuple[ComplexArray, FloatArray]:
        """The gain on the wanted signal, and the density of jammers and noise, in each bin."""
        w = np.reshape(weights, (len(self.array), -1))
        filters = w.conj() @ self._delays(w.shape[1])
        leaked = (np.abs((filters * self.jammers).sum(axis=1)) ** 2).sum(axis=0)
        return (filters * self.wanted).sum(axis=0), leaked + (np.abs(filters) ** 2).sum(axis=0)


def draw_wideband(
    rng: np.random.Generator,
    jammers: int,
    sample_rate: float = 40e6,
    snapshots: int = 4096,
    bandwidth: float = 20e6,
    inr_db: float = 60.0,
) -> WidebandScene:
    """Draw a scene on the four-element circle.

    Each channel is off by 0.5 dB, 5° and 1 ns rms, and has a cycle of ±0.5 dB ripple over the bandwidth.
    """
    array, offsets = Array.circular(4), np.fft.fftfreq(snapshots, 1 / sample_rate)
    (look,), (where,) = draw_directions(rng, 1, jammers, 10.0, (0.0, 180.0))
    gain_db, phase, delay = rng.normal(0, [0.5, np.radians(5), 1e-9], (len(array), 3)).T[..., None]
    ripple_db = 0.5 * np.cos(2 * np.pi * (offsets / bandwidth + rng.random((len(array), 1))))
    response = 10 ** ((gain_db + ripple_db) / 20) * np.exp(1j * (phase - 2 * np.pi * offsets * delay))
    phases = unit_vector(*np.vstack([look, where]).T) @ array.phase_slopes.T
    waves = response * np.exp(1j * phases[..., None] * (1 + offsets / array.frequency))
    band = np.abs(offsets) <= bandwidth / 2
    spectrum = band * np.sqrt(10 ** (inr_db / 10) / band.mean())
    return WidebandScene(array, (look[0], look[1]), sample_rate, waves[0], waves[1:] * spectrum)
