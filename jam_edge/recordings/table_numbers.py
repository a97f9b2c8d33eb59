"""The numbers in a table's cells: decimal commas, complex numbers and the radixes of a Vivado ILA."""

import re
from collections.abc import Callable, Iterator
from itertools import repeat

import numpy as np

from ..errors import JamEdgeError
from ..samples import AnyArray
from .request import Request, listed
from .tables import Table

_BASES = {"HEX": 16, "OCTAL": 8, "BINARY": 2, "UNSIGNED": 10}
_MARKS = {"comma": ",", "point": "."}


def read_columns(request: Request, table: Table, header: list[str], places: list[int]) -> AnyArray:
    """The chosen columns, shaped ``(rows, columns)``: integers if the format says so, else floats."""
    _check_widths(request, table)
    if table.radixes:
        columns = np.stack([_probe(request, table, header[n], n) for n in places], axis=1)
    else:
        columns = _decimal(request, table, places)
    if not (finite := np.isfinite(columns)).all():
        line = table.line_of(int(finite.all(axis=1).argmin()))
        raise JamEdgeError(f"Line {line:,} of {request.file} holds NaN or an infinite value.")
    if request.format and request.format.component.kind in "iu" and columns.dtype.kind == "f":
        with np.errstate(invalid="ignore"):
            whole = columns.astype(request.format.component)
        return whole if np.array_equal(whole, columns) else columns
    return columns


def _check_widths(request: Request, table: Table) -> None:
    """Refuse a row with more cells than the others, whose values would land in the wrong columns."""
    if table.separator and len(set(map(str.count, table.rows, repeat(table.separator)))) == 1:
        return
    for n, row in enumerate(table.rows):
        if any(row.split(table.separator)[len(table.numeric) :]) and any(
            table.cells(row)[len(table.numeric) :]
        ):
            raise JamEdgeError(f"Line {table.line_of(n):,} of {request.file} has more cells than the others.")


def _decimal(request: Request, table: Table, places: list[int]) -> AnyArray:
    some = [table.cells(row) for row in table.rows[:: max(len(table.rows) // 512, 1)]]
    cells = [row[n] for row in some for n in places if n < len(row)]
    marks: dict[int, str] = {}
    if table.separator != ",":
        mark = _decimal_mark(request, cells)
        marks = {ord(mark): ".", ord("." if mark == "," else ","): "_"}
    if any(cell.endswith(("i", "j", "i)", "j)")) for cell in cells):
        return _each(request, table, places, lambda c: complex(_plain(c, marks).replace("i", "j")))
    try:
        rows = map(str.replace, table.rows, repeat(","), repeat(".")) if marks.get(44) == "." else table.rows
        if marks.get(44) == "." and any("." in cell for cell in cells):
            raise ValueError
        return np.loadtxt(rows, delimiter=table.separator, usecols=places, comments=None, ndmin=2)
    except ValueError:
        return _each(request, table, places, lambda cell: float(_plain(cell, marks)))


def _plain(cell: str, marks: dict[int, str]) -> str:
    """A number as Python writes it. Only a mark before three digits can be one between thousands."""
    cell = cell.translate(marks).replace(" ", "").replace("'", "_")
    if "_" in cell and re.search(r"_(?!\d{3}(?!\d))|^\W*0_", cell):
        raise ValueError
    return cell


def _decimal_mark(request: Request, cells: list[str]) -> str:
    if request.decimal:
        if request.decimal not in _MARKS:
            raise JamEdgeError(
                f"Unknown decimal mark {request.decimal!r}: use decimal=comma or decimal=point."
            )
        return _MARKS[request.decimal]
    marked = [cell for cell in cells if "," in cell or "." in cell]
    certain = [cell for cell in marked if not re.fullmatch(r"[-+]?[1-9]\d{0,2}[.,]\d{3}", cell)]
    for cell in certain or marked:
        if not certain and len(marked) < len(cells):
            raise JamEdgeError(
                f"In {request.file}, {listed([cell])} may be a fraction or over a thousand: "
                "pass --format decimal=comma or decimal=point."
            )
        last = max(",.", key=cell.rfind)
        grouped = re.fullmatch(r"[-+]?\d+([.,]\d{3}){2,}", cell) and cell.count(last) > 1
        return ",.".replace(last, "") if grouped else last
    return "."


def _each(request: Request, table: Table, places: list[int], parse: Callable[[str], complex]) -> AnyArray:
    """Parse cell by cell, which is slow, but can name the line that is wrong."""

    def values() -> Iterator[complex]:
        for n, row in enumerate(table.rows):
            cells = row.split(table.separator)
            try:
                yield from [parse(cells[place].strip()) for place in places]
            except (ValueError, IndexError, OverflowError) as error:
                raise JamEdgeError(
                    f"Line {table.line_of(n):,} of {request.file} lacks a number ({listed([row])}): "
                    "mend or remove it."
                ) from error

    return np.array(list(values())).reshape(-1, len(places))


def _probe(request: Request, table: Table, name: str, place: int) -> AnyArray:
    """An ILA probe. Its bits are two's complement, or offset binary if UNSIGNED, unless the format says."""
    radix = table.radixes[place]
    if radix not in _BASES:
        return _decimal(request, table, [place])[:, 0]
    values = _each(request, table, [place], lambda cell: float(int(cell, _BASES[radix])))[:, 0]
    if bits := re.search(r"\[(\d{1,3}):(\d{1,3})\]$", name):
        width = abs(int(bits[1]) - int(bits[2])) + 1
    else:
        width = 8 * max(-(-int(values.max()).bit_length() // 8), 1)
    if width > 32 or values.max() >= 2**width:
        raise JamEdgeError(
            f"In {request.file}, {listed([name])} is too wide for a sample: probe I and Q apart."
        )
    half = float(2 ** (width - 1))
    readings: dict[str, AnyArray] = {"i": (values + half) % (2 * half) - half, "u": values - half}
    if request.format and request.format.component.kind in readings:
        return readings[request.format.component.kind] / half
    usual, other = (readings[kind] for kind in ("ui" if radix == "UNSIGNED" else "iu"))
    if usual.var() > 4 * other.var():
        raise JamEdgeError(
            f"In {request.file}, {listed([name])} may be two's complement or offset binary: "
            "pass --format ci16:columns=I,Q or cu16:columns=I,Q (ri16 or ru16 for one column)."
        )
    return usual / half
