"""The captures that a user teaches with: their names, and their blocks."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ..errors import JamEdgeError
from ..recordings.recording import Recording
from ..samples import as_channels, check_rate
from .blocks import BLOCK, Block, cut
from .verdict import LABELS

MAX_CLASSES, MAX_NAME = 256, 100

Capture = ArrayLike | Recording
Examples = Mapping[str, Iterable[Capture]]
T = TypeVar("T")


def as_recording(capture: Capture, sample_rate: float | None) -> Recording:
    """A recording keeps its own rate, and an array needs one."""
    return capture if isinstance(capture, Recording) else Recording(capture, check_rate(sample_rate))


def class_name(name: object) -> str:
    """Check a name. That of a built-in class means that class, in any letter case."""
    if not isinstance(name, str) or not name.strip() or not name.isprintable() or len(name) > MAX_NAME:
        raise JamEdgeError(
            f"A class needs a name of 1 to {MAX_NAME} printable characters, not {name!r:.120}."
        )
    return name.strip().lower() if name.strip().lower() in LABELS else name


def read_classes(
    examples: Examples, sample_rate: float | None, read: Callable[[str, Recording], T]
) -> dict[str, list[T]]:
    """Apply ``read`` to each capture in turn, so that only one is open. An error names its capture."""
    if not isinstance(examples, Mapping) or not 0 < len(examples) <= MAX_CLASSES:
        raise JamEdgeError(
            f'Give 1 to {MAX_CLASSES} classes with their captures, as in {{"van": [iq1, iq2]}}.'
        )
    classes: dict[str, list[T]] = {class_name(name): [] for name in examples}
    for given, captures in examples.items():
        name = class_name(given)
        for number, capture in enumerate(_each(name, captures), 1):
            try:
                classes[name].append(read(name, as_recording(capture, sample_rate)))
            except JamEdgeError as error:
                files = getattr(capture, "files", ())
                raise JamEdgeError(
                    f"In {files[0] if files else f'capture {number} of {name!r}'}: {error}"
                ) from error
        if not classes[name]:
            raise JamEdgeError(f"The class {name!r} has no captures.")
    return classes


def _each(name: str, captures: object) -> Iterable[Capture]:
    if isinstance(captures, Recording):
        return [captures]
    if isinstance(captures, np.ndarray):
        return list(as_channels(captures))  # one capture, or one in each row
    if isinstance(captures, str) or not isinstance(captures, Iterable):
        raise JamEdgeError(f"The class {name!r} needs a list of captures, not a {type(captures).__name__}.")
    return captures


def blocks_of(recording: Recording, channel: int = 0, most: int | None = None) -> Iterator[Block]:
    """Yield the blocks of one channel in flat memory: all of them, or ``most`` that are evenly spread."""
    n = recording.samples
    count = -(-n // BLOCK)
    taken = min(count, most or count)
    for index in (k * count // taken for k in range(taken)):
        yield from cut(recording.section(index * n // count, (index + 1) * n // count, channel))


def thinned(items: Iterable[T], most: int) -> list[T]:
    """Keep an evenly spread choice of at most ``most`` from a stream of unknown length."""
    kept: list[T] = []
    stride = 1
    for index, item in enumerate(items):
        if index % stride == 0:
            kept.append(item)
        if len(kept) > most:
            kept, stride = kept[::2], 2 * stride
    return kept


def silent(name: str) -> JamEdgeError:
    """The error for a class in which nothing was found."""
    return JamEdgeError(
        f"No interference was found in the captures of {name!r}, so there is nothing to learn. "
        "Noise that fills the band needs a baseline."
    )
