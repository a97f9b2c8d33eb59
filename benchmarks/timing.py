"""Timing that stays fair on a busy machine: the contenders take turns, and the best turn counts."""

import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from jam_edge.dsp import fft

Call = Callable[[], object]


class Row(NamedTuple):
    """One comparison. Times are in seconds, and ``target`` is the least ratio of theirs to ours."""

    job: str
    size: str
    ours: float
    peer: str = ""
    theirs: float | None = None
    target: float | None = None

    HEADER = "| Job | Input | Ours | Peer | Its time | Ratio | Target |\n|---|---|--:|---|--:|--:|---|"

    def __str__(self) -> str:
        cells = [self.job, self.size, _duration(self.ours), self.peer, "", "", ""]
        if self.theirs:
            ratio = self.theirs / self.ours
            cells[4:6] = _duration(self.theirs), f"{ratio:,.{(ratio < 100) + (ratio < 3)}f}×"
            if self.target:
                cells[6] = f"{self.target:g}×" + ", **missed**" * (ratio < self.target)
        return f"| {' | '.join(cells)} |"


def _duration(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 0.9995 else ("ms", 1e3) if seconds >= 0.9995e-3 else ("µs", 1e6)
    return f"{seconds * scale:.3g} {unit}"


def versus(
    job: str, size: str, ours: Call, peers: Mapping[str, tuple[Call, float | None]], jobs: int = 1
) -> list[Row]:
    """Race against each peer, which comes with its target. A call does so many ``jobs``."""
    mine, *others = (seconds / jobs for seconds in race(ours, *(call for call, _ in peers.values())))
    rows = zip(peers, others, (target for _, target in peers.values()), strict=True)
    return [Row(job, size, mine, *row) for row in rows] or [Row(job, size, mine)]


def race(*contenders: Call, seconds: float = 0.6) -> list[float]:
    """Return the CPU seconds, over all threads, that a call of each contender takes once it is warm."""
    calls, best = [], []
    for contender in contenders:
        contender()
        best.append(_time(contender, 1))
        calls.append(max(1, int(0.002 / best[-1])))
    deadline, turns = time.process_time() + seconds, 0
    while turns < 2 or time.process_time() < deadline:
        best = [min(b, _time(c, n)) for b, c, n in zip(best, contenders, calls, strict=True)]
        turns += 1
    return best


def _time(function: Call, calls: int) -> float:
    start = time.process_time()
    for _ in range(calls):
        function()
    return (time.process_time() - start) / calls


def command_time(command: Call, turns: int = 2) -> tuple[float, float]:
    """The least elapsed and CPU seconds of a call that runs another process."""

    def now() -> tuple[float, float]:
        return time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    times = []
    for _ in range(turns):
        start = now()
        command()
        times.append([end - begun for end, begun in zip(now(), start, strict=True)])
    elapsed, cpu = map(min, zip(*times, strict=True))
    return elapsed, cpu


def jam_edge(folder: Path, line: str) -> Call:
    """A call that runs a ``jam-edge`` command line in a folder, and raises if it fails."""
    command = [Path(sys.executable).with_name("jam-edge"), *line.split()]
    return lambda: subprocess.run(command, cwd=folder, capture_output=True, check=True)


@contextmanager
def without_fftw() -> Iterator[None]:
    """Run as an install without the ``fftw`` extra does."""
    had, fft.USES_FFTW = fft.USES_FFTW, False
    fft._plan.cache_clear()
    try:
        yield
    finally:
        fft.USES_FFTW = had
        fft._plan.cache_clear()
