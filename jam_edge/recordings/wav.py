"""WAV and RF64. The chunks are walked here, because audio libraries stop at the first one with samples."""

import re
import struct
from array import array
from typing import BinaryIO

from ..errors import JamEdgeError
from .formats import SampleFormat
from .raw import RawFile
from .request import Request

_PCM, _FLOAT, _EXTENSIBLE = 1, 3, 0xFFFE
_NUMBERS = {(_PCM, 1): "u8", (_PCM, 2): "i16", (_PCM, 3): "i32", (_PCM, 4): "i32"}
_NUMBERS |= {(_FLOAT, 4): "f32", (_FLOAT, 8): "f64"}
_CHUNK = struct.Struct("<4sI")
_CHUNK_NAME = re.compile(rb"[\w ]{4}")
_USUAL = (b"data", b"LIST", b"auxi", b"id3 ")
_TAG_BYTES = 256  # what a tagger may leave after the last chunk


def read_wav(request: Request) -> RawFile:
    """Open a WAV file. Two channels are I and Q, and one is real."""
    name = request.file
    try:
        with name.open("rb") as file:
            chunks, runs = _walk(file, name.stat().st_size)
        coding, tracks, rate, _, frame_bytes = struct.unpack_from("<HHIIH", chunks[b"fmt "])
        if coding == _EXTENSIBLE:
            (coding,) = struct.unpack_from("<H", chunks[b"fmt "], 24)
        width = frame_bytes // tracks
    except (struct.error, KeyError, ZeroDivisionError, ValueError) as error:
        raise JamEdgeError(f"{name} is not a WAV file, or its headers are damaged.") from error
    if not runs:
        raise JamEdgeError(f"{name} holds no samples.")
    format = request.format
    if format is None:
        if (coding, width) not in _NUMBERS:
            raise JamEdgeError(f"{name} is compressed: save it as integer or float PCM.")
        number = _NUMBERS[coding, width]
        if tracks > 2 and tracks % 2 == 0:
            raise JamEdgeError(
                f"{name} has {tracks} channels: pass --format c{number} if they are pairs of I and Q, "
                f"or --format r{number} if they are real."
            )
        format = SampleFormat.named(("c" if tracks == 2 else "r") + number)
    # SpectraVue, HDSDR and SDRuno store the centre frequency after two times. Others store XML there.
    extra = chunks.get(b"auxi", b"")
    center = int.from_bytes(extra[32:36], "little") if extra[1:2] == b"\x07" else None
    return RawFile(
        name,
        format,
        request.rate(rate),
        request.center(center),
        channels=tracks if not format.is_complex else tracks // 2 if tracks % 2 == 0 else tracks,
        runs=runs,
        packed=width == 3 and format.component == "<i4",
    )


def _walk(file: BinaryIO, end: int) -> tuple[dict[bytes, bytes], "array[int]"]:
    """The start of each chunk that describes the samples, and the offset and size of each that holds some."""
    if file.read(12)[8:] != b"WAVE":
        raise ValueError
    chunks: dict[bytes, bytes] = {}
    runs, at = array("q"), 12
    while header := _header(file, at):
        kind, size = header
        at += _CHUNK.size
        if kind in (b"fmt ", b"ds64", b"auxi"):
            chunks[kind] = file.read(min(size, 64))
        elif kind == b"data":
            if size == 0xFFFFFFFF and b"ds64" in chunks:
                (size,) = struct.unpack_from("<Q", chunks[b"ds64"], 8)
            size = min(size, end - at)
            after = at + size + size % 2
            following = _header(file, after)
            sound = following and (following[0] in _USUAL or after + following[1] <= end)
            if not runs and not sound and (not size or end - after > _TAG_BYTES):
                size = end - at  # the recorder was stopped before it wrote the size, or passed 4 GiB
            runs.extend((at, size))
        at += size + size % 2
    if end - at > _TAG_BYTES and len(runs) > 2:
        raise ValueError
    return chunks, runs


def _header(file: BinaryIO, at: int) -> tuple[bytes, int] | None:
    file.seek(at)
    header = file.read(_CHUNK.size)
    return _CHUNK.unpack(header) if len(header) == _CHUNK.size and _CHUNK_NAME.match(header) else None
