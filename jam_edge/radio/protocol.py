"""What every radio offers."""

from types import TracebackType
from typing import Protocol, runtime_checkable

from numpy.typing import ArrayLike

from ..recordings.recording import Recording
from ..samples import ComplexArray

DEFAULT_LEVEL_DBFS = -20.0
DEFAULT_SECONDS = 30.0


@runtime_checkable
class Radio(Protocol):
    """A bench source and a receiver. The DAC is off until ``play``, and after any exit or error."""

    @property
    def sample_rate(self) -> float:
        """Complex samples a second, in both directions."""

    @property
    def center_frequency(self) -> float:
        """The frequency in Hz, at the connectors, that 0 Hz stands for."""

    @property
    def channels(self) -> int:
        """How many inputs a capture holds."""

    @property
    def coherent(self) -> bool:
        """Whether the inputs are sampled together, with phases that hold while the radio is open."""

    @property
    def max_capture(self) -> int:
        """The longest capture, in samples a channel."""

    @property
    def max_loop(self) -> int:
        """The longest waveform, in samples."""

    @property
    def ports(self) -> tuple[str, ...]:
        """The name printed by each channel's connector."""

    @property
    def tones_only(self) -> bool:
        """Whether ``play`` takes nothing but one tone."""

    @property
    def epoch(self) -> str | None:
        """A name for this opening if the channels' offsets change with each one, else ``None``."""

    @property
    def playing(self) -> bool:
        """Whether the DAC is on now."""

    def play(
        self, waveform: ArrayLike, level_dbfs: float = DEFAULT_LEVEL_DBFS, seconds: float = DEFAULT_SECONDS
    ) -> None:
        """Start looping ``waveform`` at an RMS level, for at most ``seconds``, in place of any other."""

    def stop(self) -> None:
        """Turn the DAC off."""

    def capture(self, samples: int, *, combined: bool = False) -> Recording:
        """Return the next ``samples`` of every channel, as int16 shaped ``(channels, samples, 2)``.

        With ``combined``, the one channel is ``wᴴx`` for the weights given to ``steer``.
        """

    def covariance(self, samples: int) -> ComplexArray:
        """Return the mean of ``x xᴴ`` over the next ``samples``, with full scale as 1."""

    def steer(self, weights: ArrayLike) -> None:
        """Give the combiner a complex weight for each channel. All change on the same sample."""

    def close(self) -> None:
        """Turn the DAC off and release the hardware. May be repeated."""

    def __enter__(self) -> "Radio": ...

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None: ...
