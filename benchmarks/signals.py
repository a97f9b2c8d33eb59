"""Making and capturing signals. Only the chirp has a peer."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import scipy.signal
from timing import Row, versus
from verdict import FAMILIES, RATE

import jam_edge as je

PERIOD, BANDWIDTH = 25e-6, 20e6


def scipy_chirp(samples: int) -> np.ndarray:
    times = np.arange(samples) / RATE % PERIOD
    i, q = (scipy.signal.chirp(times, -BANDWIDTH / 2, PERIOD, BANDWIDTH / 2, phi=phi) for phi in (0, -90))
    return (i + 1j * q).astype(np.complex64)


def speed(folder: Path) -> Iterator[Row]:
    for n in 4096, 2**20:
        ours = partial(je.waveform, "chirp", RATE, samples=n, period=PERIOD, bandwidth=BANDWIDTH)
        peers = {"`scipy.signal.chirp`": (partial(scipy_chirp, n), None)}
        yield from versus("`waveform`", f"{n:,}, chirp", ours, peers)
    size = f"65,536, mean of {len(FAMILIES)} families"
    yield from versus("`waveform`", size, lambda: [je.waveform(f, RATE) for f in FAMILIES], {}, len(FAMILIES))
    for name in "sim", "emulated":
        with je.open_radio(name, seed=1) as radio:
            radio.play(je.waveform("chirp", RATE))
            yield from versus(f"`Radio.capture`, {name}", "4 × 32,768", partial(radio.capture, 32768), {})
