"""Choosing how to open a file."""

from pathlib import Path

from ..errors import JamEdgeError
from ..files import PathLike
from . import names
from .formats import SampleFormat
from .raw import RawFile
from .recording import Recording

# Extensions that name a raw format. Those like .bin and .dat do not.
_RAW_FORMATS = {
    ".cfile": "cf32",
    ".complex": "cf32",
    **{f".{name}": name for name in ("cf32", "fc32", "cf64", "ci16", "cs16", "sc16", "ci8", "cs8", "cu8")},
}
# Read as raw samples, these would give a wrong result.
_CONTAINERS = {".wav", ".npy", ".npz", ".mat", ".csv", ".sigmf", ".gz", ".xz", ".zip"}


def read(path: PathLike, sample_rate: float | None = None, format: str | None = None) -> Recording:
    """Open a SigMF or raw IQ recording, without loading its samples.

    A given ``sample_rate`` (Hz) or ``format`` (``"ci16"``, ``"cf32"``...) wins over what the file says.
    """
    file = Path(path)
    try:
        if meta := _find_metadata(file):
            from .sigmf_reading import read_sigmf  # slow to import, and raw files do without

            return read_sigmf(meta, sample_rate, format)
        return _read_raw(file, sample_rate, format)
    except OSError as error:
        raise JamEdgeError(f"Cannot read {error.filename or file}: {error.strerror or error}.") from error


def is_recording(path: PathLike) -> bool:
    """Whether a file found in a folder looks like a recording. Of a SigMF pair, only the metadata does."""
    file = Path(path)
    if file.name.startswith(".") or not file.name.lower().endswith(names.EXTENSIONS) or not file.is_file():
        return False
    return file.suffix.lower() == names.META or not names.partner(file, names.META).exists()


def _find_metadata(file: Path) -> Path | None:
    """The SigMF metadata for either file of a pair, or for their common name."""
    if file.suffix.lower() == ".sigmf-meta":
        return file
    if file.suffix == ".sigmf-data":
        meta = file.with_suffix(".sigmf-meta")
    elif file.is_file():
        return None
    else:
        meta = Path(f"{file}.sigmf-meta")
    return meta if meta.exists() else None


def _read_raw(file: Path, sample_rate: float | None, format: str | None) -> RawFile:
    size, suffix = file.stat().st_size, file.suffix.lower()
    if not file.is_file():
        raise JamEdgeError(
            f"{file} is {'a folder' if file.is_dir() else 'not a plain file'}: name a recording."
        )
    if not size:
        raise JamEdgeError(f"{file} is empty.")
    if suffix in _CONTAINERS:
        raise JamEdgeError(f"Cannot read {suffix} files: save {file} as a SigMF pair or as raw IQ.")
    format = _RAW_FORMATS.get(suffix) if format is None else format
    if format is None:
        wanted = "--format (such as ci8, ci16 or cf32)" + (" and --rate" if sample_rate is None else "")
        raise JamEdgeError(f"{file} does not say how its samples are stored: pass {wanted}.")
    stored = SampleFormat.named(format)
    if sample_rate is None:
        raise JamEdgeError(f"{file} gives no sample rate: pass --rate (sample_rate= in Python).")
    return RawFile(file, stored, sample_rate)
