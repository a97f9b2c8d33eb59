"""How close a verdict's measurements come to the truth, through a receiver with a filter and flaws."""

import sys
from collections import defaultdict

import numpy as np

import jam_edge as je
from jam_edge.quantize.receivers import log_uniform
from jam_edge.signals.receiver import Receiver

N = 32768
RECEIVER = Receiver(noise_dbfs=-55, passband=0.9, ripple_db=0.3, dc_db=0, image_dbc=-40, spurs=((0.31, -22),))


def draw(name: str, rng: np.random.Generator) -> tuple[dict, dict]:
    """Return a waveform's parameters at 1 S/s, and the measurements that they imply."""
    width = log_uniform(rng, 0.01, 0.8 if name == "chirp" else 0.3)
    centre = rng.uniform(-1, 1) * (0.4 - width / 2)
    period = 4 * N / round(4 * N / log_uniform(rng, max(20 / width, 40 if name == "chirp" else 400), 16000))
    band, duty = {"frequency": centre, "bandwidth": width}, rng.uniform(0.1, 0.4)
    return {
        "cw": ({"frequency": centre}, {"frequency": centre}),
        "am": ({"frequency": centre, "modulation_frequency": width / 2}, band),
        "noise_am": (band, band),
        "band_noise": (band, band),
        "multitone": ({"frequencies": centre + width * np.array([-0.5, 0.2, 0.5])}, band),
        "chirp": (band | {"period": period}, band | {"sweep_period": period, "sweep_rate": width / period}),
        "pulsed_noise": (
            band | {"period": period, "duty_cycle": duty},
            band | {"pulse_period": period, "duty_cycle": duty},
        ),
    }[name]


def errors(name: str, jnr_db: float, scenes: int, classifier: je.Classifier) -> dict[str, list[float]]:
    rng, found = np.random.default_rng(1), defaultdict(list)
    for seed in range(scenes):
        parameters, truth = draw(name, rng)
        signal = RECEIVER.filter(je.waveform(name, 1.0, seed, 4 * N, **parameters))[:N]
        signal *= 10 ** (jnr_db / 20) / np.sqrt(np.mean(np.abs(signal) ** 2))
        verdict = classifier.classify(RECEIVER.digitize(RECEIVER.front_end(signal, rng)), 1.0)
        if verdict.label == name:
            found["JNR dB"].append(abs(verdict.jnr_db - jnr_db))
            for key, true in truth.items():
                scale = truth.get("bandwidth", 1 / 1024) if key == "frequency" else true
                found[f"{key} %"].append(100 * abs((getattr(verdict, key) or 0) - true) / scale)
    return found


if __name__ == "__main__":
    print(
        "Median / 90th percentile of the error. Frequency is in % of the bandwidth, or of 1/1024 of the band."
    )
    shipped = je.Classifier.load()
    for family in "cw", "am", "multitone", "noise_am", "band_noise", "chirp", "pulsed_noise":
        for level in -5, 10, 30:
            found = errors(family, level, int(sys.argv[1]) if sys.argv[1:] else 200, shipped)
            cells = (f"{key} {np.median(e):.1f}/{np.quantile(e, 0.9):.1f}" for key, e in found.items())
            print(f"{family:12} {level:3} dB: {', '.join(cells)}")
