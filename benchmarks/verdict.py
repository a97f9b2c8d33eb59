"""A whole verdict beside SciPy's Welch spectrum alone, on one thread. ``--no-fftw`` ignores the extra."""

import sys

import numpy as np
import scipy.signal
from timing import race

import jam_edge as je
from jam_edge.dsp import fft
from jam_edge.recognition.verdict import LABELS


def compare(family: str, samples: int, classifier: je.Classifier) -> None:
    with je.open_radio("sim", seed=1) as radio:
        if family != "clean":
            radio.play(je.waveform(family, radio.sample_rate, seed=1))
        raw, rate = radio.capture(samples).raw[0], radio.sample_rate

    def welch() -> object:
        iq = raw.astype(np.float32).view(np.complex64)[:, 0]
        return scipy.signal.welch(iq, rate, nperseg=1024, noverlap=0, detrend=False, return_onesided=False)

    ours, peer = race(lambda: classifier.classify(raw, rate), welch, seconds=1)
    print(f"{family:12} {samples:>7,} samples: {ours * 1e6:7.1f} µs, {peer / ours:3.1f}× scipy.signal.welch")


if __name__ == "__main__":
    fft.USES_FFTW &= "--no-fftw" not in sys.argv
    print("FFT:", "FFTW" if fft.USES_FFTW else "SciPy")
    shipped = je.Classifier.load()
    for label in LABELS[:-1]:
        compare(label, 32768, shipped)
    for length in 2048, 10000, 2**18:
        compare("chirp", length, shipped)
