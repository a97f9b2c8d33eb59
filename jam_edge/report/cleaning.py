"""What cleaning a recording did, in a sentence and on a page."""

import math

from ..dsp.spectrum import psd
from ..excision.files import Cleaning
from ..gnss.acquisition import LOWEST_RATE, acquire_gps, l1_offset
from ..recordings.recording import Recording
from . import wording
from .parts import Card, Report, Section
from .satellites import comparison_picture, comparison_table

_SHOWN = 0.02  # seconds


def summary(cleaning: Cleaning) -> str:
    """What was removed."""
    shares = {"tones or a sweep's lines": cleaning.notched, "sweeps or pulses": cleaning.masked}
    kinds = [f"{kind} in {math.ceil(100 * share)}%" for kind, share in shares.items() if share]
    if not kinds:
        return "Found nothing to remove."
    return f"Removed {', and '.join(kinds)} of the recording. The power fell by {cleaning.removed_db:.1f} dB."


def cleaning_report(
    name: str,
    cleaning: Cleaning,
    source: Recording,
    result: Recording,
    channel: int,
    intermediate_frequency: float | None,
) -> Report:
    """Spectra and satellites, before and after, where the most was removed."""
    from .before_after import spectra  # matplotlib is slow to import, and the summary does without
    from .cards import decibels

    rate = source.sample_rate
    length = min(max(math.ceil(_SHOWN * rate), 32768), source.samples)
    start = min(round(cleaning.strongest * rate), source.samples - length)
    before = source.section(start, start + length, channel)
    after = result.section(start, start + length, 0)
    where = f"{wording.quantity(length / rate, 's')} from {wording.quantity(start / rate, 's')}"
    facts = {"Power removed": f"{cleaning.removed_db:.1f} dB"}
    sections = []
    if rate >= LOWEST_RATE and length >= rate / 1000:
        offset = l1_offset(source) if intermediate_frequency is None else intermediate_frequency
        old, new = (acquire_gps(iq, rate, intermediate_frequency=offset) for iq in (before, after))
        facts |= {"Satellites before": str(len(old)), "Satellites after": str(len(new))}
        text = "GPS L1 C/A. The search itself discounts steady lines, so a plain receiver sees less before."
        cards = [Card("C/N0", comparison_picture(old, new))]
        sections.append(
            Section("Satellites", text, comparison_table(old, new) if old or new else None, cards)
        )
    if length >= 1024:
        (frequencies, old_density), (_, new_density) = (psd(iq, rate, overlap=0.5) for iq in (before, after))
        old_db, new_db = decibels(old_density), decibels(new_density / cleaning.gain**2)
        card = Card("Before and after", spectra(frequencies, old_db, new_db))
        sections.append(Section("Spectrum", cards=[card]))
    facts |= {"Length": wording.quantity(source.duration, "s"), "Rate": wording.rate(rate)}
    title = f"Cleaned {name}" if cleaning.notched or cleaning.masked else f"Nothing to remove from {name}"
    return Report(title, f"{summary(cleaning)} This page shows {where}.", facts, sections)
