"""How samples are stored, under SigMF's names: ``cu8``, ``ci16``, ``cf32_be``, ``ri8``..."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import JamEdgeError
from ..samples import AnyArray, full_scale, is_paired

_NAME = re.compile(r"([cr])(f32|f64|[iu]8|[iu]16|[iu]32)(?:_(le|be))?")
_ALIASES = {"cs8": "ci8", "cs16": "ci16", "sc8": "ci8", "sc16": "ci16", "fc32": "cf32"}


@dataclass(frozen=True)
class SampleFormat:
    """The type of one stored number, and whether the numbers come as I and Q."""

    component: np.dtype[Any]
    is_complex: bool

    @classmethod
    def named(cls, name: str) -> "SampleFormat":
        """Parse a name. Without ``_le`` or ``_be`` it is little-endian."""
        lower = str(name).lower()
        match = _NAME.fullmatch(_ALIASES.get(lower, lower))
        if not match:
            raise JamEdgeError(
                f"Unknown sample format {name!r}: use one such as cu8, ci8, ci16, cf32 or ri8."
            )
        kind, number, order = match.groups()
        return cls(np.dtype(f"{'>' if order == 'be' else '<'}{number[0]}{int(number[1:]) // 8}"), kind == "c")

    @classmethod
    def of(cls, raw: AnyArray) -> "SampleFormat":
        """The format that holds these samples exactly."""
        component = raw.real.dtype
        kind = "c" if raw.dtype.kind == "c" or is_paired(raw) else "r"
        order = "be" if component.str[0] == ">" else "le"
        return cls.named(f"{kind}{component.kind}{8 * component.itemsize}_{order}")

    @property
    def name(self) -> str:
        """The full SigMF datatype."""
        order = {"<": "_le", ">": "_be", "|": ""}[self.component.str[0]]
        return f"{'c' if self.is_complex else 'r'}{self.component.kind}{8 * self.component.itemsize}{order}"

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of one sample: an integer pair becomes a last axis of 2."""
        if not self.is_complex:
            return self.component
        if self.component.kind == "f":
            return np.dtype(f"{self.component.str[0]}c{2 * self.component.itemsize}")
        return np.dtype((self.component, (2,)))

    def encode(self, iq: AnyArray) -> AnyArray:
        """Store complex samples in this format. Integers are scaled so that the peak is at -1 dBFS."""
        if not self.is_complex:
            raise JamEdgeError(f"{self.name} holds no Q: choose a complex format, such as ci16 or cf32.")
        if self.component.kind == "f":
            return iq.astype(self.dtype)
        pairs = np.stack([iq.real, iq.imag], axis=-1)
        scale = full_scale(self.component)
        pairs *= 10 ** (-1 / 20) * scale / (np.abs(pairs).max() or 1)
        if self.component.kind == "u":
            pairs += scale
        return np.asarray(np.rint(pairs), self.component)


def check_plausible(samples: AnyArray, name: object) -> None:
    """Refuse floats that no receiver gives, because integers read as floats look like that.

    Signed integers turn into NaN and huge values. Unsigned ones turn into tiny values of one sign.
    """
    if samples.dtype.kind not in "fc":
        return
    parts = (samples.real, samples.imag) if samples.dtype.kind == "c" else (samples,)
    with np.errstate(all="ignore"):
        values = np.concatenate([part[part != 0] for part in parts]).astype(float)
        sizes = np.abs(values[np.abs(values) < 1e24])
    if not values.size:
        return
    wild = len(values) - len(sizes) > max(len(values) / 100, 1) or not sizes.size
    if not wild and len(parts) == 2 and len(values) > 256 and not np.signbit(values).any():
        wild = sizes.max() < 1e-12 or np.median(sizes) < 1e-9 * sizes.max()
    if wild or sizes.max() < 1e-24:
        raise JamEdgeError(
            f"{name} is full of NaN or absurd values, as when integers are read as floats: "
            "pass the right --format, such as ci16, ci8 or cu8."
        )
