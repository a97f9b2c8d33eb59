"""The one place that calls an FFT library for speed: FFTW if the ``fftw`` extra is there, else SciPy."""

import threading
from collections.abc import Callable
from functools import lru_cache, partial
from importlib.util import find_spec
from typing import NamedTuple

import numpy as np

from ..samples import AnyArray

USES_FFTW = find_spec("pyfftw") is not None


class Plan(NamedTuple):
    """Fill ``rows``, then ``run()`` returns the FFT of each. The next use overwrites both."""

    rows: AnyArray
    run: Callable[[], AnyArray]


def plan(rows: int, length: int, dtype: str = "complex64") -> Plan:
    """Return this thread's reusable transform of that shape, so that steady state allocates nothing."""
    return _plan(rows, length, dtype, threading.get_ident())


@lru_cache(maxsize=128)
def _plan(rows: int, length: int, dtype: str, _thread: int) -> Plan:
    if not USES_FFTW:
        import scipy.fft

        buffer = np.zeros((rows, length), dtype)
        return Plan(buffer, partial(scipy.fft.fft, buffer, overwrite_x=True))

    import pyfftw

    source, result = (pyfftw.zeros_aligned((rows, length), dtype, n=64) for _ in range(2))
    execute = pyfftw.FFTW(source, result, flags=["FFTW_ESTIMATE"]).execute

    def run() -> AnyArray:
        execute()
        return result  # type: ignore[no-any-return]

    return Plan(source, run)
