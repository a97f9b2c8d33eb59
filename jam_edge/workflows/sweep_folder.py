"""A sweep's folder: its plan's identity, a SigMF recording for each capture, and a record of each point."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from ..errors import JamEdgeError
from ..recordings.writing import sigmf_paths
from ..settings_file import read_settings, write_settings
from .sweep_level import Level
from .sweep_plan import MAX_CAPTURES, Plan, Point


@dataclass(frozen=True)
class Measured:
    """A finished point: each capture's level if the DAC was on, or why there are no captures."""

    point: Point
    levels: tuple[Level, ...] = ()
    unreached: str | None = None


class SweepFolder:
    """A point's record is written after its captures, so a point without one is measured again."""

    def __init__(self, path: Path, plan: Plan, radio_name: str, seed: int) -> None:
        """Refuse a folder that holds anything but this sweep. Nothing is written yet."""
        self.path, self._plan, self._index = path, plan, path / "sweep.json"
        self._identity = {"plan": plan.fingerprint, "radio": radio_name, "seed": str(seed)}
        if self._index.exists():
            with read_settings(self._index, "sweep") as index:
                other = [key for key, value in self._identity.items() if index.text(key) != value]
            if other:
                raise JamEdgeError(
                    f"{path} holds a sweep with another {' and '.join(other)}: name a new folder with -o."
                )
        elif path.exists() and (not path.is_dir() or any(e.name[0] != "." for e in path.iterdir())):
            raise JamEdgeError(f"{path} exists and is not a sweep's folder: name a new folder with -o.")

    def claim(self) -> None:
        """Create the folder, and mark it as this sweep's."""
        if not self._index.exists():
            self.path.mkdir(parents=True, exist_ok=True)
            write_settings(self._index, "sweep", self._identity)

    def recordings(self, point: Point) -> list[Path]:
        """The metadata file of each capture."""
        return [self.path / f"{point.name}_{k:03}.sigmf-meta" for k in range(self._plan.captures)]

    def load(self, point: Point) -> Measured | None:
        """The point, if it is finished and all its recordings are still there."""
        if not self._record(point).exists():
            return None
        with read_settings(self._record(point), "sweep point") as record:
            record.text("label")
            unreached = record.text("unreached") if "unreached" in record else None
            captures = record.tables("captures", MAX_CAPTURES)
            levels = tuple(Level(c.number("level_dbfs"), c.number("jnr_db")) for c in captures)
        if unreached is None and not all(file.exists() for file in self._files(point)):
            return None
        return Measured(point, levels, unreached)

    def save(self, measured: Measured) -> None:
        """Finish a point. One that was not reached keeps no captures, as they would be a biased few."""
        point = measured.point
        for file in self._files(point) if measured.unreached else ():
            file.unlink(missing_ok=True)
        captures = [asdict(level) for level in measured.levels]
        record = {"label": point.label, "unreached": measured.unreached, "captures": captures}
        write_settings(self._record(point), "sweep point", record)

    def reopen(self, point: Point) -> None:
        """Mark a point as unfinished, before its captures are replaced."""
        self._record(point).unlink(missing_ok=True)

    def _record(self, point: Point) -> Path:
        return self.path / f"{point.name}.json"

    def _files(self, point: Point) -> Iterable[Path]:
        return (file for meta in self.recordings(point) for file in sigmf_paths(meta))
