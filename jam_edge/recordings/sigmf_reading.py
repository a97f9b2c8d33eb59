"""SigMF metadata. The library describes the data, which then stays on disk."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

from sigmf import SigMFFile
from sigmf.error import SigMFError
from sigmf.sigmffile import get_dataset_filename_from_metadata

from ..errors import JamEdgeError
from . import names
from .formats import SampleFormat
from .raw import RawFile
from .request import Request

MAX_METADATA_BYTES = 2**27


def read_sigmf(request: Request) -> RawFile:
    """Open the pair whose metadata is ``request.file``."""
    meta = request.file
    check_metadata_size(meta, meta.stat().st_size)
    with _valid(meta):
        metadata = json.loads(meta.read_bytes())
        data = get_dataset_filename_from_metadata(meta, metadata) or names.partner(meta, names.DATA)
    if not data.is_file():
        raise JamEdgeError(f"{meta} has no samples beside it: {data} is missing.")
    recording = open_dataset(request, metadata, data, 0, data.stat().st_size)
    recording.files = (data, meta)
    return recording


def check_metadata_size(name: Path, size: int) -> None:
    """Refuse metadata that is too large to load."""
    if size > MAX_METADATA_BYTES:
        raise JamEdgeError(f"{name} is past the limit of {MAX_METADATA_BYTES >> 20} MiB of SigMF metadata.")


def open_dataset(request: Request, metadata: Any, data: Path, offset: int, size: int) -> RawFile:
    """Open the ``size`` bytes from ``offset`` in ``data``, as ``metadata`` describes them."""
    with _valid(request.file):
        # Without the annotations, which the library would copy.
        fields = SigMFFile(
            {"global": metadata["global"], "captures": [], "annotations": []}
        ).get_global_info()
        captures = metadata.get("captures") or [{}]
        format = request.format or SampleFormat.named(fields["core:datatype"])
        rate = float(fields.get("core:sample_rate") or 0) if request.sample_rate is None else None
        channels = int(fields.get("core:num_channels", 1))
        trailing = int(fields.get("core:trailing_bytes", 0))
        centers = {float(c["core:frequency"]) for c in captures if c.get("core:frequency") is not None}
        if trailing < 0:
            raise ValueError("a count of bytes is negative")
        runs = _runs(captures, channels * format.dtype.itemsize, offset, max(offset + size - trailing, 0))
    recording = RawFile(
        data,
        format,
        request.rate(rate),
        min(centers) if len(centers) == 1 and math.isfinite(min(centers)) else None,
        channels=channels,
        runs=runs,
        name=request.file,
    )
    recording.epoch = str(fields.get("jam_edge:epoch") or "") or None
    return recording


def _runs(captures: list[dict[str, Any]], frame_bytes: int, at: int, end: int) -> list[int]:
    """The offset and size of each stretch of samples between the captures' headers."""
    headers = [int(capture.get("core:header_bytes", 0)) for capture in captures]
    starts = [int(capture["core:sample_start"]) for capture in captures] if any(headers[1:]) else [0]
    if min(headers) < 0 or frame_bytes < 0 or starts != sorted(starts):
        raise ValueError("a count is negative, or the captures are out of order")
    sizes = [(b - a) * frame_bytes for a, b in pairwise(starts)]
    runs = []
    for header, size in zip(headers, [*sizes, end], strict=False):
        at = min(at + header, end)
        runs += [at, min(size, end - at)]
        at += runs[-1]
    return runs


@contextmanager
def _valid(meta: Path) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise JamEdgeError(f"{meta} is not valid SigMF: it lacks {error}.") from error
    except (SigMFError, ValueError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise JamEdgeError(f"{meta} is not valid SigMF: {str(error).rstrip('.!')}.") from error
