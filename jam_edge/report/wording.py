"""Numbers and verdicts in words, the same on a page and in a terminal."""

import math

from ..recognition.verdict import Verdict
from .parts import Badge

_PREFIXES = {-3: "n", -2: "µ", -1: "m", 0: "", 1: "k", 2: "M", 3: "G", 4: "T"}

VERDICT_COLUMNS = ("Confidence", "JNR", "Centre", "Bandwidth", "Details")
VERDICT_NUMBERS = VERDICT_COLUMNS[:-1]


def prefix(value: float) -> tuple[float, str]:
    """The SI factor and prefix that suit ``value``."""
    power = min(max(math.floor(math.log10(abs(value)) / 3), -3), 4) if value else 0
    return 1000.0**power, _PREFIXES[power]


def quantity(value: float, unit: str, digits: int = 4, sign: str = "") -> str:
    """``3.066e6, "Hz"`` gives ``3.066 MHz``. Seconds take no prefix above one."""
    rounded = float(f"{value:.{digits}g}")
    if unit == "s" and rounded >= 1:
        return f"{value:,.3f} s"
    factor, letter = prefix(rounded)
    return f"{rounded / factor:{sign}.{digits}g} {letter}{unit}"


def rate(sample_rate: float) -> str:
    """A sample rate, in full."""
    return quantity(sample_rate, "S/s", 9)


def count(number: int, noun: str) -> str:
    """``1 event``, ``2 events``."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def label_badge(label: str) -> Badge:
    """A label, coloured by whether it is interference."""
    return Badge(label, "good" if label == "clean" else "alert")


def measurements(verdict: Verdict) -> dict[str, str]:
    """The figures that apply to a verdict, by name."""
    facts = {"Confidence": f"{verdict.confidence:.1%}"}
    if verdict.jnr_db is not None:
        facts["JNR"] = f"{verdict.jnr_db:.1f} dB"
    if verdict.frequency is not None:
        facts["Centre"] = quantity(verdict.frequency, "Hz", sign="+")
    if verdict.bandwidth is not None:
        facts["Bandwidth"] = quantity(verdict.bandwidth, "Hz", 3)
    if len(verdict.tones) > 1:
        facts["Tones"] = str(len(verdict.tones))
    if verdict.sweep_period is not None:
        facts["Sweep"] = quantity(verdict.sweep_period, "s", 3)
    if verdict.pulse_period is not None:
        facts["Period"] = quantity(verdict.pulse_period, "s", 3)
    if verdict.duty_cycle is not None:
        facts["Duty"] = f"{verdict.duty_cycle:.0%}"
    if verdict.spurs:
        facts["Spurs"] = str(len(verdict.spurs))
    if verdict.clipping >= 0.0005:
        facts["Clipped"] = f"{verdict.clipping:.1%}"
    return facts


def verdict_cells(verdict: Verdict) -> list[str]:
    """A verdict's part of a table row, under ``VERDICT_COLUMNS``."""
    facts = measurements(verdict)
    cells = [facts.pop(column, "–") for column in VERDICT_NUMBERS]
    return [*cells, ", ".join(f"{name.lower()} {value}" for name, value in facts.items())]
