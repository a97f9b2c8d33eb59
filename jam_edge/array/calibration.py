"""How the channels differ from one of them, as a value and as a file."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from types import EllipsisType

import numpy as np
from numpy.typing import ArrayLike

from ..drawable import Drawable
from ..errors import JamEdgeError
from ..files import PathLike
from ..samples import ComplexArray, as_channels, check_rate, to_float
from ..settings_file import read_settings, write_settings
from .geometry import MAX_ELEMENTS

_NEGLIGIBLE = 1e-3  # samples: 0.18° at the band's edge
_EDGE = 32  # samples that a fractional delay spoils at each end
_MOST_DB = 120
_SAME = 1e-6


@dataclass(frozen=True)
class Calibration(Drawable):
    """Channel ``k`` gives ``response[k]`` times what the reference does, ``delay[k]`` seconds later.

    ``phase`` is in degrees at the centre frequency, and ``polarity`` is -1 where a further 180° applies.
    ``epoch`` names the start-up of a radio whose channels change with each one.
    """

    gain_db: Sequence[float]
    phase: Sequence[float]
    delay: Sequence[float]
    polarity: Sequence[int]
    sample_rate: float
    center_frequency: float | None = None
    epoch: str | None = None
    reference: int = 0
    has_delays: bool = True  # false if the source was too narrow to give them

    def __post_init__(self) -> None:
        try:
            table = np.array([self.gain_db, self.phase, self.delay, self.polarity], float)
        except (TypeError, ValueError) as error:
            raise JamEdgeError("Every channel needs one gain, phase, delay and polarity.") from error
        if table.ndim != 2 or not 2 <= table.shape[1] <= MAX_ELEMENTS:
            raise JamEdgeError(f"A calibration has 2 to {MAX_ELEMENTS} channels.")
        if not np.isfinite(table).all() or np.abs(table[0]).max() > _MOST_DB or np.abs(table[2]).max() > 1:
            raise JamEdgeError(f"Values must be finite, gains within {_MOST_DB} dB and delays within 1 s.")
        if (np.abs(table[3]) != 1).any():
            raise JamEdgeError("Every polarity must be 1 or -1.")
        if self.reference not in range(table.shape[1]):
            raise JamEdgeError(f"The reference must be a channel from 0 to {table.shape[1] - 1}.")
        gain_db, phase, delay, polarity = map(tuple, table.tolist())
        vars(self).update(gain_db=gain_db, phase=phase, delay=delay, polarity=tuple(map(int, polarity)))
        vars(self).update(sample_rate=check_rate(self.sample_rate), reference=int(self.reference))

    def __len__(self) -> int:
        return len(self.gain_db)

    @cached_property
    def response(self) -> ComplexArray:
        """Each channel's complex gain at the centre frequency, which multiplies the steering vector."""
        size = np.multiply(self.polarity, 10 ** (np.array(self.gain_db) / 20))
        response: ComplexArray = size * np.exp(1j * np.radians(self.phase))
        response.flags.writeable = False
        return response

    @cached_property
    def skewed(self) -> bool:
        """Whether the delays differ enough that samples need ``align``."""
        return (max(self.delay) - min(self.delay)) * self.sample_rate > _NEGLIGIBLE

    @property
    def margins(self) -> tuple[int, int]:
        """How many samples ``align`` drops from the start and from the end, given at least 256."""
        delays = np.multiply(self.delay, self.sample_rate)
        edge = _EDGE if np.ptp(delays - np.round(delays)) > _NEGLIGIBLE else 0
        return edge, edge + int(np.ptp(np.round(delays)))

    @property
    def notes(self) -> tuple[str, ...]:
        """What to know before relying on it."""
        narrow = (
            "A tone or another narrow source cannot give delays, so the phases hold only near its frequency:"
            " calibrate with wideband noise to measure them."
        )
        return () if self.has_delays else (narrow,)

    def align(self, iq: ArrayLike) -> ComplexArray:
        """Return complex samples without the delays, and with ``response`` still in them.

        The result is shorter by the spread of the delays, and by up to 32 samples at each end.
        """
        samples = as_channels(iq)
        self.check(len(samples))
        return advance(to_float(samples), np.multiply(self.delay, self.sample_rate))

    def check(
        self,
        channels: int,
        sample_rate: float | None = None,
        center_frequency: float | None = None,
        epoch: str | EllipsisType | None = ...,
    ) -> None:
        """Refuse samples that this calibration does not describe. What is left out passes.

        So does ``None``, except as an epoch: there it means a radio that is the same at every start.
        """
        if channels != len(self):
            raise JamEdgeError(
                f"The calibration is for {len(self)} channels, not {channels}: calibrate again."
            )
        for name, ours, theirs in (
            ("sample rate", self.sample_rate, sample_rate),
            ("centre frequency", self.center_frequency, center_frequency),
        ):
            if ours is not None and theirs is not None and not math.isclose(ours, theirs, rel_tol=_SAME):
                raise JamEdgeError(
                    f"The calibration is for a {name} of {ours / 1e6:.9g} MHz, not {theirs / 1e6:.9g} MHz:"
                    " calibrate again with these settings."
                )
        if epoch is not ... and epoch != self.epoch:
            raise JamEdgeError(
                "The calibration is stale, as the radio's channels have restarted since: calibrate again."
            )

    def channel_records(self) -> list[dict[str, float]]:
        """Each channel's values, by name."""
        rows = zip(self.gain_db, self.phase, self.delay, self.polarity, strict=True)
        return [dict(zip(("gain_db", "phase", "delay", "polarity"), row, strict=True)) for row in rows]

    def save(self, path: PathLike) -> None:
        """Write JSON, atomically."""
        names = "sample_rate", "center_frequency", "epoch", "reference"
        values = {name: getattr(self, name) for name in names}
        values["delays"] = "measured" if self.has_delays else "unknown"
        write_settings(path, "calibration", values | {"channels": self.channel_records()})

    @classmethod
    def load(cls, path: PathLike) -> "Calibration":
        """Read what ``save`` wrote."""
        with read_settings(path, "calibration") as file:
            channels = file.tables("channels", MAX_ELEMENTS)
            return cls(
                [channel.number("gain_db") for channel in channels],
                [channel.number("phase") for channel in channels],
                [channel.number("delay") for channel in channels],
                [channel.integer("polarity", low=-1, high=1) for channel in channels],
                file.number("sample_rate"),
                file.number("center_frequency") if "center_frequency" in file else None,
                file.text("epoch") if "epoch" in file else None,
                file.integer("reference", 0),
                file.text("delays", "measured", ("measured", "unknown")) == "measured",
            )


def advance(samples: ComplexArray, delays: ArrayLike) -> ComplexArray:
    """Move each row earlier by its delay in samples, and keep the span that all rows cover."""
    whole = np.round(np.asarray(delays)).astype(int)
    fraction = np.asarray(delays) - whole
    starts = whole - whole.min()
    length = samples.shape[1] - int(starts.max())
    if length < 1:
        raise JamEdgeError(
            f"The channels are up to {starts.max():,} samples apart, so {samples.shape[1]:,} samples"
            " do not overlap: give more."
        )
    shifted = np.stack([row[start : start + length] for row, start in zip(samples, starts, strict=True)])
    rows: ComplexArray = shifted.astype(np.complex64, copy=False)
    if np.ptp(fraction) <= _NEGLIGIBLE:
        return rows

    import scipy.fft

    edge = min(_EDGE, length // 8)
    taper = np.sin(np.pi / 2 * (np.arange(edge) + 0.5) / max(edge, 1)) ** 2  # so that the ends do not ring
    rows[:, :edge] *= taper
    rows[:, length - edge :] *= taper[::-1]
    size = scipy.fft.next_fast_len(length)
    angles = np.outer(2 * np.pi * fraction, np.fft.fftfreq(size)).astype(np.float32)
    spectra = scipy.fft.fft(rows, size) * (np.cos(angles) + 1j * np.sin(angles))
    return np.ascontiguousarray(scipy.fft.ifft(spectra, overwrite_x=True)[:, edge : length - edge])
