"""Arrays with no metadata: which axis is time, and which variable holds the samples."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

from ..errors import JamEdgeError
from ..samples import AnyArray
from .recording import Deferred
from .request import Request, listed

MAX_ROWS = 8  # up to this many rows or columns are channels
_SHORTEST = 64  # a smaller variable beside a larger one is a setting
_I, _Q = {"i", "re", "real", "inphase", "idata"}, {"q", "im", "imag", "imaginary", "quadrature", "qdata"}
RATE_NAME = r"fs|sr|rate|samp(?:le|ling)?[ _]?(?:rate|freq(?:uency)?)"
_CENTER_NAME = r"fc|cent(?:er|re)_?freq(?:uency)?"
_TIME_NAME = r"t|time|time_?stamps?|seconds?|secs?|n|idx|index|samples?_?(?:number|index|no)"


def words(name: str) -> list[str]:
    """The words of a name such as ``adc_I[15:0]`` or ``rxReal``, in lower case."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name).lower()
    return re.findall(r"[^\W\d_]+", re.sub(r"in[- _]phase", "inphase", spaced))


def find_pair(names: list[str]) -> tuple[int, int] | None:
    """The places of I and Q, if the names give just one of each."""
    i, q = ([n for n, name in enumerate(names) if part.intersection(words(name))] for part in (_I, _Q))
    return (i[0], q[0]) if len(i) == len(q) == 1 and i != q else None


def is_axis(name: str) -> bool:
    """Whether a name is that of a time or a counter."""
    return bool(re.fullmatch(_TIME_NAME, name.lower()))


class ArrayFile(Deferred):
    """An array as a recording. ``source`` returns it afresh, so that a mapped file never stays resident."""

    def __init__(
        self,
        request: Request,
        source: Callable[[], AnyArray],
        sample_rate: float | None = None,
        center_frequency: float | None = None,
    ) -> None:
        self._request, self._source = request, source
        blocks, _, length = (arranged := _arrange(source(), request)).shape[:3]
        if arranged.strides[0] < arranged.strides[2] and blocks > 1:
            request.check_size(arranged.nbytes)  # each block is spread over the whole file
        rate, center = request.rate(sample_rate), request.center(center_frequency)
        super().__init__(self._load(0, 1), blocks * length, rate, center)
        self.files: tuple[Path, ...] = (request.file,)

    def _load(self, start: int, stop: int) -> AnyArray:
        blocks = _arrange(self._source(), self._request)
        length, stored = blocks.shape[2], blocks.dtype.newbyteorder("=")
        # 64-bit integers are what Python counts in, and have no full scale.
        if (stored.kind in "iu" and stored.itemsize == 8) or (stored.kind == "f" and stored.itemsize != 8):
            stored = np.dtype(np.float32)
        section = np.empty((blocks.shape[1], max(stop - start, 0), *blocks.shape[3:]), stored)
        done = 0
        while done < section.shape[1]:
            block, first = divmod(start + done, length)
            count = min(length - first, section.shape[1] - done)
            section[:, done : done + count] = blocks[block, :, first : first + count]
            done += count
        return (
            section.view(f"c{2 * stored.itemsize}")[..., 0]
            if section.ndim == 3 and stored.kind == "f"
            else section
        )


def _arrange(array: AnyArray, request: Request) -> AnyArray:
    """A view shaped ``(blocks, channels, n)``, with a last axis of I and Q if they are stored apart."""
    if array.dtype.kind not in "iufc":
        raise JamEdgeError(f"{request.file} holds {array.dtype.name} values: save the samples as numbers.")
    if not array.size:
        raise JamEdgeError(f"{request.file} holds no samples.")
    shape, array = array.shape, np.atleast_1d(array.squeeze())
    paired = array.dtype.kind in "iu" and array.ndim > 1 and array.shape[-1] == 2
    if request.format and array.dtype.kind != "c":
        paired = request.format.is_complex
    elif not paired and array.dtype.kind != "c" and array.ndim == 2 and 2 in array.shape:
        raise JamEdgeError(
            f"{request.file} is real and shaped {shape}: pass --format cf32 if it is I and Q, "
            "or --format rf32 if it is two channels."
        )
    if paired and array.ndim > 1 and array.shape[-1] != 2 and array.shape[0] == 2:
        array = np.moveaxis(array, 0, -1)
    elif paired and (array.ndim == 1 or array.shape[-1] != 2):
        if (array.shape[-1] <= MAX_ROWS and array.ndim > 1) or array.size < 2:
            raise JamEdgeError(f"{request.file} is shaped {shape}, not as I and Q: leave out --format.")
        array = array[..., : array.shape[-1] // 2 * 2].reshape(*array.shape[:-1], -1, 2)
    axes = array.shape[: array.ndim - paired]
    if len(axes) == 1:
        return array[None, None]
    if len(axes) == 2 and min(axes) <= MAX_ROWS:
        return array[None] if axes[0] <= axes[1] else array.swapaxes(0, 1)[None]
    if len(axes) == 2:
        return array[:, None]
    if len(axes) == 3 and axes[1] <= MAX_ROWS < axes[2]:
        return array
    raise JamEdgeError(
        f"{request.file} is shaped {shape}: save it as (n,), (channels, n) or (blocks, channels, n)."
    )


def from_variables(request: Request, variables: Mapping[str, AnyArray]) -> ArrayFile:
    """Open the one variable that holds samples, or a pair of I and Q. Scalars may give rate and frequency."""
    arrays = [name for name, value in variables.items() if value.size > 1]
    if request.variable:
        chosen = [name.strip() for name in request.variable.split(",")]
    else:
        chosen = [name for name in arrays if variables[name].size >= _SHORTEST] or arrays
        chosen = [name for name in chosen if not is_axis(name.rpartition(".")[2])] or chosen
        if len(chosen) == 2:
            chosen = [chosen[n] for n in find_pair(chosen) or ()]
        elif len(chosen) > 2:
            chosen = []
    if not arrays:
        raise JamEdgeError(f"{request.file} holds no array of numbers.")
    if len(chosen) not in (1, 2) or not set(chosen) <= set(arrays):
        raise JamEdgeError(
            f"{request.file} holds {listed(arrays)}: choose with --format variable=NAME, "
            "or variable=I,Q for two that are I and Q."
        )
    samples = variables[chosen[0]]
    if len(chosen) == 2:
        q = variables[chosen[1]].squeeze()
        if samples.squeeze().shape != q.shape or "c" in (samples.dtype.kind, q.dtype.kind):
            raise JamEdgeError(
                f"In {request.file}, {listed(chosen)} are not I and Q: they must be real and alike."
            )
        samples = join(samples.squeeze(), q)
    rate, center = (_scalar(variables, pattern) for pattern in (RATE_NAME, _CENTER_NAME))
    return ArrayFile(request, lambda: samples, rate, center)


def join(i: AnyArray, q: AnyArray) -> AnyArray:
    """I and Q as one array: integer pairs, or complex."""
    pairs = np.stack([i, q], axis=-1)
    return pairs if pairs.dtype.kind in "iu" else np.ascontiguousarray(pairs, float).view(complex)[..., 0]


def _scalar(variables: Mapping[str, AnyArray], pattern: str) -> float | None:
    values = {
        float(value.real.item())
        for name, value in variables.items()
        if value.size == 1 and re.fullmatch(rf"(?:.*\.)?(?:{pattern})(?:_?hz)?", name.lower())
    }
    # Below 1,000 it is in MHz or normalized, and nothing says which.
    return min(values) if len(values) == 1 and 1e3 <= min(values) < np.inf else None
