"""Timing that stays fair on a busy machine: the contenders take turns, and the best turn counts."""

import time
from collections.abc import Callable


def race(*contenders: Callable[[], object], seconds: float = 2.0) -> list[float]:
    """Return the seconds that a call of each contender takes, once it is warm."""
    calls = []
    for contender in contenders:
        contender()
        calls.append(max(1, int(0.002 / _time(contender, 1))))
    best = [float("inf")] * len(contenders)
    deadline, turns = time.perf_counter() + seconds, 0
    while turns < 3 or time.perf_counter() < deadline:
        best = [min(b, _time(c, n)) for b, c, n in zip(best, contenders, calls, strict=True)]
        turns += 1
    return best


def _time(function: Callable[[], object], calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        function()
    return (time.perf_counter() - start) / calls
