"""Whole commands, from start to exit, on all cores. ``clean`` races its peer in excision.py."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from timing import Row, command_time, jam_edge
from verdict import RATE, captured

SECONDS = 4  # of the long recording, which takes 655 MB a second
STRETCH = 2**21

OTHERS = {
    "generate chirp -o made": "65,536",
    "capture -o four --play band_noise": "4 × 32,768, sim",
    "calibrate four.sigmf-meta -o calibration.json": "4 × 32,768",
    "null four.sigmf-meta": "4 × 32,768",
    "gps small.cs16 --rate 10M": "3.3 ms at 10 MS/s",
    "clean small.cs16 --rate 10M -o cleaned": "32,768",
    "sweep plan.toml -o swept": "2 waveforms × 5 captures, sim",
    "learn swept -o learnt.onnx": "2 × 5 captures",
    "selftest": "sim",
    "demo": "sim",
}
PLAN = """[sweep]
jnr_db = [10]
waveforms = [
    { label = "fast", waveform = "chirp", period = 10e-6 },
    { label = "slow", waveform = "chirp", period = 40e-6 },
]
"""


def mostly_quiet(path: Path) -> None:
    """ci16 from the simulated radio, with a chirp for 12.8 ms of each second. The quiet stretch repeats."""
    quiet, jammed = (
        np.concatenate([captured(family, 2**18, seed) for seed in seeds])
        for family, seeds in (("clean", range(8)), ("chirp", [1] * 8))
    )
    with path.open("wb") as file:
        for _ in range(SECONDS):
            for start in range(0, round(RATE), STRETCH):
                file.write((jammed if start == 40 * STRETCH else quiet)[: round(RATE) - start].data)


def speed(folder: Path) -> Iterator[Row]:
    captured("chirp").tofile(folder / "small.cs16")
    for line, size, limit in ("--help", "", 0.3), ("classify small.cs16 --rate 10M", "32,768", 1.5):
        elapsed, _ = command_time(jam_edge(folder, line), 4)
        yield Row(f"`jam-edge {line.split()[0]}`", size, elapsed, "The limit", limit, 1)

    mostly_quiet(folder / "long.cs16")
    for name in "classify", "monitor":
        (start_up, _), (elapsed, cpu) = (
            command_time(jam_edge(folder, f"{name} {file} --rate {RATE} --json"))
            for file in ("small.cs16", "long.cs16")
        )
        size = f"{SECONDS} s of ci16 at 163.84 MS/s"
        busy = f"{size}, {cpu / elapsed:.1f} cores busy"
        yield Row(f"`jam-edge {name}`", busy, elapsed, "Real time", SECONDS, 1)
        yield Row(f"`jam-edge {name}`, after start-up", size, elapsed - start_up, "Real time", SECONDS, 1)

    (folder / "plan.toml").write_text(PLAN)
    for line, size in OTHERS.items():
        times = []
        for _ in range(2):  # the first may compile
            if line.startswith("sweep"):
                shutil.rmtree(folder / "swept", ignore_errors=True)  # or it would resume
            times.append(command_time(jam_edge(folder, line), 1)[0])
        yield Row(f"`jam-edge {line.split()[0]}`", size, min(times))
