"""Satellites in a table or a picture: those of one record, or those before and after cleaning."""

from collections.abc import Sequence

from ..gnss.acquisition import Satellite
from . import wording
from .parts import Badge, Card, Picture, Report, Row, Section, Table


def satellites_summary(satellites: Sequence[Satellite]) -> str:
    """How many there are, and how strong."""
    if not satellites:
        return "Found no satellites: check the rate, the format and --if, or try jam-edge clean first."
    mean = sum(satellite.cn0_dbhz for satellite in satellites) / len(satellites)
    return f"Found {wording.count(len(satellites), 'satellite')}, at a mean of {mean:.1f} dB-Hz."


def satellites_report(name: str, satellites: Sequence[Satellite]) -> Report:
    """A page of one record's satellites."""
    card = Card("C/N0", satellites_picture(satellites))
    section = Section("GPS L1 C/A", table=satellites_table(satellites) if satellites else None, cards=[card])
    facts = {"Satellites": str(len(satellites))}
    if satellites:
        facts["Strongest"] = f"PRN {satellites[0].prn}, {satellites[0].cn0_dbhz:.1f} dB-Hz"
    title = f"{wording.count(len(satellites), 'satellite')} in {name}"
    return Report(title, satellites_summary(satellites), facts, [section])


def satellites_table(satellites: Sequence[Satellite]) -> Table:
    """A row for each satellite."""
    columns = ("PRN", "C/N0 (dB-Hz)", "Doppler (Hz)", "Code phase (samples)")
    rows = [
        (str(s.prn), f"{s.cn0_dbhz:.1f}", f"{s.doppler:+,.0f}", f"{s.code_phase:,.1f}") for s in satellites
    ]
    return Table(columns, rows, columns)


def comparison_table(before: Sequence[Satellite], after: Sequence[Satellite]) -> Table:
    """Each PRN's C/N0 before and after, and what changed."""
    old, new = _levels(before), _levels(after)
    rows: list[Row] = []
    for prn in sorted(old | new):
        change: str | Badge = Badge("won back", "good") if prn in new else Badge("lost", "bad")
        if prn in old and prn in new:
            change = f"{new[prn] - old[prn]:+.1f} dB"
        rows.append((str(prn), *(f"{side[prn]:.1f}" if prn in side else "–" for side in (old, new)), change))
    columns = ("PRN", "Before (dB-Hz)", "After (dB-Hz)", "Change")
    return Table(columns, rows, columns)


def satellites_picture(satellites: Sequence[Satellite]) -> Picture:
    """A bar of C/N0 for each satellite."""
    from .before_after import cn0_bars  # matplotlib is slow to import, and tables do without

    return cn0_bars({"Found": _levels(satellites)})


def comparison_picture(before: Sequence[Satellite], after: Sequence[Satellite]) -> Picture:
    """Bars of each PRN's C/N0, before and after."""
    from .before_after import cn0_bars

    return cn0_bars({"Before": _levels(before), "After": _levels(after)})


def _levels(satellites: Sequence[Satellite]) -> dict[int, float]:
    return {satellite.prn: satellite.cn0_dbhz for satellite in satellites}
