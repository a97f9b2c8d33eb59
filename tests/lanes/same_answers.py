"""``record`` stores captures with this machine's answers; ``compare`` checks another machine's."""

import platform
import sys

import llvmlite.binding
import numpy as np

import jam_edge as je
from jam_edge.signals.waveforms import FAMILIES

RATE = 163.84e6


def captures():
    """Each family and the quiet receiver, from strong down to where the classifier hesitates."""
    with je.open_radio("sim", seed=1) as radio:
        for seed, level in enumerate((-20, -30, -40, -50, -55, -60)):
            for family in FAMILIES:
                radio.play(je.waveform(family, RATE, seed), level)
                yield radio.capture(32768).raw
            radio.stop()
            yield radio.capture(32768).raw


def answers(blocks):
    classifier = je.Classifier.load()
    verdicts = [classifier.classify(block, RATE) for block in blocks]
    array = je.Array.circular(4, spacing=0.5, frequency=1575.42e6)
    return {
        "labels": np.array([verdict.label for verdict in verdicts]),
        "confidence": np.array([verdict.confidence for verdict in verdicts]),
        "density": je.psd(blocks[0][0], RATE)[1],
        "weights": je.null_weights(blocks[0], array, look=(0, 90)),
    }


def compare(path):
    assert llvmlite.binding.get_host_cpu_name() == "cortex-a53"
    theirs = np.load(path)
    ours = answers(theirs["blocks"])
    same = ours["labels"] == theirs["labels"]
    print(
        f"{platform.machine()}: {same.sum()} of {same.size} labels equal, of {len(set(ours['labels']))} kinds"
    )
    print(f"Confidences differ by at most {np.abs(ours['confidence'] - theirs['confidence']).max():.2g}")
    np.testing.assert_array_equal(ours["labels"], theirs["labels"])
    np.testing.assert_allclose(ours["density"], theirs["density"], rtol=1e-3)
    np.testing.assert_allclose(ours["weights"], theirs["weights"], atol=1e-2)


def record(path):
    blocks = np.array(list(captures()))
    np.savez(path, blocks=blocks, **answers(blocks))


if __name__ == "__main__":
    {"record": record, "compare": compare}[sys.argv[1]](sys.argv[2])
