"""Runs each job once on the simulator, so that numba's kernels are on disk before anyone waits for them."""

import jam_edge as je
from jam_edge.workflows.story import tell_story


def warm_up() -> None:
    """Compile the kernels for the ADC's integers and for complex samples."""
    classifier = je.Classifier.load()
    with je.open_radio("sim") as radio:
        for family in ("cw", "chirp", "pulsed_noise"):
            radio.play(je.waveform(family, radio.sample_rate))
            capture = radio.capture(32768)
            for samples in (capture.raw, capture.iq):
                je.psd(samples, capture.sample_rate)
                classifier.classify(samples, capture.sample_rate)
                je.combine(samples, je.null_weights(samples))
                je.excise(samples[0], capture.sample_rate)
    tell_story("sim", classifier, 0)


if __name__ == "__main__":
    warm_up()
