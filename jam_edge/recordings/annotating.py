"""Events as SigMF annotations, in the fields that inspectrum and IQEngine draw.

Both need a count of samples and two frequency edges, which include the centre frequency.
"""

import json
import os
import stat
import uuid
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..errors import JamEdgeError
from ..files import atomic_write
from ..samples import AnyArray, to_float
from .formats import SampleFormat
from .names import META
from .reading import read
from .recording import Recording
from .writing import sigmf_paths, write_sigmf

_GENERATOR = "jam_edge classify"
_COPY = "A copy for annotations of "
_VIEWABLE = {"cf32_le", "ci16_le", "ci8", "cu8", "rf32_le", "ri16_le", "ri8", "ru8"}
_NARROWEST = 0.01  # of the rate, so that a tone's box does not hide the tone
_CHUNK = 2**20


class Mark(NamedTuple):
    """A box: seconds from the first sample, and Hz from the centre. With no frequency it spans the band."""

    label: str
    start: float
    duration: float
    frequency: float | None
    bandwidth: float | None
    comment: str


def annotate(file: Path, recording: Recording, channel: int, marks: Sequence[Mark]) -> Path | None:
    """Add ``marks`` to the recording read from ``file``, and return the metadata that holds them.

    They replace only the annotations of an earlier call for this channel that nobody has edited.
    What is not a SigMF pair stays untouched: its marks go on a SigMF copy of the channel, beside it.
    """
    pair = [path for path in recording.files if path.suffix.lower() == META]
    meta = pair[0] if pair else Path(f"{file}{f'.channel{channel}' * (recording.channels > 1)}{META}")
    if not pair:
        if not marks and not is_copy(meta):
            return None
        _copy(file, recording, channel, meta)
    generator = _GENERATOR + (f", channel {channel}" if pair and recording.channels > 1 else "")
    try:
        metadata = json.loads(meta.read_bytes())
        before = metadata.get("annotations") or []
        kept = [
            note for note in before if not (note.get("core:generator") == generator and is_unedited(note))
        ]
        edited = {str(note.get("core:uuid")) for note in kept}
        notes = [_annotation(mark, recording, metadata, generator) for mark in marks]
        added = [note for note in notes if note["core:uuid"] not in edited]
        metadata["annotations"] = sorted(kept + added, key=lambda note: int(note["core:sample_start"]))
        text = json.dumps(metadata, indent=4, ensure_ascii=False).encode()
    except (KeyError, ValueError, TypeError, AttributeError, OverflowError) as error:
        raise JamEdgeError(f"{meta} is not valid SigMF, so it was left as it is: {error!r}.") from error
    if metadata["annotations"] != before:
        mode = stat.S_IMODE(meta.stat().st_mode)
        if not (mode & 0o222 and os.access(meta, os.W_OK)):
            raise JamEdgeError(f"{meta} is read-only: annotate a copy.")
        with atomic_write(meta.resolve()) as output:
            output.write(text + b"\n")
        meta.chmod(mode)
    return meta


def is_unedited(note: dict[str, Any]) -> bool:
    """Whether an annotation is the classifier's own, and not a person's word."""
    return bool(note.get("core:uuid") == _identity(note))


def is_copy(meta: Path) -> bool:
    """Whether ``annotate`` made this recording from a file that is still beside it."""
    try:
        text = json.loads(meta.read_bytes())["global"]["core:description"] if meta.suffix == META else ""
        return bool(text.startswith(_COPY)) and (meta.parent / text.removeprefix(_COPY)).is_file()
    except (OSError, KeyError, ValueError, TypeError, AttributeError, RecursionError):
        return False


def _identity(note: dict[str, Any]) -> str:
    """A UUID made from the other fields, so that any edit shows."""
    fields = {key: value for key, value in note.items() if key != "core:uuid"}
    return str(uuid.uuid5(uuid.NAMESPACE_OID, json.dumps(fields, sort_keys=True)))


def _annotation(mark: Mark, recording: Recording, metadata: Any, generator: str) -> dict[str, Any]:
    rate = recording.sample_rate
    start = int(metadata["global"].get("core:offset", 0)) + round(mark.start * rate)
    low, high = -rate / 2 * recording.is_complex, rate / 2
    if mark.frequency is not None:
        reach = max(mark.bandwidth or 0, _NARROWEST * rate) / 2
        low, high = max(low, mark.frequency - reach), min(high, mark.frequency + reach)
    centre = _centre(metadata.get("captures") or [], start)
    note = {
        "core:sample_start": start,
        "core:sample_count": round(mark.duration * rate),
        "core:freq_lower_edge": round(centre + low),  # whole numbers survive every viewer's JSON
        "core:freq_upper_edge": round(centre + high),
        "core:label": mark.label,
        "core:comment": mark.comment,
        "core:generator": generator,
    }
    return note | {"core:uuid": _identity(note)}


def _centre(captures: Sequence[dict[str, Any]], sample: int) -> float:
    begun = [capture for capture in captures if int(capture.get("core:sample_start", 0)) <= sample]
    return float(begun[-1].get("core:frequency") or 0) if begun else 0.0


def _copy(file: Path, recording: Recording, channel: int, meta: Path) -> None:
    """Write the copy, or check that the one which is there has the same samples."""
    data, blocks = sigmf_paths(meta)[1], _viewable(recording, channel)
    if not (os.path.lexists(meta) or os.path.lexists(data)):
        rate, centre = recording.sample_rate, recording.center_frequency
        write_sigmf(meta, blocks, rate, centre, description=_COPY + file.name)
        return
    if is_copy(meta):
        copy = read(meta)
        alike = (copy.sample_rate, copy.samples) == (recording.sample_rate, recording.samples)
        if alike and all(map(np.array_equal, blocks, copy.blocks(_CHUNK, 0))):
            return
    raise JamEdgeError(
        f"{data} is in the way, and is not a copy of {file} as read now: move it and its metadata."
    )


def _viewable(recording: Recording, channel: int) -> Iterator[AnyArray]:
    for block in recording.blocks(_CHUNK, channel):
        yield block if SampleFormat.of(block).name in _VIEWABLE else to_float(block)
