"""``clean`` beside GNSS-SDR's filters: C/N0 on the recordings in JAM_EDGE_RECORDINGS, then speed.

``--quality`` or ``--speed`` runs one half. Needs the ``gnss-sdr`` program.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from gnss_sdr import FILTERS, run_filter
from plain_search import plain_cn0
from timing import race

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


def command_time(command: Callable[[], object]) -> np.ndarray:
    """The elapsed and CPU seconds of a command that runs in another process."""
    start = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command()
    return np.subtract((time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])), start)


def speed(folder: Path, kinds: tuple[str, ...], samples: int = 2**22, repeats: int = 24) -> None:
    print(f"Whole commands, from {samples * repeats / RATE:.0f} s of ci8 at 10 MS/s to a cf32 file")
    source = folder / "jammed.ci8"
    ours = [sys.executable, "-c", "from jam_edge.cli.main import main; main()", "clean", source]
    clean = partial(
        subprocess.run, [*ours, "--rate", "10M", "-o", folder / "out"], capture_output=True, check=True
    )
    for kind in kinds:
        raw = jammed(kind, samples)
        source.write_bytes(raw.tobytes() * repeats)
        (in_memory,) = race(partial(je.excise, raw, RATE), seconds=0.5)
        elapsed, cpu = command_time(clean)
        peer, peer_cpu = command_time(partial(run_filter, "notch", source, RATE, folder))
        print(
            f"  {kind:>12}: {samples * repeats / elapsed / 1e6:4.0f} MS/s,"
            f" {peer / elapsed:.1f}× GNSS-SDR's notch ({peer_cpu / cpu:.1f}× by CPU time);"
            f" je.excise alone {samples / in_memory / 1e6:.0f} MS/s"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        if "--speed" not in sys.argv and "JAM_EDGE_RECORDINGS" in os.environ:
            quality(Path(os.environ["JAM_EDGE_RECORDINGS"]), Path(scratch))
        if "--quality" not in sys.argv:
            speed(Path(scratch), ("cw", "chirp", "pulsed_noise", "clean"))
