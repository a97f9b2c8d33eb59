"""``clean`` beside GNSS-SDR's filters, which need the ``gnss-sdr`` program.

Run by itself, it gives the C/N0 on the recordings in JAM_EDGE_RECORDINGS.
"""

import os
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from gnss_sdr import FILTERS, run_filter
from plain_search import plain_cn0
from timing import Row, command_time, jam_edge, versus

import jam_edge as je

RATE = 10e6
JAMMED = {"JammerData": (7, 16, 19, 22, 24, 25, 29, 31), "JamData400": (4, 10, 16, 20, 21, 26, 27)}
QUIET = {
    "20170911_1118Z.dat": (5e6, "ci16", 0, (27, 10, 8, 4, 11, 16, 7, 1)),
    "L1_20211125_004000_12MHz_I.bin": (12e6, "ri8", 3e6, (5, 20, 13, 15, 30, 2, 11, 18, 29)),
    "GSoC_CTTC_capture_2012_07_26_4Msps_4ms.dat": (4e6, "cf32", 9e3, (29, 25, 31, 12, 2)),
}


def quality(recordings: Path, folder: Path) -> None:
    print("Mean C/N0 in dB-Hz")
    for name, prns in JAMMED.items():
        path = recordings / "jammers" / f"{name}.bin"
        iq = je.read(path, RATE, "ci8").iq
        results = {"none": iq, "je.excise": je.excise(iq, RATE)}
        padded = folder / "padded.ci8"
        padded.write_bytes(path.read_bytes() * 5)
        for peer in FILTERS:
            results[f"GNSS-SDR {peer}"] = np.fromfile(run_filter(peer, padded, RATE, folder), np.complex64)
        print(
            f"  {name}:", ", ".join(f"{k} {plain_cn0(x, RATE, prns).mean():.2f}" for k, x in results.items())
        )
    for name, (rate, stored, centre, prns) in QUIET.items():
        iq = je.read(recordings / "gnss" / name, rate, stored).iq
        carrier = np.exp(-2j * np.pi * centre / rate * np.arange(len(iq)))
        before, after = (plain_cn0(x * carrier, rate, prns).mean() for x in (iq, je.excise(iq, rate)))
        print(f"  {name}: none {before:.2f}, je.excise {after:.2f}")


def jammed(kind: str, samples: int) -> np.ndarray:
    """ci8 samples. They start with noise alone, without which GNSS-SDR's notch never engages."""
    rng = np.random.default_rng(0)
    iq = 4 * rng.standard_normal((samples, 2), np.float32)
    if kind != "clean":
        jammer = je.waveform(kind, RATE, seed=3, samples=samples)
        iq[8192:] += 30 * jammer.view(np.float32).reshape(-1, 2)[8192:]
    return np.clip(np.rint(iq), -128, 127).astype(np.int8)


def speed(folder: Path, samples: int = 2**22, repeats: int = 24) -> Iterator[Row]:
    """In memory, and then whole commands, from a ci8 file to a cf32 file."""
    for n in 2**15, samples:
        yield from versus("`excise`", f"{n:,} int8, chirp", partial(je.excise, jammed("chirp", n), RATE), {})
    source, clean = folder / "jammed.ci8", jam_edge(folder, "clean jammed.ci8 --rate 10M -o out")
    for kind in "cw", "chirp", "pulsed_noise", "clean":
        raw = jammed(kind, samples).tobytes()
        source.write_bytes(raw)
        clean()  # which may compile
        source.write_bytes(raw * repeats)
        ours, size = command_time(clean, 1)[0], f"{samples * repeats / RATE:.0f} s of ci8 at 10 MS/s, {kind}"
        (folder / "out.sigmf-data").unlink()
        for name in FILTERS if kind == "pulsed_noise" else ["notch"]:
            theirs, _ = command_time(partial(run_filter, name, source, RATE, folder), 1)
            (folder / "filtered.cf32").unlink()
            target = 2 if name == "notch" else None
            yield Row("`jam-edge clean`", size, ours, f"GNSS-SDR's {name}", theirs, target)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        quality(Path(os.environ["JAM_EDGE_RECORDINGS"]), Path(scratch))
