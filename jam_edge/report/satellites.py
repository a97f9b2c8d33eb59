"""Satellites in a table or a picture: those of one record, or those before and after cleaning."""

from collections.abc import Sequence

from ..gnss.acquisition import Satellite
from .parts import Badge, Picture, Row, Table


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
