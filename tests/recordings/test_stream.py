import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jam_edge import JamEdgeError, Recording, Verdict
from jam_edge.recognition.blocks import BLOCK
from jam_edge.recognition.events import find_events
from jam_edge.recordings.formats import SampleFormat
from jam_edge.recordings.stream import open_stream


class Trickle(io.BytesIO):
    """Gives few bytes at a time, as a pipe may."""

    step = 1000

    def read(self, size):
        return super().read(min(size, self.step))


def signal(tone=0.0, samples=5000):
    noise = np.random.default_rng(0).standard_normal((samples, 2)) @ [1, 1j]
    return noise + tone * np.exp(0.37j * np.arange(samples))


@given(
    st.sampled_from(["cu8", "ci8", "ci16", "ci16_be", "cf32", "cf64_be"]),
    st.integers(7, 9000),
    st.integers(50, 6000),
)
def test_short_reads_and_a_cut_off_sample_lose_nothing_else(format, step, size):
    stored = SampleFormat.named(format).encode(signal())
    file = Trickle(stored.tobytes()[:-1])
    file.step = step
    stream = open_stream(file, 1e6, format)
    blocks = list(stream.blocks(size))
    assert {len(block) for block in blocks[:-1]} <= {size}
    assert np.array_equal(np.concatenate(blocks), stored[:-1])
    assert stream.samples == len(stored) - 1


@pytest.mark.parametrize("tone", [0, 5, 1000])
@pytest.mark.parametrize("format", ["cu8", "ci8", "ci16", "ci16_be", "cu16", "ci32", "cf32", "cf64"])
def test_only_cu8_may_go_unnamed(format, tone):
    file = io.BytesIO(SampleFormat.named(format).encode(signal(tone)).tobytes())
    if format == "cu8":
        assert open_stream(file, 1e6, None).format.name == "cu8"
    else:
        with pytest.raises(JamEdgeError, match="--format"):
            open_stream(file, 1e6, None)


@pytest.mark.parametrize(
    ("data", "rate", "format", "message"),
    [
        (b"", 1e6, "ci16", "no samples"),
        (bytes(9000), None, "ci16", "--rate"),
        (bytes(9000), 1e6, None, "--format"),
        (b"12,-7\n" * 900, 1e6, None, "--format"),
        (b"RIFF" + bytes(9000), 1e6, "ci16", "header"),
    ],
    ids=["empty", "no rate", "zeros", "text", "wav"],
)
def test_bad_pipes_are_refused(data, rate, format, message):
    with pytest.raises(JamEdgeError, match=message):
        open_stream(io.BytesIO(data), rate, format)


@pytest.mark.parametrize("tail", [0, 1, 3000])
def test_a_pipe_gives_the_events_of_its_file(tail):
    class Threshold:
        def classify(self, iq, sample_rate):
            return Verdict("cw" if iq.any() else "clean", 0.99)

    iq = np.zeros((32 * BLOCK + tail, 2), np.int8)
    iq[[5 * BLOCK, -1]] = 1
    piped = list(find_events(open_stream(Trickle(iq.tobytes()), 1e6, "ci8"), Threshold()))
    assert len(piped) == 2 and piped == list(find_events(Recording(iq, 1e6), Threshold()))
