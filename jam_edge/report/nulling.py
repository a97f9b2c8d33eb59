"""What null steering won back, as tables and as a report."""

from ..array.directions import Directions
from ..dsp.spectrum import psd
from ..workflows.nulling import Nulling, View
from .arrays import direction_marks, directions_table
from .parts import Card, Report, Row, Section, Table
from .satellites import comparison_picture, comparison_table
from .wording import VERDICT_COLUMNS, VERDICT_NUMBERS, count, label_badge, quantity, rate, verdict_cells


def nulling_summary(nulling: Nulling) -> str:
    """The finding, in one line."""
    parts = [f"Power lowered by {nulling.suppression_db:.1f} dB"]
    if nulling.directions is not None:
        parts.append(f"{count(len(nulling.directions), 'source')} located")
    if nulling.before.satellites or nulling.after.satellites:
        before, after = (len(view.satellites or ()) for view in (nulling.before, nulling.after))
        parts.append(f"{count(before, 'satellite')} before and {after} after")
    return ", ".join(parts)


def nulling_tables(nulling: Nulling) -> list[Table]:
    """Verdicts, directions and satellites: those that there are."""
    tables = _verdicts(nulling), directions_table(nulling.directions), _satellites(nulling)
    return [table for table in tables if table]


def nulling_report(nulling: Nulling, source: str) -> Report:
    """A page about one recording, which ``source`` names."""
    look = nulling.beamformer.look
    duration = len(nulling.before.iq) / nulling.sample_rate
    return Report(
        nulling_summary(nulling),
        "The antennas were weighted and summed, so that interference cancels. "
        + " ".join(["This page shows the loudest stretch of the recording.", *nulling.notes]),
        {
            "Source": source,
            "Sample rate": rate(nulling.sample_rate),
            "Stretch": f"{quantity(duration, 's')} from {quantity(nulling.start, 's')}",
            "Look": f"azimuth {look[0]:g}°, elevation {look[1]:g}°" if look else "none (blind)",
            "Taps": str(nulling.beamformer.taps),
        },
        nulling_sections(nulling),
    )


def nulling_sections(nulling: Nulling) -> list[Section]:
    """The sky, the spectra and the satellites."""
    from .before_after import spectra  # matplotlib is slow to import, and tables do without
    from .cards import decibels

    sections = [] if nulling.directions is None else [_sky(nulling, nulling.directions)]
    bins = min(1024, max(len(nulling.before.iq) // 8, 2))
    (frequencies, before), (_, after) = (
        psd(v.iq, nulling.sample_rate, bins) for v in (nulling.before, nulling.after)
    )
    card = Card("Spectra", spectra(frequencies, decibels(before), decibels(after)))
    sections.append(
        Section("Before and after", "One antenna, then the weighted sum.", _verdicts(nulling), [card])
    )
    if table := _satellites(nulling):
        picture = comparison_picture(nulling.before.satellites or [], nulling.after.satellites or [])
        sections.append(Section("Satellites", "GPS L1 C/A.", table, [Card("C/N0", picture)]))
    return sections


def _sky(nulling: Nulling, found: Directions) -> Section:
    from .sky import sky_map

    array, look, calibration = (
        nulling.beamformer.array,
        nulling.beamformer.look,
        nulling.beamformer.calibration,
    )
    assert array is not None  # there are no directions without one
    marks = direction_marks(found) | {"Look": [(*look, "")] if look else []}
    weights = (nulling.weights.T * calibration.response.conj()).T if calibration else nulling.weights
    caveat = "The array is not calibrated, so mismatch moves the directions, though not the real nulls."
    card = Card("Gain over the sky", sky_map(array, weights, marks))
    return Section(
        "Where the interference comes from", "" if calibration else caveat, directions_table(found), [card]
    )


def _verdicts(nulling: Nulling) -> Table | None:
    views: dict[str, View] = {"One antenna": nulling.before, "Nulled": nulling.after}
    rows: list[Row] = [
        (name, label_badge(view.verdict.label), *verdict_cells(view.verdict))
        for name, view in views.items()
        if view.verdict
    ]
    return Table(("Signal", "Label", *VERDICT_COLUMNS), rows, VERDICT_NUMBERS) if rows else None


def _satellites(nulling: Nulling) -> Table | None:
    before, after = nulling.before.satellites or [], nulling.after.satellites or []
    return comparison_table(before, after) if before or after else None
