"""How every numba kernel is compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])

# Sums may be reordered, so that loops vectorize, but NaN and infinity keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}


def kernel(function: F) -> F:
    """Compile on first call, cache on disk, and release the GIL."""
    return cast(F, numba.njit(cache=True, nogil=True, fastmath=_FAST_MATH, error_model="numpy")(function))
