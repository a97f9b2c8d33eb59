"""Atomic writes: a file is either whole or as it was."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from .errors import JamEdgeError

PathLike = str | os.PathLike[str]


@contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """Yield a file that takes the name ``path`` only if the block ends without error."""
    target = Path(path)
    partial = target.parent / f".{uuid.uuid4().hex}.partial"
    try:
        with partial.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        raise JamEdgeError(f"Cannot write {target}: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            partial.unlink()


def refuse_overwrite(output: PathLike, *inputs: PathLike) -> None:
    """Refuse an output that is one of the user's inputs, under any name."""
    if Path(output).exists() and any(Path(p).exists() and Path(p).samefile(output) for p in inputs):
        raise JamEdgeError(f"{output} is also an input: choose another name for the output.")
