"""The main job, end to end: play each waveform, capture it and name it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..radio.protocol import Radio
from ..recognition.blocks import BLOCK
from ..recognition.events import Classifies
from ..recognition.verdict import Verdict
from ..recordings.recording import Recording
from ..signals.waveforms import FAMILIES, waveform

PROGRAMME = (None, *FAMILIES)  # first the receiver alone


@dataclass(frozen=True)
class Trial:
    """One waveform (``None`` with the DAC off), its capture and the verdict."""

    played: str | None
    capture: Recording
    verdict: Verdict

    @property
    def correct(self) -> bool:
        """Whether the label names what was played."""
        return self.verdict.label == (self.played or "clean")

    def as_dict(self) -> dict[str, Any]:
        """The trial without its samples, ready for JSON."""
        return {"played": self.played, "correct": self.correct} | self.verdict.as_dict()


def programme(radio: Radio) -> tuple[str | None, ...]:
    """The entries of ``PROGRAMME`` that a radio can play."""
    return (None, "cw") if radio.tones_only else PROGRAMME


def run_demo(radio: Radio, classifier: Classifies, seed: int = 0) -> Iterator[Trial]:
    """Yield a trial for each entry of the radio's programme. The DAC is off between trials."""
    for step, family in enumerate(programme(radio)):
        try:
            if family:
                loop = waveform(
                    family, radio.sample_rate, seed * len(PROGRAMME) + step, min(2 * BLOCK, radio.max_loop)
                )
                radio.play(loop)
            capture = radio.capture(min(BLOCK, radio.max_capture))
        finally:
            radio.stop()
        yield Trial(family, capture, classifier.classify(capture.raw, capture.sample_rate))
