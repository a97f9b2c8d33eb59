"""Steps a radio through waveforms and JNRs, stores the captures, and scores a classifier on them."""

from collections import Counter
from collections.abc import Generator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from ..array.geometry import Array
from ..errors import JamEdgeError
from ..radio.opening import open_radio
from ..radio.protocol import Radio
from ..recognition.blocks import BLOCK
from ..recognition.classifier import Classifier
from ..recordings.reading import read
from ..recordings.writing import write_sigmf
from ..signals.scenario import Scenario
from .sweep_folder import Measured, SweepFolder
from .sweep_level import DIRECT_DB, Level, Leveller, Unreachable
from .sweep_plan import Plan, Point, Source

_LOOP = 2 * BLOCK


@dataclass(frozen=True)
class Outcome:
    """A point, and how often the classifier gave each label to its captures."""

    measured: Measured
    expected: str
    verdicts: Mapping[str, int]

    @property
    def point(self) -> Point:
        """What was asked for."""
        return self.measured.point

    @property
    def captures(self) -> int:
        """How many were classified: none if the point was not reached."""
        return sum(self.verdicts.values())

    @property
    def right(self) -> int:
        """How many got the expected label."""
        return self.verdicts.get(self.expected, 0)

    def as_dict(self) -> dict[str, Any]:
        """The point and its score, ready for JSON."""
        point, levels = self.point, self.measured.levels
        return {
            "label": point.label,
            "waveform": point.source and point.source.waveform,
            "jnr_db": point.jnr_db,
            "true_jnr_db": fmean(level.jnr_db for level in levels) if levels else None,
            "scaled": point.jnr_db < DIRECT_DB if levels and point.jnr_db is not None else None,
            "level_dbfs": fmean(level.level_dbfs for level in levels) if levels else None,
            "expected": self.expected,
            "captures": self.captures,
            "right": self.right,
            "accuracy": self.right / self.captures if self.captures else None,
            "verdicts": dict(self.verdicts),
            "unreached": self.measured.unreached,
        }


def run_sweep(
    plan: Plan,
    path: Path,
    classifier: Classifier,
    radio_name: str = "sim",
    seed: int = 0,
    cabled: bool = False,
) -> Generator[Outcome, None, None]:
    """Yield each point's outcome, measuring those that the folder ``path`` does not hold yet.

    A board is opened once. A simulated radio is opened for each point with a seed of its own, so that its
    samples do not depend on where a run began.
    """
    folder = SweepFolder(path, plan, radio_name, seed)
    simulated = not radio_name.startswith("board")
    scenario = _bench(plan.scenario, radio_name)
    with ExitStack() as opened:
        radio, obstacles = None, None
        for point in plan.points:
            if not (measured := folder.load(point)):
                rng = np.random.default_rng([seed, point.index])
                bench_seed = int(rng.integers(2**32))
                if not (simulated or cabled):
                    raise JamEdgeError("A board transmits only into a cable or a chamber: then add --cabled.")
                if radio is None or simulated:
                    opened.close()
                    radio = opened.enter_context(
                        open_radio(radio_name, seed=bench_seed, scenario=scenario, cabled=cabled)
                    )
                if obstacles is None:
                    obstacles = _check(plan, radio)
                    folder.claim()
                folder.reopen(point)
                measured = Measured(point, unreached=obstacles.get(point.label))
                try:
                    if not measured.unreached:
                        measured = Measured(point, _capture(plan, point, radio, radio_name, folder, rng))
                except Unreachable as reason:
                    measured = Measured(point, unreached=str(reason))
                folder.save(measured)
            yield _score(measured, folder, classifier)


def _bench(scenario: Scenario, radio_name: str) -> Scenario | None:
    """A simulated radio always gets a scenario, which keeps its channels the same whatever its seed."""
    if scenario != Scenario():
        return scenario
    if radio_name.startswith("board"):
        return None
    return Scenario(Array.circular(3)) if radio_name.endswith(":mts") else scenario


def _check(plan: Plan, radio: Radio) -> dict[str, str | None]:
    """Refuse a plan with a mistake before anything plays. Return why the radio cannot play each class."""
    if plan.port is not None and plan.port not in radio.ports:
        raise JamEdgeError(
            f"There is no input {plan.port!r}: set sweep.port to one of {', '.join(radio.ports)}."
        )
    if plan.samples and plan.samples > radio.max_capture:
        raise JamEdgeError(
            f"This radio captures at most {radio.max_capture:,} samples, not {plan.samples:,}: "
            "lower sweep.samples, or leave it out."
        )
    return {source.label: _obstacle(source, radio) for source in plan.sources}


def _obstacle(source: Source, radio: Radio) -> str | None:
    try:
        source.check(radio.sample_rate, _LOOP)
    except JamEdgeError as error:
        raise JamEdgeError(f"In the sweep's waveform {source.label}: {error}") from error
    if radio.tones_only and source.waveform != "cw":
        return "This radio plays only a tone."
    try:
        source.check(radio.sample_rate, min(_LOOP, radio.max_loop))
    except JamEdgeError as error:
        return f"This radio loops only {radio.max_loop:,} samples, so {error}"
    return None


def _capture(
    plan: Plan, point: Point, radio: Radio, radio_name: str, folder: SweepFolder, rng: np.random.Generator
) -> tuple[Level, ...]:
    """Store a point's captures, each of a new waveform. The DAC is off between them."""
    port = plan.port or radio.ports[0]
    channel, samples = radio.ports.index(port), plan.samples or min(BLOCK, radio.max_capture)
    leveller, levels = Leveller(radio, channel), []
    for path in folder.recordings(point):
        playing = "with the DAC off"
        try:
            if point.source and point.jnr_db is not None:
                loop = point.source.draw(radio.sample_rate, min(_LOOP, radio.max_loop), rng)
                levels.append(level := leveller.find(loop, point.jnr_db))
                playing = f"playing {point.source.waveform} at {level.level_dbfs:.2f} dBFS"
                playing += f", for a JNR of {level.jnr_db:.2f} dB"
                radio.play(loop, level.level_dbfs)
            started, capture = datetime.now(timezone.utc), radio.capture(samples)
        finally:
            radio.stop()
        write_sigmf(
            path,
            [capture.section(0, samples, channel)],
            radio.sample_rate,
            radio.center_frequency,
            description=f"Captured on the {radio_name} radio ({port}), {playing}",
            label=point.label,
            started=started,
        )
    return tuple(levels)


def _score(measured: Measured, folder: SweepFolder, classifier: Classifier) -> Outcome:
    """A class that the model does not know is expected to get its family's label."""
    point = measured.point
    expected = point.source.waveform if point.source and point.label not in classifier.labels else point.label
    recordings = () if measured.unreached else map(read, folder.recordings(point))
    verdicts = Counter(classifier.classify(r.raw, r.sample_rate).label for r in recordings)
    return Outcome(measured, expected, dict(verdicts.most_common()))
