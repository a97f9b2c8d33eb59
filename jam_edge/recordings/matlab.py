"""MATLAB files up to version 7, which are loaded.

Version 5 to 7 is parsed here, because one damaged byte can crash the process in ``scipy.io.loadmat``.
"""

import struct
import warnings
import zlib
from collections.abc import Iterator

import numpy as np

from ..errors import JamEdgeError
from ..samples import AnyArray
from .layout import ArrayFile, from_variables
from .request import Request

_MATRIX, _COMPRESSED = 14, 15
_STORED = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 9: "f8", 12: "i8", 13: "u8"}
_CLASSES = dict(enumerate(("f8", "f4", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"), 6))
_STRUCT, _COMPLEX, _LOGICAL = 2, 0x800, 0x200
_HEADER_BYTES = 128
Variables = Iterator[tuple[str, AnyArray]]


def read_mat(request: Request) -> ArrayFile:
    """Load the numeric variables and struct fields, and open the one that holds the samples."""
    with request.file.open("rb") as file:
        header = file.read(_HEADER_BYTES)
    if header.startswith((b"MATLAB 7.3", b"\x89HDF", b"# Created by Octave")):
        raise JamEdgeError(f"{request.file} is in an HDF5 or text format: save it with save('-v7', ...).")
    request.check_size(request.file.stat().st_size)
    try:
        variables = dict(_version_4(request) if 0 in header[:4] else _version_5(request))
    except (ValueError, KeyError, TypeError, IndexError, struct.error, zlib.error, RecursionError) as error:
        raise JamEdgeError(f"{request.file} is not a MATLAB file, or is damaged or cut off.") from error
    return from_variables(request, variables)


def _version_4(request: Request) -> Variables:
    from scipy.io.matlab import MatReadError, loadmat

    try:
        with warnings.catch_warnings(), request.file.open("rb") as file:
            warnings.simplefilter("ignore")
            loaded = loadmat(file)
    except (MatReadError, MemoryError, OverflowError) as error:
        raise ValueError from error
    return ((k, v) for k, v in loaded.items() if isinstance(v, np.ndarray) and v.dtype.kind in "iufc")


def _version_5(request: Request) -> Variables:
    data, loaded = np.fromfile(request.file, np.uint8).data, 0
    order = {b"IM": "<", b"MI": ">"}[bytes(data[_HEADER_BYTES - 2 : _HEADER_BYTES])]
    for kind, body in _elements(data[_HEADER_BYTES:], order):
        if kind == _COMPRESSED:
            _, size = struct.unpack(f"{order}II", zlib.decompressobj().decompress(body[:4096], 8))
            request.check_size(loaded + size)
            unpacker = zlib.decompressobj()
            unpacked = unpacker.decompress(body, size + 64)
            if not unpacker.eof:
                raise ValueError
            kind, body = next(_elements(memoryview(unpacked), order), (0, body))
        if kind != _MATRIX:
            raise ValueError
        loaded += len(body)
        yield from _matrix(body, order)


def _elements(data: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    """The type and content of each element. One of up to 4 bytes shares a word between type and size."""
    at = 0
    while at < len(data):
        kind, size = struct.unpack_from(f"{order}II", data, at)
        if kind >> 16:
            yield kind & 0xFFFF, data[at + 4 : at + 4 + min(kind >> 16, 4)]
            size = 0
        elif not kind or at + 8 + size > len(data):
            raise ValueError
        else:
            yield kind, data[at + 8 : at + 8 + size]
        at += 8 + size + (0 if kind == _COMPRESSED else -size % 8)


def _matrix(body: memoryview, order: str, name: str = "") -> Variables:
    """A numeric array, or those in a struct under names such as ``capture.iq``."""
    parts = list(_elements(body, order))
    flags = struct.unpack_from(f"{order}I", parts[0][1])[0] if parts else 0
    kind = flags & 0xFF
    if kind not in (_STRUCT, *_CLASSES) or flags & _LOGICAL:
        return
    shape = np.frombuffer(parts[1][1], f"{order}u4").tolist()
    if not (name := name or _text(parts[2][1])):
        return  # MATLAB's own workspace
    if kind != _STRUCT:
        real, *imaginary = (np.frombuffer(part, order + _STORED[stored]) for stored, part in parts[3:])
        if len(imaginary) != bool(flags & _COMPLEX):
            raise ValueError
        values = real.astype(
            np.result_type(_CLASSES[kind], "c8") if imaginary else _CLASSES[kind], copy=False
        )
        if imaginary:
            values.imag = imaginary[0].reshape(real.shape)
        yield name, values.reshape(shape, order="F")
    elif set(shape) == {1}:
        (length,), names = struct.unpack(f"{order}I", parts[3][1]), parts[4][1]
        for n, (_, field) in enumerate(parts[5:]):
            yield from _matrix(field, order, f"{name}.{_text(names[n * length : (n + 1) * length])}")


def _text(name: memoryview) -> str:
    return bytes(name).partition(b"\0")[0].decode(errors="replace")
