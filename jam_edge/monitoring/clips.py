"""Each event's IQ as SigMF, under a quota. Only clips that prove to be the monitor's are ever removed."""

import json
import os
import re
import shutil
from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sigmf import SigMFFile

from ..recognition.pipeline import Piece
from ..recordings.formats import SampleFormat
from .records import MAX_LINE, iso

NAME = re.compile(r"(\d{8,})-\d{8}T\d{6}Z")  # a serial number and a time: never a label
SPARE = 4 * 2**20  # bytes of the disk that clips leave for the log
_META, _DATA, _MARK = ".sigmf-meta", ".sigmf-data", "jam_edge:clip"


class Clip(NamedTuple):
    """Samples, perhaps with gaps. ``event`` counts stored samples. Position 0 was at ``epoch``."""

    pieces: Sequence[Piece]
    event: range
    label: str
    sample_rate: float
    center_frequency: float | None
    epoch: float


class ClipStore:
    """A folder of clips. It leaves alone ``inputs``, and whatever was renamed or put there."""

    def __init__(self, folder: Path, quota: int, inputs: Iterable[Path] = ()) -> None:
        self._folder, self.quota = folder, quota
        self._partial = folder / ".clip.partial"
        self._kept: deque[tuple[str, int]] = deque()  # names and sizes, oldest first
        self._serial = 0
        self.used = 0
        folder.mkdir(exist_ok=True)
        self._partial.unlink(missing_ok=True)
        protected = {path.resolve().with_suffix("") for path in inputs}
        named = {(int(m[1]), m[0]) for path in folder.iterdir() if (m := NAME.fullmatch(path.stem))}
        for serial, name in sorted(named):
            self._serial = serial
            if self._is_ours(name) and (folder / name).resolve() not in protected:
                meta, data = self._paths(name)
                if data.exists():
                    self._keep(name)
                else:
                    meta.unlink()  # a crash came between the two files

    def save(self, clip: Clip) -> str:
        """Store a clip in place of the oldest, and return its name. Raise ``OSError`` if it cannot fit."""
        self._serial += 1
        stamp = re.sub("[-:]", "", iso(clip.epoch + clip.pieces[0].start / clip.sample_rate)[:19])
        name = f"{self._serial:08}-{stamp}Z"
        data = np.concatenate([piece.samples for piece in clip.pieces])
        meta = _describe(clip, name, SampleFormat.of(data))
        size = len(meta) + data.nbytes
        if size > self.quota:
            raise OSError("it is larger than --quota")
        self._folder.mkdir(exist_ok=True)
        room = min(self.quota, self.used + shutil.disk_usage(self._folder).free - SPARE)
        if size > room:
            raise OSError("the disk is nearly full")
        while self.used + size > room:
            self.remove_oldest()
        meta_path, data_path = self._paths(name)
        self._write(meta_path, meta)  # first, so that samples never stand without the proof of whose they are
        try:
            self._write(data_path, data.tobytes())
        except OSError:
            meta_path.unlink()
            raise
        self._keep(name)
        return name

    def remove_oldest(self) -> None:
        """Remove one clip, if there is one."""
        if self._kept:
            name, size = self._kept.popleft()
            self.used -= size
            if self._is_ours(name):
                for path in reversed(self._paths(name)):
                    path.unlink(missing_ok=True)

    def _paths(self, name: str) -> tuple[Path, Path]:
        return self._folder / f"{name}{_META}", self._folder / f"{name}{_DATA}"

    def _keep(self, name: str) -> None:
        size = sum(path.stat().st_size for path in self._paths(name))
        self._kept.append((name, size))
        self.used += size

    def _is_ours(self, name: str) -> bool:
        meta, data = self._paths(name)
        if meta.is_file() and not meta.is_symlink() and not data.is_symlink():
            with suppress(OSError, ValueError, KeyError, TypeError), meta.open("rb") as file:
                return bool(json.loads(file.read(MAX_LINE))["global"][_MARK] == name)
        return False

    def _write(self, path: Path, data: bytes) -> None:
        """Atomic, through one fixed name, which is all that a crash can leave behind."""
        try:
            with self._partial.open("xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            self._partial.replace(path)
        finally:
            self._partial.unlink(missing_ok=True)


def _describe(clip: Clip, name: str, format: SampleFormat) -> bytes:
    described = SigMFFile(
        global_info={
            "core:datatype": format.name,
            "core:sample_rate": clip.sample_rate,
            "core:recorder": "jam_edge",
            "core:extensions": [{"name": "jam_edge", "version": "1.0.0", "optional": True}],
            _MARK: name,
        }
    )
    tuning = {} if clip.center_frequency is None else {"core:frequency": clip.center_frequency}
    stored, expected = 0, None
    for piece in clip.pieces:
        if piece.start != expected:
            time = iso(clip.epoch + piece.start / clip.sample_rate)
            described.add_capture(stored, {"core:global_index": piece.start, "core:datetime": time, **tuning})
        stored, expected = stored + len(piece.samples), piece.stop
    described.add_annotation(clip.event.start, len(clip.event), {"core:label": clip.label})
    return f"{described.dumps()}\n".encode()
