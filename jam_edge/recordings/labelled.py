"""Labelled recordings: a folder for each class, or SigMF annotations."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ..errors import JamEdgeError
from ..files import PathLike
from ..samples import AnyArray
from .annotating import is_copy, is_unedited
from .names import META
from .reading import find_metadata, read
from .recording import Deferred, Recording

# What people keep beside their recordings.
_NOTES = {".txt", ".md", ".pdf", ".html", ".png", ".jpg", ".json", ".jsonl", ".toml", ".log", ".onnx", ".py"}
_CLUTTER = {"thumbs.db", "desktop.ini", "__macosx", "readme", "license"}


@dataclass(frozen=True)
class Clip:
    """A file, or an annotated part of it. It stays closed until it is needed."""

    path: Path
    sample_rate: float | None
    format: str | None
    start: int = 0
    count: int | None = None

    def open(self, least: int = 1) -> Recording:
        """Return the samples. A part shorter than ``least`` is widened with those around it."""
        whole = read(self.path, self.sample_rate, self.format)
        if self.start >= whole.samples:
            raise JamEdgeError(
                f"{self.path} has an annotation at sample {self.start:,}, but only {whole.samples:,} samples."
            )
        count = min(whole.samples - self.start, self.count or whole.samples)
        start = max(min(self.start - max(least - count, 0) // 2, whole.samples - least), 0)
        return _Part(whole, start, start + max(count, least))


class _Part(Deferred):
    def __init__(self, whole: Recording, start: int, stop: int) -> None:
        samples = min(stop, whole.samples) - start
        super().__init__(whole.section(0, 1), samples, whole.sample_rate, whole.center_frequency)
        self._source, self._start, self.files = whole, start, whole.files

    def _load(self, start: int, stop: int) -> AnyArray:
        return self._source.section(self._start + start, self._start + stop)


def find_labelled(
    path: PathLike, sample_rate: float | None = None, format: str | None = None
) -> dict[str, list[Clip]]:
    """Return each class's clips.

    Whatever lies in a subfolder of ``path`` has that subfolder's name as its class. SigMF recordings in
    ``path`` itself, or the one that it names, give a clip for each annotation that has a label.
    """
    root = Path(path)
    classes: dict[str, list[Clip]] = defaultdict(list)
    try:
        entries = _entries(root) if root.is_dir() else [*read(root, sample_rate, format).files]
        for entry in entries:
            if entry.is_dir():
                classes[entry.name] += [Clip(file, sample_rate, format) for file in _recordings(entry)]
            elif entry.suffix.lower() == META:
                for label, start, count in _annotations(entry):
                    classes[label].append(Clip(entry, sample_rate, format, start, count))
    except OSError as error:
        raise JamEdgeError(f"Cannot read {error.filename or root}: {error.strerror or error}.") from error
    if not any(classes.values()):
        raise JamEdgeError(
            f"{root} holds no labelled recordings: give each class a subfolder, or annotate SigMF files "
            "with core:label."
        )
    return {label: clips for label, clips in classes.items() if clips}


def files_of(classes: dict[str, list[Clip]]) -> set[Path]:
    """Every file that the clips come from, so that no output replaces one."""
    wholes = {replace(clip, start=0, count=None) for clips in classes.values() for clip in clips}
    return {file for clip in wholes for file in clip.open().files}


def _entries(folder: Path) -> list[Path]:
    return [e for e in sorted(folder.iterdir()) if e.name[0] != "." and e.name.lower() not in _CLUTTER]


def _recordings(folder: Path) -> Iterator[Path]:
    for entry in _entries(folder):
        if entry.is_dir():
            yield from () if entry.is_symlink() else _recordings(entry)
        elif (
            entry.suffix.lower() not in _NOTES
            and find_metadata(entry) in (None, entry)
            and not is_copy(entry)
        ):
            yield entry


def _annotations(meta: Path) -> Iterator[tuple[str, int, int | None]]:
    """Each label, with its first sample and its length. Older tools call the label a description."""
    try:
        metadata = json.loads(meta.read_bytes())
        offset = int(metadata["global"].get("core:offset", 0))
        for note in metadata.get("annotations", ()):
            if is_unedited(note):  # the classifier's guess, which is no lesson for it
                continue
            start, count = int(note["core:sample_start"]) - offset, note.get("core:sample_count")
            if start < 0 or (count is not None and int(count) < 0):
                raise ValueError("an annotation lies before the first sample")
            if (label := note.get("core:label") or note.get("core:description")) and count != 0:
                yield str(label), start, count and int(count)
    except (KeyError, ValueError, TypeError, AttributeError, OverflowError) as error:
        raise JamEdgeError(f"{meta} has annotations that are not valid SigMF: {error}.") from error
