"""SigMF pairs. The library finds and describes the data, which then stays on disk."""

import json
from pathlib import Path

from sigmf import SigMFFile
from sigmf.error import SigMFError
from sigmf.sigmffile import get_dataset_filename_from_metadata

from ..errors import JamEdgeError
from .formats import SampleFormat
from .raw import RawFile


def read_sigmf(meta: Path, sample_rate: float | None, format: str | None) -> RawFile:
    """Open the recording that ``meta`` describes. A given rate or format wins over the stored one."""
    try:
        metadata = json.loads(meta.read_bytes())
        data = get_dataset_filename_from_metadata(meta, metadata)
        described = SigMFFile(metadata)
        fields, captures = described.get_global_info(), metadata.get("captures") or [{}]
        format = fields["core:datatype"] if format is None else format
        if sample_rate is None and fields.get("core:sample_rate") is not None:
            sample_rate = float(fields["core:sample_rate"])
        channels = int(fields.get("core:num_channels", 1))
        trailing = int(fields.get("core:trailing_bytes", 0))
        headers = [int(capture.get("core:header_bytes", 0)) for capture in captures]
        centers = {float(capture["core:frequency"]) for capture in captures if "core:frequency" in capture}
        if min(trailing, *headers) < 0:
            raise ValueError("a count of bytes is negative")
    except KeyError as error:
        raise JamEdgeError(f"{meta} is not valid SigMF: it lacks {error}.") from error
    except (SigMFError, ValueError, TypeError, AttributeError, OverflowError) as error:
        raise JamEdgeError(f"{meta} is not valid SigMF: {str(error).rstrip('.!')}.") from error

    if data is None:
        raise JamEdgeError(f"{meta} has no samples beside it: {meta.with_suffix('.sigmf-data')} is missing.")
    if sample_rate is None:
        raise JamEdgeError(f"{meta} gives no sample rate: pass --rate (sample_rate= in Python).")
    if any(headers[1:]):
        raise JamEdgeError(f"{meta} has header bytes between its captures, which cannot be read.")
    recording = RawFile(
        data,
        SampleFormat.named(format),
        sample_rate,
        centers.pop() if len(centers) == 1 else None,
        channels=channels,
        header_bytes=headers[0],
        trailing_bytes=trailing,
    )
    recording.files += (meta,)
    recording.epoch = str(fields.get("jam_edge:epoch") or "") or None
    return recording
