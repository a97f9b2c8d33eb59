"""Writing SigMF as a stream."""

from collections.abc import Iterable
from datetime import datetime, timezone
from pathlib import Path

import numpy as np
from sigmf import SigMFFile
from sigmf.sigmffile import get_sigmf_filenames

from ..errors import JamEdgeError
from ..files import PathLike, atomic_write, refuse_overwrite
from ..samples import AnyArray, as_channels, check_rate
from .formats import SampleFormat


def sigmf_paths(path: PathLike) -> tuple[Path, Path]:
    """The metadata and data files for a name, with or without a SigMF extension."""
    if Path(path).is_dir():
        raise JamEdgeError(f"{path} is a folder: give the recording a name.")
    names = get_sigmf_filenames(Path(path))
    return names["meta_fn"], names["data_fn"]


def write_sigmf(
    path: PathLike,
    blocks: Iterable[AnyArray],
    sample_rate: float,
    center_frequency: float | None = None,
    *,
    description: str | None = None,
    label: str | None = None,
    started: datetime | None = None,
    epoch: str | None = None,
    inputs: Iterable[PathLike] = (),
) -> Path:
    """Store successive blocks in their own sample type, and return the path of the metadata.

    ``label`` annotates the whole recording. Neither file appears until every block is written,
    and neither may be one of ``inputs``.
    """
    meta, data = sigmf_paths(path)
    for source in inputs:
        refuse_overwrite(meta, source)
        refuse_overwrite(data, source)
    fields: dict[str, object] = {"core:sample_rate": check_rate(sample_rate), "core:recorder": "jam_edge"}
    if description:
        fields["core:description"] = description
    if epoch:
        fields["core:extensions"] = [{"name": "jam_edge", "version": "1.0.0", "optional": True}]
        fields["jam_edge:epoch"] = epoch
    capture: dict[str, float | str] = {}
    if center_frequency is not None:
        capture["core:frequency"] = float(center_frequency)
    if started:
        capture["core:datetime"] = f"{started.astimezone(timezone.utc):%Y-%m-%dT%H:%M:%S.%fZ}"

    # The data takes its name first, so that metadata never stands without it.
    with atomic_write(meta) as meta_file, atomic_write(data) as data_file:
        layout, samples = None, 0
        for block in map(as_channels, blocks):
            stored = SampleFormat.of(block)
            own = {"core:datatype": stored.name, "core:num_channels": len(block)}
            if own != (layout := layout or own):
                raise JamEdgeError("Every block of a recording must have the same type and channels.")
            data_file.write(np.ascontiguousarray(block.swapaxes(0, 1), stored.dtype.base).data)
            samples += block.shape[1]
        if layout is None:
            raise JamEdgeError(f"There are no samples to write to {data}.")
        described = SigMFFile(global_info=fields | layout)
        described.add_capture(0, capture)
        if label:
            described.add_annotation(0, samples, {"core:label": label})
        meta_file.write(described.dumps().encode() + b"\n")
        meta_file.flush()  # a full disk must show before the data replaces an older recording's
    return meta
