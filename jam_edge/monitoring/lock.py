"""One monitor to a folder. The system lifts the lock however the process ends."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import JamEdgeError


@contextmanager
def locked(folder: Path) -> Iterator[int]:
    """Hold a folder, and yield its descriptor."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise JamEdgeError(
                f"Another monitor is writing to {folder}: stop it, or choose another folder with -o."
            ) from None
        yield descriptor
    finally:
        os.close(descriptor)
