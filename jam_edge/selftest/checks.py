"""The verdicts of the self-test, each from what was measured."""

import platform
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from typing import Literal

import numpy as np

from ..radio.protocol import Radio
from .readings import Reading, Tone

Status = Literal["pass", "warn", "fail", "skip"]

_PACKAGES = ("jam_edge", "numpy", "scipy", "numba", "onnxruntime", "pynq", "xrfdc")
_SPUR_DB = -15.0  # of the noise power: a stronger line is classified as interference
_SPUR_DBC = -40.0
_LEAK_DB = 20.0  # an input this far under the strongest has only crosstalk


@dataclass(frozen=True)
class Check:
    """One verdict. ``ports`` are the connectors at fault, which ``detail`` names too."""

    name: str
    status: Status
    detail: str
    ports: tuple[str, ...] = ()


def _verdict(name: str, faults: dict[str, str], remedy: str, fine: str, status: Status = "fail") -> Check:
    if not faults:
        return Check(name, "pass", fine)
    found = "; ".join(f"{port} {fault}" for port, fault in faults.items())
    return Check(name, status, f"{found}: {remedy}.", tuple(faults))


def versions() -> Check:
    """What is installed, and the one release that cannot run on a board."""
    found = {"Python": platform.python_version()}
    for package in _PACKAGES:
        try:
            found[package] = version(package)
        except PackageNotFoundError:
            continue
    if found.get("onnxruntime") == "1.21.0":
        return Check(
            "versions", "fail", "onnxruntime 1.21.0 crashes on a Cortex-A53: install another release."
        )
    return Check("versions", "pass", ", ".join(f"{name} {number}" for name, number in found.items()))


def synchronization(radio: Radio) -> Check:
    """Whether a calibration outlives this opening."""
    if not radio.coherent:
        return Check("synchronization", "skip", "This radio does not sample its inputs together.")
    if radio.epoch is None:
        return Check("synchronization", "pass", "The inputs have the same offsets at every start.")
    return Check(
        "synchronization",
        "warn",
        "The tiles are not synchronized, so a calibration lasts only until the radio closes: install the "
        "patched xrfdc or, if you have it, check that SYSREF reaches the converters.",
    )


def inputs(quiet: Sequence[Reading]) -> Check:
    """Whether every converter gives noise, at least."""
    faults = {r.port: "gives a constant" for r in quiet if r.is_constant}
    levels = ", ".join(f"{r.port} {r.power_dbfs:.1f}" for r in quiet)
    return _verdict(
        "inputs", faults, "open the radio again to reload the overlay", f"With the DAC off: {levels} dBFS."
    )


def clipping(readings: Sequence[Reading]) -> Check:
    """Whether any sample reached full scale."""
    faults = {r.port: "clips" for r in readings if r.clips}
    peak = max(r.peak_dbfs for r in readings)
    return _verdict(
        "clipping", faults, "add attenuation before that input", f"The highest peak is {peak:.1f} dBFS."
    )


def spurs(quiet: Sequence[Reading], tones: Sequence[Tone]) -> Check:
    """Lines that would be taken for interference. With no loop they may be real signals, so it only warns."""
    faults: dict[str, str] = {}
    for reading, wanted in [(r, None) for r in quiet] + [(tone.reading, tone) for tone in tones]:
        line = reading.strongest_line(besides=wanted.line.frequency if wanted else 0.0)
        if line and line.db > max(_SPUR_DB, wanted.line.db + _SPUR_DBC if wanted else _SPUR_DB):
            where = f"{(reading.center_frequency + line.frequency) / 1e6:.2f} MHz"
            faults.setdefault(reading.port, f"has a line at {where}, {line.db:+.0f} dB against the noise")
    remedy = "tighten the connectors and look for its source, or record a baseline that includes it"
    fine = f"No line is over {_SPUR_DB:g} dB of the noise" + (f" and {_SPUR_DBC:g} dBc." if tones else ".")
    return _verdict("spurs", faults, remedy, fine, "fail" if tones else "warn")


def reached(tones: Sequence[Tone], sent: int, clipped: set[str]) -> dict[str, list[Tone]]:
    """The inputs that got all ``sent`` tones, as more than crosstalk. A clipped input sets no standard."""
    by_port: dict[str, list[Tone]] = {}
    for tone in tones:
        by_port.setdefault(tone.reading.port, []).append(tone)
    level = {port: min(tone.dbfs for tone in own) for port, own in by_port.items() if len(own) == sent}
    strongest = max((db for port, db in level.items() if port not in clipped), default=-np.inf)
    return {port: by_port[port] for port in level if level[port] > strongest - _LEAK_DB}


def port_map(ports: Sequence[str], looped: Sequence[str], found: dict[str, list[Tone]]) -> Check:
    """Whether the tone arrives at the inputs that are cabled, and at no other."""
    faults = {
        port: "does not receive the tone"
        if port in looped
        else "receives the tone, but is not named as cabled"
        for port in ports
        if (port in looped) != (port in found)
    }
    levels = ", ".join(f"{port} {np.mean([t.dbfs for t in own]):.1f}" for port, own in found.items())
    remedy = "check the cables and attenuators from the DAC, or name the cabled inputs with --port"
    return _verdict("port map", faults, remedy, f"The tone arrives at {levels} dBFS.")


def frequency(found: dict[str, list[Tone]]) -> Check:
    """Whether each tone returns at its frequency. An error that the DAC and the ADC share cancels here."""
    worst = {port: max(own, key=lambda tone: abs(tone.error)) for port, own in found.items()}
    faults = {
        port: f"sees the tone {tone.error / 1e3:+,.1f} kHz away"
        for port, tone in worst.items()
        if abs(tone.error) > tone.reading.resolution / 4
    }
    fine = f"The tones return within {max(abs(tone.error) for tone in worst.values()):,.0f} Hz."
    return _verdict(
        "frequency", faults, "a PLL or a mixer is off, so open the radio again or power-cycle the board", fine
    )


def polarity(radio: Radio, found: dict[str, list[Tone]]) -> Check:
    """Extend each input's phase to 0 Hz, where no cable turns it, and compare it with most of the others."""
    if not radio.coherent or radio.epoch is not None or len(found) < 2:
        return Check("polarity", "skip", "It needs the tone on two or more synchronized inputs.")
    first = next(iter(found.values()))
    carriers = np.array([radio.center_frequency + tone.sent for tone in first]) / 1e9
    flipped = set()
    for port, own in found.items():
        phases = np.unwrap(
            [np.angle(a.phasor * b.phasor.conjugate()) for a, b in zip(own, first, strict=True)]
        )
        if np.cos(np.polyfit(carriers, phases, 1)[1]) < 0:
            flipped.add(port)
    odd = flipped if 2 * len(flipped) <= len(found) else found.keys() - flipped
    faults = {port: "is inverted against the others" for port in found if port in odd}
    remedy = "swap its balun's pair or the splitter's output, or run jam-edge calibrate, which corrects it"
    return _verdict("polarity", faults, remedy, "The inputs agree.")
