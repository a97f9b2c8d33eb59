"""CSV as a recording: which columns hold the samples, and at what rate."""

import re
from contextlib import suppress

import numpy as np

from ..errors import JamEdgeError
from ..samples import AnyArray
from .layout import MAX_ROWS, RATE_NAME, ArrayFile, find_pair, is_axis, join, words
from .names import MULTIPLES
from .request import Request, listed
from .table_numbers import read_columns
from .tables import Table, load_table

_STATED_RATE = re.compile(
    rf"^\W*(?:{RATE_NAME})\s*(?:[_(\[]([kmg]?)(?:hz|sa?/s|sps)[)\]]?)?[\s\":=,;]+(\d+(?:[.,]\d+)?(?:e\+?\d+)?)"
    r"[\s\",;]*(?:([kmg]?)(?:hz|sa?/s|sps)?)[\s\",;]*$"
)
_SECONDS = {"s": 1.0, "sec": 1.0, "seconds": 1.0, "ms": 1e-3, "us": 1e-6, "μs": 1e-6, "ns": 1e-9}
_ILA_COUNTERS = ("sample in buffer", "sample in window", "trigger", "gap", "sample")


def read_table(request: Request) -> ArrayFile:
    """Load a column of real samples, two of I and Q, or columns of complex numbers."""
    table = load_table(request)
    header = next((cells for cells in reversed(table.headers) if find_pair(cells)), None)
    header = header or (table.headers[-1] if table.headers else [""] * len(table.numeric))
    chosen = _named(request, header) if request.columns else _evident(request, table, header)
    columns = read_columns(request, table, header, chosen)
    if len(chosen) == 1 or columns.dtype.kind == "c":
        samples = columns.T
    elif len(chosen) == 2 and (not request.format or request.format.is_complex):
        samples = join(*columns.T)
    elif request.format and not request.format.is_complex:
        samples = columns.T
    elif len(chosen) % 2 == 0:
        samples = join(columns.T[::2], columns.T[1::2])
    else:
        raise JamEdgeError(
            f"{len(chosen)} columns are not pairs of I and Q: put rf32: first if they are real."
        )
    rate = request.sample_rate or _stated_rate(table) or _timed_rate(request, table, header)
    return ArrayFile(request, lambda: samples, rate)


def _named(request: Request, header: list[str]) -> list[int]:
    """The columns that the user chose: by name, with or without a unit or bit range, or by number."""
    chosen = []
    for name in (name.strip() for name in str(request.columns).split(",")):
        bare = [re.split(r"\s*[\[(]", cell)[0].lower() for cell in header]
        places = [n for n, cell in enumerate(header) if cell == name]
        places = places or [n for n, cell in enumerate(bare) if cell == name.lower()]
        if name.isdecimal():
            places = [n for n in range(len(header)) if str(n + 1) == name]
        if len(places) != 1:
            raise JamEdgeError(f"{request.file} has no one column {name!r}: {_choices(header)}.")
        chosen += places
    if len(chosen) > MAX_ROWS:
        raise JamEdgeError(f"Choose at most {MAX_ROWS} columns of {request.file}.")
    return chosen


def _evident(request: Request, table: Table, header: list[str]) -> list[int]:
    if pair := find_pair(header):
        return list(pair)
    misfit = not table.headers and find_pair(re.split(r"[,;\t]", "".join(table.preamble[-1:])))
    if misfit:
        raise JamEdgeError(f"The rows of {request.file} do not fit its header: {_choices(header)}.")
    places = [n for n, numeric in enumerate(table.numeric) if numeric]
    if len(places) > 1:
        places = [n for n in places if not _is_counter(table, header[n], n)]
    first = table.cells(table.rows[0])
    if len(places) == 1 or (
        0 < len(places) <= MAX_ROWS and all("j" in first[n].replace("i", "j") for n in places)
    ):
        return places
    if len(places) == 2 and not any(words(header[n]) for n in places):
        return places
    raise JamEdgeError(
        f"It is not clear which columns of {request.file} hold the samples: {_choices(header)}."
    )


def _choices(header: list[str]) -> str:
    names = listed(f"{n}: {name}".strip(": ") for n, name in enumerate(header, 1))
    return f"pass --format columns=I,Q, or one column if real, by number or name from {names}"


def _is_counter(table: Table, name: str, place: int) -> bool:
    """Whether a column is a time or an index, by its name or because it only rises."""
    if (table.radixes and name.lower() in _ILA_COUNTERS) or (words(name) and is_axis(words(name)[0])):
        return True
    rows = table.rows[:: max(len(table.rows) // 64, 1)]
    with suppress(ValueError, IndexError):
        values = [float(table.cells(row)[place].replace(",", ".")) for row in rows]
        return place == 0 and len(values) > 8 and values == sorted(set(values))
    return False


def _stated_rate(table: Table) -> float | None:
    """The rate in a line such as ``# Sample rate: 100 MHz``."""
    for line in table.preamble:
        if (match := _STATED_RATE.match(line[:200].lower())) and not re.search(r"^[1-9]\d*,\d{3}$", match[2]):
            rate = float(match[2].replace(",", ".")) * MULTIPLES[match[1] or match[3]]
            return rate if rate >= 1e3 else None
    return None


def _timed_rate(request: Request, table: Table, header: list[str]) -> float | None:
    """The rate from a column of evenly spaced times. Without a unit, only tiny steps are surely seconds."""
    for place, name in enumerate(header):
        name_words = words(name)
        if name_words and name_words[0] in ("t", "time", "seconds") and table.numeric[place]:
            plain = Request(request.file, decimal=request.decimal)
            times: AnyArray = read_columns(plain, table, header, [place])[:, 0].real.astype(float)
            step = (times[-1] - times[0]) / max(len(times) - 1, 1)
            unit = _SECONDS.get(name_words[-1], 1.0 if step < 1e-4 and len(name_words) == 1 else 0.0)
            if step > 0 and unit and np.abs(np.diff(times) - step).max() < step / 2:
                return float(f"{1 / (step * unit):.9g}")
    return None
