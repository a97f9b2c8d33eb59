"""How every numba kernel is compiled."""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core import event

F = TypeVar("F", bound=Callable[..., Any])

# Sums may be reordered, so that loops vectorize, but NaN and infinity keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}


def kernel(function: F) -> F:
    """Compile on first call, cache on disk, and release the GIL."""
    compiled = numba.njit(nogil=True, fastmath=_FAST_MATH, error_model="numpy")(function)
    with suppress(RuntimeError):  # neither the install nor the home folder can be written
        compiled.enable_caching()
    return cast(F, compiled)


class _Notice(event.Listener):  # type: ignore[misc]
    """Explains the wait, once, when a kernel of ours is not in the cache."""

    given = False

    def on_start(self, started: Any) -> None:
        if not self.given and started.data["dispatcher"].py_func.__module__.startswith("jam_edge."):
            self.given = True
            logging.getLogger(__name__).warning(
                "Compiling kernels for this processor. Later runs take them from the cache."
            )

    def on_end(self, ended: Any) -> None:
        """Nothing to add."""


event.register("numba:compile", _Notice())
