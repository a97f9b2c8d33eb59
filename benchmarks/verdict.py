"""A whole verdict beside SciPy's Welch spectrum alone, and the classifier's other methods.

Run by itself, it gives each family its own row.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from spectrum import welch
from timing import Row, versus, without_fftw

import jam_edge as je
from jam_edge.recognition.verdict import LABELS
from jam_edge.samples import to_float

RATE = 163.84e6
FAMILIES = LABELS[1:-1]


def captured(family: str, samples: int = 32768, seed: int = 1, **parameters: float) -> np.ndarray:
    """One channel of the simulated radio, as int16."""
    with je.open_radio("sim", seed=seed) as radio:
        if family != "clean":
            radio.play(je.waveform(family, RATE, seed=seed, **parameters))
        return radio.capture(samples).raw[0]


def compare(job: str, families: Sequence[str], samples: int = 32768) -> list[Row]:
    classifier, blocks = je.Classifier.load(), [captured(family, samples) for family in families]
    what = families[0] if len(families) == 1 else f"mean of {len(families)} families"
    peer = lambda: [welch(raw) for raw in blocks]  # noqa: E731
    return versus(
        job,
        f"{samples:,} int16, {what}",
        lambda: [classifier.classify(raw, RATE) for raw in blocks],
        {"`scipy.signal.welch`": (peer, 2 if samples == 32768 else None)},
        len(blocks),
    )


def verdicts(groups: Sequence[Sequence[str]]) -> Iterator[Row]:
    for families in groups:
        yield from compare("`Classifier.classify`", families)
    with without_fftw():
        for families in groups:
            yield from compare("`Classifier.classify`, no FFTW", families)
    for samples in 2048, 2**18:
        yield from compare("`Classifier.classify`", ["chirp"], samples)


def against_paper() -> list[Row]:
    """The first paper's 800-point FFT and its CNN, in float, with random weights."""
    import torch

    from jam_edge.quantize.recognition_study.inputs import literal_fft
    from jam_edge.quantize.recognition_study.networks import cnn

    classifier, network, raw = je.Classifier.load(), cnn().eval(), captured("chirp")

    @torch.inference_mode()
    def paper() -> object:
        spectrum = literal_fft(to_float(raw[:800]))
        return network(torch.tensor(spectrum[None], dtype=torch.float32)).argmax()

    peers = {"The paper's FFT and CNN in torch": (paper, None)}
    return versus(
        "`Classifier.classify`", "32,768 int16, chirp", lambda: classifier.classify(raw, RATE), peers
    )


def speed(folder: Path) -> Iterator[Row]:
    yield from verdicts([["clean"], FAMILIES])
    yield from against_paper()
    shipped, quiet = je.Classifier.load(), captured("clean", 2**18)
    examples = {
        name: [captured("chirp", seed=seed, period=period) for seed in range(5)]
        for name, period in (("fast", 10e-6), ("slow", 40e-6))
    }
    yield from versus("`Classifier.load`", "The shipped model", je.Classifier.load, {})
    yield from versus("`Classifier.learn`", "2 × 5 captures", lambda: shipped.learn(examples, RATE), {})
    yield from versus(
        "`Classifier.with_baseline`", f"{len(quiet):,} int16", lambda: shipped.with_baseline(quiet, RATE), {}
    )


if __name__ == "__main__":
    print(Row.HEADER, *verdicts([[label] for label in LABELS[:-1]]), sep="\n")
