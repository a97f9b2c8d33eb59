"""The only way the drivers wait: with a deadline."""

import time
from collections.abc import Callable

from ..errors import JamEdgeError

DEADLINE_SECONDS = 1.0


def wait_until(done: Callable[[], object], failure: str) -> None:
    """Poll ``done``, and raise ``failure`` if it is still false at the deadline."""
    deadline = time.monotonic() + DEADLINE_SECONDS
    while True:
        late = time.monotonic() > deadline  # read first, so that a stalled process gets one more look
        if done():
            return
        if late:
            raise JamEdgeError(failure)
        time.sleep(50e-6)
