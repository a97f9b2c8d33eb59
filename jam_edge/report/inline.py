"""How each result looks in Jupyter. matplotlib is imported only for those with a picture."""

from functools import singledispatch

import numpy as np

from ..array.calibration import Calibration
from ..array.directions import Directions
from ..errors import JamEdgeError
from ..gnss.acquisition import Satellites
from ..recognition.blocks import BLOCK
from ..recognition.classifier import Classifier
from ..recognition.verdict import Verdict
from ..recordings.recording import Recording
from ..samples import FloatArray, to_float
from ..workflows.nulling import Nulling
from .arrays import calibration_table, direction_marks, directions_table
from .nulling import nulling_sections, nulling_summary
from .page import fragment
from .parts import Card, Report, Section, Table
from .satellites import satellites_picture, satellites_table
from .scores import score_summary, score_table
from .wording import count, label_badge, measurements, quantity, rate

_FEWEST = 256  # samples that make a picture


@singledispatch
def as_html(result: object) -> str:
    """An HTML fragment that shows a result."""
    raise JamEdgeError(f"There is no picture of a {type(result).__name__}: print it instead.")


@as_html.register
def _verdict(verdict: Verdict) -> str:
    return fragment(Report("Verdict", "", measurements(verdict), []), label_badge(verdict.label))


@as_html.register
def _recording(recording: Recording) -> str:
    facts = {
        "Channels": str(recording.channels),
        "Samples": f"{recording.samples:,}",
        "Length": quantity(recording.duration, "s"),
        "Sample rate": rate(recording.sample_rate),
    }
    if recording.center_frequency:
        facts["Centre frequency"] = quantity(recording.center_frequency, "Hz", 10)
    title = recording.files[0].name if recording.files else "Recording"
    try:
        return fragment(Report(title, "", facts, _start_of(recording)))
    except JamEdgeError as error:
        return fragment(Report(title, str(error), facts, []))


def _start_of(recording: Recording) -> list[Section]:
    """Only one block is read, however long the recording is."""
    from .cards import excerpt_picture

    if recording.samples < _FEWEST:
        return []
    excerpt = Recording(recording.section(0, BLOCK), recording.sample_rate)
    part = f", first {quantity(excerpt.duration, 's')}" if excerpt.samples < recording.samples else ""
    card = Card(f"Channel 0{part}", excerpt_picture(excerpt))
    power = np.abs(to_float(excerpt.raw)).astype(float) ** 2
    columns = (f"Channel{part}", *map(str, range(recording.channels)))
    rows = [("RMS (dBFS)", *_levels(power.mean(axis=1))), ("Peak (dBFS)", *_levels(power.max(axis=1)))]
    return [Section("", table=Table(columns, rows, columns[1:]), cards=[card])]


def _levels(powers: FloatArray) -> list[str]:
    return [f"{10 * np.log10(power):.1f}" if power else "silent" for power in powers]


@as_html.register
def _classifier(classifier: Classifier) -> str:
    scores = classifier.scores
    sections = [Section("", score_summary(scores), score_table(scores))] if scores else []
    title = f"A classifier of {count(len(classifier.labels), 'label')}"
    return fragment(Report(title, ", ".join(classifier.labels), {}, sections))


@as_html.register
def _calibration(calibration: Calibration) -> str:
    title = f"Calibration against channel {calibration.reference}, at {rate(calibration.sample_rate)}"
    section = Section("", table=calibration_table(calibration))
    return fragment(Report(title, " ".join(calibration.notes), {}, [section]))


@as_html.register
def _directions(found: Directions) -> str:
    from .sky import sky_chart

    title = f"{count(len(found), 'source')} located"
    if found.sources > len(found):
        title += f", of {found.sources}"
    cards = [Card("The sky", sky_chart(direction_marks(found)))] if found else []
    return fragment(
        Report(title, " ".join(found.notes), {}, [Section("", "", directions_table(found), cards)])
    )


@as_html.register
def _satellites(satellites: Satellites) -> str:
    if not satellites:
        return fragment(Report("No GPS satellites", "", {}, []))
    section = Section("", "", satellites_table(satellites), [Card("C/N0", satellites_picture(satellites))])
    return fragment(Report(count(len(satellites), "GPS satellite"), "", {}, [section]))


@as_html.register
def _nulling(nulling: Nulling) -> str:
    return fragment(Report(nulling_summary(nulling), " ".join(nulling.notes), {}, nulling_sections(nulling)))
