"""What the user says about a file, which wins over what the file says."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ..errors import JamEdgeError
from .formats import SampleFormat
from .names import from_name

MAX_LOADED_BYTES = 2**30
_KEYS = ("variable", "columns", "recording", "decimal")


@dataclass(frozen=True)
class Request:
    """A file, with the rate and the parts of ``--format``, such as ``ci16:columns=I,Q``."""

    file: Path
    sample_rate: float | None = None
    format: SampleFormat | None = None
    variable: str | None = None
    columns: str | None = None
    recording: str | None = None
    decimal: str | None = None

    @classmethod
    def parse(cls, file: Path, sample_rate: float | None, format: str | None) -> "Request":
        """Split ``format``. A colon within a value stays, as in ``columns=adc[15:0]``."""
        stored, choices = None, {}
        for part in [] if format is None else re.split(rf":(?=(?:{'|'.join(_KEYS)})=)", str(format)):
            key, equals, value = part.partition("=")
            if not equals:
                stored = SampleFormat.named(part)
            elif key in _KEYS and value:
                choices[key] = value
            else:
                raise JamEdgeError(f"Unknown format {part!r}: use one such as columns=I,Q or variable=NAME.")
        return cls(file, sample_rate, stored, **choices)

    def rate(self, stated: float | None = None) -> float:
        """The user's rate, or else the one stated in the file, or else the one in its name."""
        if self.sample_rate is not None:
            return self.sample_rate
        if rate := stated or from_name(self.file).sample_rate:
            return rate
        raise JamEdgeError(f"{self.file} gives no sample rate: pass --rate (sample_rate= in Python).")

    def center(self, stated: float | None = None) -> float | None:
        """The centre frequency stated in the file, or else the one in its name."""
        return stated or from_name(self.file).center_frequency

    def check_size(self, size: int, limit: int = MAX_LOADED_BYTES) -> None:
        """Refuse what is too large for a format that has to be loaded whole."""
        if size > limit:
            raise JamEdgeError(
                f"{self.file} is past the limit of {limit >> 20:,} MiB for its format: "
                "save the samples as SigMF, raw IQ or a .npy of one dimension, which have none."
            )


def listed(names: Iterable[str]) -> str:
    """A file's own names, made short and printable for a message."""
    shown = [repr(name[:40])[1:-1] for name in names]
    return ", ".join(shown[:12]) + (f" and {len(shown) - 12:,} more" if len(shown) > 12 else "")
