"""Scenarios, arrays and calibrations: versioned TOML or JSON, with errors that name the file and the key."""

import json
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import tomli

from .errors import JamEdgeError
from .files import PathLike, atomic_write
from .samples import FloatArray

FORMAT_VERSION = 1
MAX_BYTES = 2**20


class Settings:
    """One table of a file. A getter with no default requires its key.

    Read a file in a ``with`` block: errors raised inside then name the file, and keys that nothing read are
    refused at the end, so that a misspelt one is never ignored.
    """

    def __init__(self, values: Mapping[str, Any], name: str, prefix: str = "") -> None:
        self._values, self._name, self._prefix = values, name, prefix
        self._known: dict[str, None] = {}
        self._children: list[Settings] = []

    def __enter__(self) -> "Settings":
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if isinstance(error, JamEdgeError):
            raise JamEdgeError(f"In {self._name}: {error}") from error
        if error is None and (unknown := next(self._unknown(), None)):
            raise JamEdgeError(f"In {self._name}: {unknown}")

    def __contains__(self, key: str) -> bool:
        self._known[key] = None
        return self._values.get(key) is not None

    def number(
        self, key: str, default: float | None = None, low: float = -math.inf, high: float = math.inf
    ) -> float:
        """A finite number from ``low`` to ``high``."""
        value = self._get(key, default)
        if not _is_number(value) or not low <= value <= high:
            raise self._wrong(key, f"a number{_span(low, high)}")
        return float(value)

    def integer(self, key: str, default: int | None = None, low: int = 0, high: float = math.inf) -> int:
        """A whole number from ``low`` to ``high``."""
        value = self._get(key, default)
        if not _is_number(value) or value != int(value) or not low <= value <= high:
            raise self._wrong(key, f"a whole number{_span(low, high)}")
        return int(value)

    def text(self, key: str, default: str | None = None, choices: Sequence[str] = ()) -> str:
        """A string, which is one of ``choices`` if there are any."""
        value = self._get(key, default)
        if not isinstance(value, str) or (choices and value not in choices):
            raise self._wrong(key, f"one of {', '.join(choices)}" if choices else "text in quotes")
        return value

    def numbers(self, key: str, default: Sequence[Any] | None = None, dimensions: int = 1) -> FloatArray:
        """A list of finite numbers or, with two ``dimensions``, a list of such lists."""
        values = np.array(self._get(key, default), object)
        if values.ndim != dimensions or not all(map(_is_number, values.flat)):
            raise self._wrong(key, f"a list of {'equally long lists of ' * (dimensions - 1)}numbers")
        return values.astype(float)

    def table(self, key: str) -> "Settings":
        """A table, which is empty if it is left out."""
        if not isinstance(values := self._get(key, {}), dict):
            raise self._wrong(key, f"a table, written [{key}]")
        return self._child(values, key)

    def is_table(self, key: str) -> bool:
        """Whether the key holds a table."""
        return isinstance(self._values.get(key), dict)

    def tables(self, key: str, most: int, short_for: str = "") -> list["Settings"]:
        """A list of up to ``most`` tables, which is empty if it is left out.

        With ``short_for``, a string in the list stands for a table with only that key.
        """
        values = self._get(key, [])
        if short_for and isinstance(values, list):
            values = [{short_for: value} if isinstance(value, str) else value for value in values]
        if not isinstance(values, list) or len(values) > most or not all(isinstance(v, dict) for v in values):
            raise self._wrong(key, f"up to {most} tables, each written [[{key}]]")
        return [self._child(table, f"{key}[{index}]") for index, table in enumerate(values)]

    def rest(self) -> dict[str, Any]:
        """The keys that nothing has read yet, for the caller to check."""
        return {key: self._get(key, None) for key in list(self._values) if key not in self._known}

    def _get(self, key: str, default: Any) -> Any:
        if key not in self and default is None:
            raise JamEdgeError(f"{self._prefix}{key} is missing.")
        return self._values[key] if key in self else default

    def _child(self, values: Mapping[str, Any], key: str) -> "Settings":
        self._children.append(Settings(values, self._name, f"{self._prefix}{key}."))
        return self._children[-1]

    def _wrong(self, key: str, wanted: str) -> JamEdgeError:
        return JamEdgeError(f"{self._prefix}{key} must be {wanted}, not {self._values.get(key)!r:.60}.")

    def _unknown(self) -> Iterator[str]:
        for key in self._values:
            if key not in self._known:
                yield f"{self._prefix}{key:.60} is not a setting: there are {', '.join(self._known)}."
        for child in self._children:
            yield from child._unknown()


def read_settings(path: PathLike, kind: str) -> Settings:
    """Read a ``kind`` of file, as TOML if its name ends in ``.toml`` and otherwise as JSON."""
    parse = tomli.loads if Path(path).suffix.lower() == ".toml" else _parse_json
    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise JamEdgeError(f"Cannot read the {kind} {path}: {error.strerror}.") from error
    if len(data) > MAX_BYTES:
        raise JamEdgeError(f"The {kind} {path} is too large: the limit is {MAX_BYTES >> 20} MiB.")
    if not data.strip():
        raise JamEdgeError(f"The {kind} {path} is empty.")
    try:
        values = parse(data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise JamEdgeError(f"The {kind} {path} is damaged, or not UTF-8 text: save it as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        syntax = "JSON (a TOML file's name ends in .toml)" if parse is _parse_json else "TOML"
        raise JamEdgeError(f"The {kind} {path} is damaged, or not {syntax}: {error}.") from error
    if not isinstance(values, dict):
        raise JamEdgeError(f"The {kind} {path} is damaged: it holds no table of settings.")
    version, found = values.pop("version", FORMAT_VERSION), values.pop("kind", kind)
    if not _is_number(version) or version < 1:
        raise JamEdgeError(f"The {kind} {path} is damaged: its version is {version!r:.60}.")
    if version > FORMAT_VERSION:
        raise JamEdgeError(f"The {kind} {path} was written for a newer jam_edge: upgrade to read it.")
    if found != kind:
        raise JamEdgeError(f"{path} is of the kind {found!r:.60}, but a file of the kind {kind!r} is needed.")
    return Settings(values, str(path))


def write_settings(path: PathLike, kind: str, values: Mapping[str, Any]) -> None:
    """Write a ``kind`` of file as JSON, atomically."""
    if Path(path).suffix.lower() == ".toml":
        raise JamEdgeError(f"A {kind} is written as JSON: end the name {path} in .json.")
    text = json.dumps({"kind": kind, "version": FORMAT_VERSION, **values}, indent=2, allow_nan=False)
    with atomic_write(path) as file:
        file.write(f"{text}\n".encode())


def _parse_json(text: str, /) -> Any:
    """Refuse a repeated key, as TOML does: JSON would keep the last in silence."""

    def table(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(values := dict(pairs)) < len(pairs):
            raise ValueError(f"{Counter(key for key, _ in pairs).most_common(1)[0][0]!r:.60} is given twice")
        return values

    return json.loads(text, object_pairs_hook=table)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e300


def _span(low: float, high: float) -> str:
    return (f" from {low:g}" if low > -math.inf else "") + (f" up to {high:g}" if high < math.inf else "")
