"""NumPy's .npy, which stays on disk, and .npz, which is loaded. Nothing is unpickled."""

import math
import zipfile
import zlib
from tokenize import TokenError
from typing import IO, Any

import numpy as np

from ..errors import JamEdgeError
from ..samples import AnyArray
from .layout import MAX_ROWS, ArrayFile, from_variables
from .request import Request

_BAD_HEADER = (ValueError, TypeError, SyntaxError, TokenError, OverflowError, IndexError)


def read_npy(request: Request) -> ArrayFile:
    """Open a .npy file. If it is cut off, the whole rows that remain are read."""
    name, path = request.file, request.file.resolve()
    try:
        with path.open("rb") as file:
            shape, by_column, dtype = _header(file)
            offset = file.tell()
    except _BAD_HEADER as error:
        raise JamEdgeError(f"{name} is not a NumPy file, or its header is damaged.") from error
    if dtype.kind not in "iufc":
        what = "pickled objects, which are never loaded" if dtype.hasobject else f"{dtype.name} values"
        raise JamEdgeError(f"{name} holds {what}: save the samples as an array of numbers.")
    rows, *row = [n for n in (shape[::-1] if by_column else shape) if n != 1] or [1]
    present = min(rows, (path.stat().st_size - offset) // max(math.prod(row) * dtype.itemsize, 1))
    if present < rows and row and present <= MAX_ROWS:
        raise JamEdgeError(f"{name} is cut off, and only {present} of its {rows:,} rows are whole.")
    if not present * math.prod(row):
        raise JamEdgeError(f"{name} holds no samples.")

    def mapped() -> AnyArray:
        try:
            array = np.asarray(np.memmap(path, dtype, "r", offset, (present, *row)))
        except (OSError, ValueError) as error:
            raise JamEdgeError(f"Cannot read {name}: it has changed since it was opened.") from error
        return array.T if by_column else array

    return ArrayFile(request, mapped)


def read_npz(request: Request) -> ArrayFile:
    """Load the arrays of numbers in a .npz file, and open the one that holds the samples."""
    variables = {}
    try:
        with zipfile.ZipFile(request.file) as archive:
            members = [info for info in archive.infolist() if info.filename.endswith(".npy")]
            request.check_size(sum(info.file_size for info in members))
            for info in members:
                with archive.open(info) as file:
                    shape, by_column, dtype = _header(file)
                    if dtype.kind in "iufc":
                        values = np.frombuffer(file.read(info.file_size), dtype)
                        variables[info.filename[:-4]] = values.reshape(shape, order="F" if by_column else "C")
    except (*_BAD_HEADER, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise JamEdgeError(f"{request.file} is not a NumPy archive, or is damaged or cut off.") from error
    return from_variables(request, variables)


def _header(file: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    npy: Any = np.lib.format
    read = npy.read_array_header_1_0 if npy.read_magic(file)[0] == 1 else npy.read_array_header_2_0
    shape, by_column, dtype = read(file)
    if min(shape, default=0) < 0:
        raise ValueError
    return shape, by_column, dtype
