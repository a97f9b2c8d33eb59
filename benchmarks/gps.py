"""``je.acquire_gps`` beside a plain batched NumPy search.

Both search 32 PRNs over ±15 kHz. The plain search takes 500 Hz steps, the coarsest in common use.
Run by itself, it measures the estimates and the false alarms in simulation.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from plain_search import plain_cn0
from timing import Row, versus, without_fftw

import jam_edge as je
from jam_edge.signals.formulas import white_noise
from jam_edge.signals.gps import PRNS, ca_signal


def sky(rate: float, milliseconds: float, cn0: float, rng: np.random.Generator) -> tuple[np.ndarray, dict]:
    """Eight satellites in noise, with the Doppler and code phase of each PRN."""
    n = round(rate * milliseconds / 1000)
    prns = rng.choice(PRNS, 8, replace=False)
    truth = {int(prn): (rng.uniform(-15e3, 15e3), rng.uniform(0, rate / 1000)) for prn in prns}
    signal = sum(ca_signal(prn, rate, n, *place) * np.exp(7j * rng.random()) for prn, place in truth.items())
    return (white_noise(n, rng) + signal * np.sqrt(10 ** (cn0 / 10) / rate)).astype(np.complex64), truth


def compare(job: str, rate: float, milliseconds: float) -> list[Row]:
    iq, _ = sky(rate, milliseconds, 47, np.random.default_rng(0))
    peers = {"Batched NumPy": (lambda: plain_cn0(iq, rate, PRNS, 15e3, 500), 2)}
    return versus(job, f"{milliseconds} ms at {rate / 1e6:g} MS/s", lambda: je.acquire_gps(iq, rate), peers)


def speed(folder: Path) -> Iterator[Row]:
    for size in (2.048e6, 20), (4e6, 4), (10e6, 20):
        yield from compare("`acquire_gps`", *size)
    with without_fftw():
        for size in (2.048e6, 20), (4e6, 4):
            yield from compare("`acquire_gps`, no FFTW", *size)


def accuracy(rate: float = 5e6) -> None:
    rng = np.random.default_rng(0)
    for milliseconds, cn0 in (20, 33), (20, 35), (20, 40), (20, 50), (2, 43), (2, 50):
        errors, false = [], 0
        for _ in range(10):
            iq, truth = sky(rate, milliseconds, cn0, rng)
            for s in je.acquire_gps(iq, rate):
                false += s.prn not in truth
                if s.prn in truth:
                    errors.append(np.subtract((s.doppler, s.code_phase, s.cn0_dbhz), (*truth[s.prn], cn0)))
        doppler, code, level = np.transpose(errors)
        code = ((code / rate + 5e-4) % 1e-3 - 5e-4) * 1e9
        print(
            f"{milliseconds:>2} ms, {cn0} dB-Hz: found {len(errors) / 80:4.0%}, {false} false;"
            f" C/N0 {level.mean():+.2f} ± {level.std():.2f} dB, Doppler ± {doppler.std():.0f} Hz,"
            f" code ± {code.std():.0f} ns"
        )
    noises = (white_noise(round(rate / 125), rng) for _ in range(1000))
    alarms = [bool(je.acquire_gps(iq, rate, false_alarm=0.1, max_doppler=1e3, prns=[1, 2])) for iq in noises]
    print(f"False alarms in noise: {np.mean(alarms):.3f} where 0.1 is allowed")


if __name__ == "__main__":
    accuracy()
