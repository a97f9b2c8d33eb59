"""The covariance and the combiner for radios whose hardware has neither."""

import numpy as np

from ..samples import AnyArray
from .backend import Backend
from .fixed_point import covariance_sums, weighted_sum


class SoftwareBlocks:
    """``ArrayBlocks`` that run the gateware's integer models on a capture, and so give the same numbers."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._weights: AnyArray = np.zeros((backend.capabilities.channels, 2), np.int64)

    def covariance_sums(self, samples: int) -> AnyArray:
        return covariance_sums(self._backend.capture(samples))

    def steer(self, weights: AnyArray) -> None:
        self._weights = weights

    def capture_combined(self, samples: int) -> AnyArray:
        return weighted_sum(self._backend.capture(samples), self._weights)
