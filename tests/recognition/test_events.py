from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jam_edge import JamEdgeError, Recording, Verdict
from jam_edge.recognition.blocks import BLOCK, MIN_SAMPLES
from jam_edge.recognition.events import Block, classify_blocks, find_events, merge_events

NAMES = {".": "clean", "c": "cw", "s": "chirp"}


def merged(story):
    """One letter a block and a second. Capitals and commas are doubtful."""
    verdicts = [Verdict(NAMES[c.lower().replace(",", ".")], 0.6 if c in "CS," else 0.99) for c in story]
    blocks = (Block(i, i + 1, verdict) for i, verdict in enumerate(verdicts))
    return [(event.label, event.start, event.duration) for event in merge_events(blocks, 1.0)]


class Threshold:
    """Calls any sample that is not zero a tone."""

    def classify(self, iq, sample_rate):
        assert len(iq) >= MIN_SAMPLES
        if not np.isfinite(iq).all():
            raise JamEdgeError("Not finite.")
        return Verdict("cw" if iq.any() else "clean", 0.99)


@pytest.mark.parametrize(
    ("story", "events"),
    [
        (".....", [("clean", 0, 5)]),
        ("..c..", [("cw", 2, 1)]),
        ("cc..cc.", [("cw", 0, 6)]),
        ("cc...cc", [("cw", 0, 2), ("cw", 5, 2)]),
        ("cc,,,,,,cc", [("cw", 0, 10)]),
        ("cccsccSSSSSccs", [("cw", 0, 14)]),
        ("cccssss", [("cw", 0, 3), ("chirp", 3, 4)]),
        (".cssss", [("chirp", 1, 5)]),
    ],
)
def test_blocks_merge_without_flicker(story, events):
    assert merged(story) == events


@given(st.text(".,cCsS", min_size=1, max_size=80))
def test_events_are_in_order_and_hold_every_disturbed_block(story):
    events = merged(story)
    assert all(a[1] + a[2] <= b[1] for a, b in pairwise(events))
    disturbed = {i for i, letter in enumerate(story) if letter not in ".,"}
    spans = [range(int(start), int(start + length)) for label, start, length in events if label != "clean"]
    assert disturbed <= {i for span in spans for i in span}
    assert all(span[0] in disturbed and span[-1] in disturbed for span in spans)


def test_measurements_come_from_the_clearest_block():
    verdicts = [Verdict("cw", 0.96, 3.0), Verdict("cw", 0.98, 9.0), Verdict("cw", 0.7, 20.0)]
    (event,) = merge_events((Block(i, i + 1, verdict) for i, verdict in enumerate(verdicts)), 1.0)
    assert (event.verdict.jnr_db, event.example) == (9.0, range(1, 2))
    assert event.verdict.confidence == pytest.approx(0.88)


@pytest.mark.parametrize("whole", [1, 16, 70])
@pytest.mark.parametrize("tail", [1, MIN_SAMPLES, BLOCK - 1])
def test_the_last_sample_is_examined(whole, tail):
    iq = np.zeros(whole * BLOCK + tail, np.float32)
    iq[-1] = 1
    steps = []
    (event,) = find_events(Recording(iq, 1.0), Threshold(), progress=steps.append)
    assert (event.label, event.start, event.duration) == ("cw", whole * BLOCK, tail)
    assert sum(steps) == len(iq)


def test_the_chosen_channel_is_read():
    recording = Recording(np.stack([np.zeros(BLOCK), np.ones(BLOCK)]), 1.0)
    assert [next(find_events(recording, Threshold(), c)).label for c in (0, 1)] == ["clean", "cw"]


def test_bad_recordings_say_what_and_where():
    with pytest.raises(JamEdgeError, match="too short"):
        next(classify_blocks(Recording(np.zeros(MIN_SAMPLES - 1), 1.0), Threshold()))
    iq = np.zeros(3 * BLOCK)
    iq[BLOCK + 5] = np.nan
    with pytest.raises(JamEdgeError, match="32,768 to 65,536"):
        list(classify_blocks(Recording(iq, 1.0), Threshold()))
