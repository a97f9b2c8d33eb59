"""A soak of the monitor, with injected faults: flat memory, no lost event and no hang.

    python benchmarks/soak.py [BLOCKS]

The classifier, the pipeline, the radio's feed, the log and the clips are the real ones. To keep a million
blocks within minutes, each has 2,048 samples, and the radio replays samples that were made beforehand.
"""

import faulthandler
import resource
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np

import jam_edge as je
from jam_edge.monitoring.feeds import RadioFeed
from jam_edge.monitoring.folder import CLIPS, EVENTS, open_folder
from jam_edge.monitoring.monitor import Monitor
from jam_edge.monitoring.records import read_log

BLOCK, CAPTURE, RATE, QUOTA = 2048, 32, 163.84e6, 2_000_000
LABELS = ("cw", "multitone", "band_noise")


class Result(NamedTuple):
    """What a soak put in, and what came out."""

    played: list[str]
    logged: list[str]
    injected: Counter[str]
    sent: int
    examined: int
    clips: int
    clip_bytes: int
    memory: list[float]  # resident MB, after each tenth


def limit_files(size: int) -> None:
    """Make the system refuse to write past ``size`` bytes of any file, much as on a full disk."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.getrlimit(resource.RLIMIT_FSIZE)[1]))


def resident() -> float:
    """This process's memory in MB."""
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 1e6


class FaultyRadio:
    """A burst in one capture of every ``spacing``, and a fault in one of about ``10 * spacing``."""

    sample_rate, center_frequency, channels, max_capture = RATE, 500e6, 1, CAPTURE * BLOCK

    def __init__(self, blocks: int, spacing: int, log: Path) -> None:
        self._rng = rng = np.random.default_rng(0)
        self._total, self._spacing, self._log = -(-blocks // CAPTURE), spacing, log
        self._noise = rng.standard_normal((CAPTURE * BLOCK, 2)) @ [1, 1j]
        settings = {"multitone": {"frequencies": [-3e7, 1e7, 4e7]}, "band_noise": {"bandwidth": 2e7}}
        self._bursts = {n: 10 * je.waveform(n, RATE, 0, 8 * BLOCK, **settings.get(n, {})) for n in LABELS}
        self._quiet = self._recording(self._noise)
        self._faults = ["capture", "full disk", "reopen", "not finite", "full disk"]
        self._failures = self._refusals = self._full = self._captures = 0
        self.played: list[str] = []
        self.injected: Counter[str] = Counter()
        self.memory: list[float] = []
        self.sent = 0
        self.done = lambda: None

    def open(self) -> "FaultyRadio":
        if self._refusals:
            self._refusals -= 1
            raise je.JamEdgeError("The PLL did not lock.")
        return self

    def close(self) -> None:
        pass

    def capture(self, samples: int) -> je.Recording:
        if self._failures:
            self._failures -= 1
            raise je.JamEdgeError("The DMA hung.")
        self._captures += 1
        self._full -= 1
        if self._full == 0:
            limit_files(resource.RLIM_INFINITY)
        if self._captures % max(self._total // 10, 1) == 0:
            self.memory.append(resident())
        if self._captures >= self._total:
            self.done()
        if self._captures % (10 * self._spacing) == self._spacing + 1 and self._inject() == "not finite":
            return je.Recording(np.full(samples, np.nan, np.complex64), RATE)
        self.sent += CAPTURE
        if self._captures % self._spacing:
            return self._quiet
        self.played.append(label := LABELS[self._rng.integers(len(LABELS))])
        iq, start = self._noise.copy(), BLOCK * self._rng.integers(4, 20)
        iq[start : start + 8 * BLOCK] += self._bursts[label]
        return self._recording(iq)

    def _inject(self) -> str:
        fault = self._faults[sum(self.injected.values()) % len(self._faults)]
        self.injected[fault] += 1
        self._failures, self._refusals = {"capture": (1, 0), "reopen": (3, 1)}.get(fault, (0, 0))
        if fault == "full disk":
            limit_files(self._log.stat().st_size + 100)  # part-way through the next line
            self._full = 4 * self._spacing
        return fault

    def _recording(self, iq: np.ndarray) -> je.Recording:
        return je.Recording(np.rint(100 * np.stack([iq.real, iq.imag], axis=-1)).astype(np.int16), RATE)


def soak(blocks: int, path: Path, spacing: int = 16) -> Result:
    """Run the monitor over ``blocks``, in the folder ``path``."""
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    classifier, radio = je.Classifier.load(), FaultyRadio(blocks, spacing, path / EVENTS)
    with closing(RadioFeed("a faulty radio", radio.open)) as feed, open_folder(path, QUOTA) as folder:
        monitor = Monitor(feed, classifier, folder, block=BLOCK)
        radio.done = monitor.stop
        try:
            status = monitor.run()
        finally:
            limit_files(resource.RLIM_INFINITY)
    logged = [record.verdict.label if record else "damaged" for record in read_log(path / EVENTS)]
    files = list((path / CLIPS).iterdir())
    size = sum(file.stat().st_size for file in files)
    examined = status.examined // BLOCK
    return Result(
        radio.played, logged, radio.injected, radio.sent, examined, len(files) // 2, size, radio.memory
    )


def check(result: Result) -> None:
    """Fail unless every burst was logged under its label and in order, and memory stayed flat."""
    assert result.logged == result.played, "the log differs from what was played"
    assert result.examined == result.sent, "blocks went missing"
    assert 0 < result.clip_bytes <= QUOTA, "the quota was not kept"
    assert max(result.memory[2:]) - result.memory[1] < 10, "memory grew"


def main() -> None:
    blocks = int(sys.argv[1]) if sys.argv[1:] else 1_000_000
    faulthandler.dump_traceback_later(120 + blocks / 400, exit=True)  # a hang fails, and shows where
    began = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        result = soak(blocks, Path(folder))
    print(f"Blocks of {BLOCK:,}: {result.sent:,} sent, {result.examined:,} examined")
    print(f"Events: {len(result.played):,} played, {len(result.logged):,} logged")
    print(f"Faults: {dict(result.injected)}")
    print(f"Clips: {result.clips}, in {result.clip_bytes:,} of {QUOTA:,} bytes")
    print(f"Resident MB after each tenth: {' '.join(f'{size:.1f}' for size in result.memory)}")
    print(f"Seconds: {time.perf_counter() - began:.0f}, and {time.process_time():.0f} of CPU")
    check(result)
    print("Passed")


if __name__ == "__main__":
    main()
