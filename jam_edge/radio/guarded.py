"""The one implementation of ``Radio``: argument checks and DAC safety around a backend."""

import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral, Real

from numpy.typing import ArrayLike

from ..errors import JamEdgeError
from ..recordings.recording import Recording
from ..samples import AnyArray, ComplexArray
from . import termination
from .backend import ArrayBlocks, Backend
from .dac import dac_samples
from .fixed_point import integer_weights, mean_covariance
from .protocol import DEFAULT_LEVEL_DBFS, DEFAULT_SECONDS, Radio
from .software_blocks import SoftwareBlocks

MIN_SECONDS = 0.001
MAX_SECONDS = 600.0


def _shut_down(backend: Backend) -> None:
    try:
        backend.mute()
    finally:
        termination.forget(backend)
        backend.close()


class GuardedRadio(Radio):
    """A ``Radio`` that threads may share, and that shuts down when closed, dropped or left open at exit."""

    def __init__(self, backend: Backend, *, may_transmit: bool = True) -> None:
        self.backend = backend
        self._may_transmit = may_transmit
        self._blocks = backend if isinstance(backend, ArrayBlocks) else SoftwareBlocks(backend)
        self._steered = False
        self._steered_epoch: str | None = None
        self._lock = threading.RLock()
        self._finalizer = weakref.finalize(self, _shut_down, backend)
        termination.watch(backend)

    @property
    def sample_rate(self) -> float:
        return self.backend.capabilities.sample_rate

    @property
    def center_frequency(self) -> float:
        return self.backend.capabilities.center_frequency

    @property
    def channels(self) -> int:
        return self.backend.capabilities.channels

    @property
    def coherent(self) -> bool:
        return self.backend.capabilities.coherent

    @property
    def max_capture(self) -> int:
        return self.backend.capabilities.max_capture

    @property
    def max_loop(self) -> int:
        return self.backend.capabilities.max_loop

    @property
    def ports(self) -> tuple[str, ...]:
        return self.backend.capabilities.ports

    @property
    def tones_only(self) -> bool:
        return self.backend.capabilities.tones_only

    @property
    def epoch(self) -> str | None:
        return self.backend.capabilities.epoch

    @property
    def playing(self) -> bool:
        with self._lock:
            return self._finalizer.alive and self.backend.playing

    def play(
        self, waveform: ArrayLike, level_dbfs: float = DEFAULT_LEVEL_DBFS, seconds: float = DEFAULT_SECONDS
    ) -> None:
        with self._muting_on_error():
            if not self._may_transmit:
                raise JamEdgeError(
                    "A board transmits only into a cable or a shielded chamber: "
                    'once that is so, open it with open_radio("board", cabled=True).'
                )
            if not isinstance(seconds, Real) or not MIN_SECONDS <= float(seconds) <= MAX_SECONDS:
                raise JamEdgeError(
                    f"A waveform plays for {MIN_SECONDS:g} to {MAX_SECONDS:g} seconds, not {seconds!r}."
                )
            loop = dac_samples(waveform, level_dbfs, self.max_loop)
            termination.watch(self.backend)  # again, as the program may have set handlers since
            self.backend.mute()
            self.backend.play(loop, float(seconds))

    def stop(self) -> None:
        with self._lock:
            if self._finalizer.alive:
                self.backend.mute()

    def capture(self, samples: int, *, combined: bool = False) -> Recording:
        with self._muting_on_error():
            capture = self._capture_combined if combined else self.backend.capture
            return Recording(capture(self._count(samples)), self.sample_rate, self.center_frequency)

    def covariance(self, samples: int) -> ComplexArray:
        with self._muting_on_error():
            self._require_coherence()
            count = self._count(samples)
            return mean_covariance(self._blocks.covariance_sums(count), count)

    def steer(self, weights: ArrayLike) -> None:
        with self._muting_on_error():
            self._require_coherence()
            integers = integer_weights(weights, self.channels)
            self._steered = False  # a failed swap may or may not have happened
            self._blocks.steer(integers)
            self._steered, self._steered_epoch = True, self.epoch

    def close(self) -> None:
        with self._lock:
            self._finalizer()

    def __enter__(self) -> "GuardedRadio":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        state = "playing" if self.playing else "silent" if self._finalizer.alive else "closed"
        return (
            f"<Radio: {self.channels} channels, {self.sample_rate / 1e6:g} MS/s "
            f"at {self.center_frequency / 1e6:g} MHz, {state}>"
        )

    def _capture_combined(self, samples: int) -> AnyArray:
        self._require_coherence()
        if not self._steered:
            raise JamEdgeError("The combiner has no weights: call steer() first.")
        output = self._blocks.capture_combined(samples)
        if self.epoch != self._steered_epoch:  # the capture itself may have restarted the converters
            raise JamEdgeError(
                "The channels' phases changed when the converters restarted, so the weights are stale: "
                "measure the covariance and steer again."
            )
        return output

    def _count(self, samples: int) -> int:
        if not isinstance(samples, Integral) or not 1 <= int(samples) <= self.max_capture:
            raise JamEdgeError(
                f"This radio captures a whole number of samples from 1 to {self.max_capture:,}, "
                f"not {samples!r}."
            )
        return int(samples)

    def _require_coherence(self) -> None:
        if not self.coherent:
            raise JamEdgeError(
                "This radio's channels are not sampled together, so they cannot steer a null: "
                "use a coherent radio, such as the jam_edge or the RFSoC-MTS overlay."
            )

    @contextmanager
    def _muting_on_error(self) -> Iterator[None]:
        with self._lock:
            if not self._finalizer.alive:
                raise JamEdgeError("The radio is closed: open it again with open_radio().")
            try:
                yield
            except BaseException:
                self.backend.mute()
                raise
