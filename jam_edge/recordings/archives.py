"""SigMF archives. A plain one is read in place, and no member's name is ever used as a path."""

import json
import lzma
import shutil
import tarfile
import tempfile
import weakref
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from ..errors import JamEdgeError
from .names import DATA, META
from .raw import RawFile
from .request import Request, listed
from .sigmf_reading import check_metadata_size, open_dataset

# What the standard library raises on a damaged archive.
DAMAGE = (
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    ValueError,
    RuntimeError,
)
_COMPRESSED = (b"\x1f\x8b", b"\xfd7zXZ", b"BZh9")


class _Member(NamedTuple):
    name: PurePosixPath
    size: int
    content: IO[bytes]
    offset: int | None  # where it lies in the archive, if it can be read in place


def read_archive(request: Request) -> RawFile:
    """Open the recording in an archive. Compressed samples are unpacked to a temporary file."""
    with ExitStack() as scratch:
        try:
            recording = _open(request, scratch)
        except DAMAGE as error:
            raise JamEdgeError(f"{request.file} is not a SigMF archive, or is damaged or cut off.") from error
        weakref.finalize(recording, scratch.pop_all().close)
        return recording


def _open(request: Request, scratch: ExitStack) -> RawFile:
    found: list[str] = []
    metadata, dataset = None, None
    for member in _members(request.file):
        name, suffix = member.name.stem, member.name.suffix.lower()
        if name.startswith("._") or suffix not in (META, DATA):
            continue
        found += [name] if suffix == META else []
        if request.recording not in (None, name):
            continue
        if suffix == META:
            check_metadata_size(request.file, member.size)
            metadata = name, json.loads(member.content.read(member.size))
        elif dataset is None and member.offset is not None:
            dataset = name, request.file, member.offset, member.size
        elif dataset is None:
            dataset = name, _unpack(request.file, member, scratch), 0, member.size
    if found and sum(request.recording in (None, name) for name in found) != 1:
        raise JamEdgeError(
            f"{request.file} holds {listed(found)}: choose one with --format recording=NAME, or unpack it."
        )
    if metadata is None or dataset is None or metadata[0] != dataset[0]:
        raise JamEdgeError(f"{request.file} holds no pair of {META} and {DATA}: it may be cut off.")
    return open_dataset(request, metadata[1], *dataset[1:])


def _members(file: Path) -> Iterator[_Member]:
    with file.open("rb") as start:
        magic = start.read(6)
    if magic.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(file) as zipped:
            for info in zipped.infolist():
                with zipped.open(info) as content:
                    yield _Member(PurePosixPath(info.filename), info.file_size, content, None)
        return
    plain = not magic.startswith(_COMPRESSED)
    with tarfile.open(file, "r:" if plain else "r:*") as tar:
        for entry in tar:
            if entry.size < 0:
                raise ValueError
            if entry.isfile() and (stream := tar.extractfile(entry)):
                offset = entry.offset_data if plain and not entry.issparse() else None
                yield _Member(PurePosixPath(entry.name), entry.size, stream, offset)
        while not plain and tar.fileobj and tar.fileobj.read(2**20):
            pass  # the checksum comes last


def _unpack(archive: Path, member: _Member, scratch: ExitStack) -> Path:
    folder = Path(tempfile.mkdtemp(prefix="jam_edge-"))
    scratch.callback(shutil.rmtree, folder, ignore_errors=True)
    if member.size > (free := shutil.disk_usage(folder).free) * 0.9:
        raise JamEdgeError(
            f"{archive} unpacks to {member.size / 1e9:,.1f} GB, but {folder.parent} has {free / 1e9:,.1f} GB "
            "free: set TMPDIR to a larger disk."
        )
    with (folder / "samples").open("wb") as file:
        shutil.copyfileobj(member.content, file, 2**20)
    return folder / "samples"
