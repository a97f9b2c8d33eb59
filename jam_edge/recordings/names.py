"""What a file's name says about it."""

import re
from pathlib import Path
from typing import NamedTuple

META, DATA = ".sigmf-meta", ".sigmf-data"
ARCHIVES = (".sigmf", ".sigmf.gz", ".sigmf.xz", ".sigmf.zip", ".sigmf.tar", ".sigmf.tar.gz")
TABLES = (".csv", ".tsv")
PACKED = (".gz", ".xz", ".zip", ".bz2", ".zst", ".7z", ".rar", ".tar", ".tgz", ".flac", ".xlsx", ".h5")

_OWN_NAMES = ("cf32", "fc32", "cf64", "ci32", "ci16", "cs16", "sc16", "cu16", "ci8", "cs8", "sc8", "cu8")
# Extensions that name a raw format. Those like .bin and .dat do not.
_RAW_FORMATS = {f".{name}": name for name in _OWN_NAMES} | {
    ".cfile": "cf32",
    ".cs32": "ci32",
    ".complex": "cf32",  # Universal Radio Hacker, which counts the bits of I and Q together
    ".complex16s": "ci8",
    ".complex16u": "cu8",
    ".complex32s": "ci16",
    ".complex32u": "cu16",
}
_OTHERS = (".wav", ".rf64", ".npy", ".npz", ".mat", ".bin", ".dat", ".raw", ".iq")
EXTENSIONS = (META, DATA, *ARCHIVES, *TABLES, *_RAW_FORMATS, *_OTHERS)

_NUMBER = r"(\d+(?:\.\d+)?)"
_GQRX = re.compile(r"gqrx_\d{8}_\d{6}_(\d+)_(\d+)_fc")
_RTL_433 = re.compile(rf"(?:^|[_-]){_NUMBER}m(?:hz)?_{_NUMBER}k(?:$|[_ -])")
_RATE = re.compile(rf"(?:^|[_ -]){_NUMBER}([kmg]?)sps(?:$|[_ -])")
_TUNED = re.compile(rf"_{_NUMBER}([kmg]?)hz_(?:iq|rf)")  # SDR# and HDSDR
MULTIPLES = {"": 1.0, "k": 1e3, "m": 1e6, "g": 1e9}


class Named(NamedTuple):
    """The facts in a name. Each is ``None`` unless a recorder's convention gives it."""

    format: str | None
    sample_rate: float | None
    center_frequency: float | None


def from_name(file: Path) -> Named:
    """Read an extension, and the names that Gqrx, rtl_433, SDR# and HDSDR give."""
    format, stem = _RAW_FORMATS.get(file.suffix.lower()), file.stem.lower()
    if match := _GQRX.search(stem):
        return Named(format or "cf32", float(match[2]) or None, float(match[1]))
    if match := _RTL_433.search(stem):
        return Named(format, float(f"{match[2]}e3") or None, float(f"{match[1]}e6"))
    rate, tuned = (
        float(match[1]) * MULTIPLES[match[2]] if match else None
        for match in (_RATE.search(stem), _TUNED.search(stem))
    )
    return Named(format, rate, tuned)


def partner(file: Path, suffix: str) -> Path:
    """The other file of a SigMF pair, in the same letter case."""
    return file.with_suffix(suffix.upper() if file.suffix.isupper() else suffix)
