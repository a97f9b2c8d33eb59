"""Text tables as people save them: finding the separator, the header and the rows."""

import csv
import json
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass

from ..errors import JamEdgeError
from .layout import find_pair
from .request import Request

MAX_TABLE_BYTES = 2**27
_REAL = r"(?:(?:\d(?:[\d.,']| (?=\d{3}))*|[.,]\d+)(?:e[-+]?\d+)?|nan|inf)"
NUMBER = re.compile(rf"\(?[-+]?{_REAL}(?:[ij]|\s*[-+]\s*{_REAL}[ij])?\)?", re.IGNORECASE)
_FILLER = ' \t,;|"\x1a\0'  # all that an empty row holds
_COMMENT = re.compile(r'[ "]*(?:#(?!N/A|[A-Z/0]+[!?])|%|//|!|; )')  # but not a spreadsheet's #VALUE!
_NO_NAMES = re.compile(r"Radix|^\S+[:=] [-\d.]+$")  # an ILA's second row, or a setting such as gain: 30
_STARTS = frozenset("-0123456789")  # of nearly every row, which spares it a closer look
_SPARE = 256  # the most lines above the rows, and the number that show how the rows are written


@dataclass(frozen=True)
class Table:
    """Rows of text under a preamble. The cells of ``rows`` are unquoted, and split by ``separator``."""

    lines: list[str]
    preamble: list[str]
    headers: list[list[str]]  # the lines of the preamble that have a cell for each column
    rows: list[str]
    separator: str | None  # None is white space
    numeric: list[bool]
    radixes: list[str]  # of a Vivado ILA export

    def cells(self, row: str) -> list[str]:
        """The cells of a row."""
        return [cell.strip() for cell in row.split(self.separator)]

    def line_of(self, row: int) -> int:
        """The line of the file that holds a row, from 1."""
        kept = [n for n, line in enumerate(self.lines, 1) if _is_kept(line)]
        return kept[sum(map(_is_kept, self.preamble)) + row]


def load_table(request: Request) -> Table:
    """Split a file into its preamble and its rows."""
    request.check_size(request.file.stat().st_size, MAX_TABLE_BYTES)
    data = request.file.read_bytes()
    text = unicodedata.normalize("NFKC", data.decode(json.detect_encoding(data), "replace")).replace("−", "-")
    lines = text.splitlines()
    kept = [line for line in lines if line[:1] in _STARTS or _is_kept(line)]
    # The later rows show the layout, because the first may be a preamble.
    body = kept[min(len(kept) // 2, _SPARE) :][:_SPARE]
    separator = _separator(body, kept[0]) if body else ","
    shapes = Counter(_shape(line, separator) for line in body).most_common(1)
    shape = shapes[0][0] if shapes else ()
    first, radixes, under_names = None, [], False
    for n, line in enumerate(lines[:_SPARE]):
        if re.search(r"\bRadix\s*-\s*[A-Z]{3}", line):
            first, radixes = n + 1, [cell.split("-")[-1].strip().upper() for cell in _split(line, separator)]
            shape = (True,) * len(radixes)
            break
        if first is None and _is_kept(line):
            cells = _split(line, separator)
            # Under the names of I and Q, a row with a bad cell is still a row.
            if _is_row(cells, shape) or (under_names and any(_shape(line, separator))):
                first = n
            under_names = len(cells) == len(shape) and bool(find_pair(cells))
    if first is None or not any(shape):
        raise JamEdgeError(f"{request.file} holds no columns of numbers within its first {_SPARE} lines.")
    preamble = lines[:first]
    rows = kept[sum(map(_is_kept, preamble)) :]
    # A last line that was cut off, or a few of text, cost nothing else.
    for _ in range(8):
        if rows and not _is_row(_split(rows[-1], separator), shape, bool(radixes)):
            rows.pop()
    if text.endswith(tuple(rows[-1:])) and _is_cut(rows[-16:], separator):
        rows.pop()
    if not rows:
        raise JamEdgeError(f"{request.file} holds no samples.")
    named = (_split(line.lstrip("#%/! "), separator) for line in preamble if line.strip(_FILLER))
    headers = [cells for cells in named if len(cells) == len(shape) and not _NO_NAMES.search(" ".join(cells))]
    if '"' in text and any('"' in row for row in rows):
        rows, separator = ["\x1f".join(_split(row, separator)) for row in rows], "\x1f"
    return Table(lines, preamble, headers, rows, separator, list(shape), radixes)


def _is_kept(line: str) -> bool:
    return bool(line.strip(_FILLER)) and not _COMMENT.match(line)


def _separator(body: list[str], top: str) -> str | None:
    def most(pattern: str) -> bool:
        return 2 * sum(bool(re.search(pattern, line)) for line in body) > len(body)

    for mark in ";\t|":
        if most(rf"[^\s,]\s*{re.escape(mark)}\s*\S"):
            return mark
    if not most(",") or most(r'^[^,]*\d,\d+(?:[eE]\S+)?"?\s+"?[-+]?\d+,\d'):
        return "," if most(r"\s[-+]\s") else None
    # One column with decimal commas, or two of integers? Integers are never written as -0 or 07.
    if most(r"^\s*-?\d+,\d+(?:[eE]\S+)?\s*$") and not any(",-" in line for line in body):
        lone = "," not in top and not NUMBER.fullmatch(top.strip()) and len(top.split()) == 1
        return ";" if lone or any(re.search(r"^-0,|,0\d", line) for line in body) else ","
    return ","


def _split(line: str, separator: str | None) -> list[str]:
    """The cells of a line, without quotes or empty cells at its end."""
    if separator is None:
        return line.replace('"', "").split()
    try:
        cells = [
            cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        ]
    except csv.Error:
        return [line]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _shape(line: str, separator: str | None) -> tuple[bool, ...]:
    return tuple(len(cell) < 99 and bool(NUMBER.fullmatch(cell)) for cell in _split(line, separator))


def _is_cut(rows: list[str], separator: str | None) -> bool:
    """Whether the last number has lost digits that all those above it have."""
    *above, last = (len(re.split("[.,-]", row.split(separator)[-1].replace("e-", "e+"))[-1]) for row in rows)
    return len(above) > 8 and len(set(above)) == 1 and last < above[0] and above[0] > 3


def _is_row(cells: list[str], shape: tuple[bool, ...], any_radix: bool = False) -> bool:
    wanted = [cell for cell, numeric in zip(cells, shape, strict=False) if numeric]
    return len(cells) == len(shape) and all(
        NUMBER.fullmatch(c) or (any_radix and c.isalnum()) for c in wanted
    )
