"""Choosing how to open a file."""

import re
from dataclasses import replace
from pathlib import Path

from ..errors import JamEdgeError
from ..files import PathLike
from . import names
from .formats import SampleFormat
from .matlab import read_mat
from .numpy_files import read_npy, read_npz
from .raw import RawFile
from .recording import Recording
from .request import Request
from .table_columns import read_table
from .wav import read_wav


def read(path: PathLike, sample_rate: float | None = None, format: str | None = None) -> Recording:
    """Open a recording: SigMF, raw IQ, WAV, NumPy, MATLAB or CSV.

    A given ``sample_rate`` (Hz) or ``format`` (``"ci16"``, ``"cf32"``...) wins over what the file says.
    ``format`` also says where the samples are, as in ``"columns=I,Q"`` or ``"variable=rx"``.
    """
    request = Request.parse(Path(path), sample_rate, format)
    try:
        if meta := find_metadata(request.file):
            from .sigmf_reading import read_sigmf  # slow to import, and other files do without

            return read_sigmf(replace(request, file=meta))
        return _read_file(request)
    except OSError as error:
        cause = str(error.strerror or error).rstrip(".")
        raise JamEdgeError(f"Cannot read {error.filename or request.file}: {cause}.") from error


def is_recording(path: PathLike) -> bool:
    """Whether a file found in a folder looks like a recording. Of a SigMF pair, only the metadata does."""
    file = Path(path)
    if file.name.startswith(".") or not file.name.lower().endswith(names.EXTENSIONS) or not file.is_file():
        return False
    return find_metadata(file) in (None, file)


def find_metadata(file: Path) -> Path | None:
    """The SigMF metadata for either file of a pair, or for their common name."""
    if file.suffix.lower() == names.META:
        return file
    if not file.is_file() and file.suffix.lower() != names.DATA:
        meta = Path(f"{file}{names.META}")
        return meta if meta.exists() else None
    if not (meta := names.partner(file, names.META)).is_file():
        return None
    if file.suffix.lower() == names.DATA:
        return meta
    # Metadata may describe a file of any name, which it then gives as core:dataset.
    with meta.open("rb") as text:
        return (
            meta
            if re.search(rb'"core:dataset"\s*:\s*"%s"' % re.escape(bytes(Path(file.name))), text.read(2**20))
            else None
        )


def _read_file(request: Request) -> Recording:
    file, name = request.file, request.file.name.lower()
    size = file.stat().st_size
    if not file.is_file():
        raise JamEdgeError(
            f"{file} is {'a folder' if file.is_dir() else 'not a plain file'}: name a recording."
        )
    if not size:
        raise JamEdgeError(f"{file} is empty.")
    with file.open("rb") as start:
        magic = start.read(12)
    if name.endswith(names.ARCHIVES):
        from .archives import read_archive

        return read_archive(request)
    if magic[8:] == b"WAVE" or name.endswith((".wav", ".rf64")):
        return read_wav(request)
    if magic.startswith(b"\x93NUMPY") or name.endswith(".npy"):
        return read_npy(request)
    if magic.startswith(b"MATLAB ") or name.endswith(".mat"):
        return read_mat(request)
    if name.endswith(".npz"):
        return read_npz(request)
    if name.endswith(names.PACKED):
        raise JamEdgeError(
            f"Cannot read {file.suffix} files: unpack {file}, or save it as SigMF, WAV or CSV."
        )
    named = names.from_name(file).format
    if name.endswith((*names.TABLES, ".txt")) or (not named and _is_text(file)):
        return read_table(request)
    if not (stored := request.format or (SampleFormat.named(named) if named else None)):
        rate = request.sample_rate or names.from_name(file).sample_rate
        wanted = "--format (such as ci8, ci16 or cf32)" + ("" if rate else " and --rate")
        raise JamEdgeError(f"{file} does not say how its samples are stored: pass {wanted}.")
    return RawFile(file, stored, request.rate(), request.center())


def _is_text(file: Path) -> bool:
    """Whether a file such as a .dat holds lines of numbers, which must not be read as bytes."""
    with file.open("rb") as start:
        head = start.read(4096)
    return bool(re.fullmatch(rb"[\t\r\n -~]+", head)) and len(re.findall(rb"\d\s*\n", head)) > 8
