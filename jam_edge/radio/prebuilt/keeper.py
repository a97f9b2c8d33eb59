"""The program that turns the DAC off when time is up or the driver's process is gone.

It runs alone, with the standard library only: ``keeper.py PARENT MEMORY_FILE ADDRESS:WORDS...``.
Each order on its input is the seconds left to play, which it acknowledges, or 0 for a DAC that is off.
"""

import math
import mmap
import os
import select
import signal
import struct
import sys
import time

ORDER = struct.Struct("d")
_POLL_SECONDS = 0.1  # a forked child can hold the input open, so its closing is not the only sign


def keep(parent: int, memory_file: str, spans: list[str]) -> None:
    """Write zeros over ``spans``, in order, at the deadline or on any exit before it."""
    memory = os.open(memory_file, os.O_RDWR | os.O_SYNC)
    regions = [
        memoryview(mmap.mmap(memory, 4 * int(words), offset=int(address))).cast("I")
        for address, words in (span.split(":") for span in spans)
    ]
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
        signal.signal(number, lambda *_: sys.exit())
    deadline = math.inf
    try:
        while os.getppid() == parent:
            if select.select([0], [], [], min(max(deadline - time.monotonic(), 0), _POLL_SECONDS))[0]:
                if not (order := os.read(0, ORDER.size)):
                    return
                (seconds,) = ORDER.unpack(order)
                deadline = time.monotonic() + seconds if seconds else math.inf
                if seconds:
                    os.write(1, order)
            elif time.monotonic() >= deadline:
                _zero(regions)
                deadline = math.inf
    finally:
        if deadline < math.inf:  # otherwise the addresses may belong to another overlay by now
            _zero(regions)


def _zero(regions: list[memoryview]) -> None:
    for words in regions:
        for index in range(len(words)):  # memset faults on device memory
            words[index] = 0


if __name__ == "__main__":
    keep(int(sys.argv[1]), sys.argv[2], sys.argv[3:])
