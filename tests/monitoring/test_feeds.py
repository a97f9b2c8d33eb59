import io
import json
import threading
import time

import pytest

import jam_edge as je
from jam_edge.monitoring.feeds import PipeFeed, RadioFeed
from jam_edge.radio.emulator.faults import faults_of
from jam_edge.radio.guarded import GuardedRadio
from jam_edge.recognition.blocks import BLOCK
from jam_edge.recordings.stream import open_stream


def test_a_writer_that_can_wait_loses_nothing(watch, story):
    stream = open_stream(io.BytesIO(story("..cc...." * 20).raw.tobytes()), 1e6, "ci16")
    status = watch(PipeFeed("pipe", stream, buffer=1))
    assert (status.examined, status.dropped, status.events) == (160 * BLOCK, 0, 20)


def test_what_a_receiver_sends_to_a_full_buffer_is_counted(monkeypatch):
    class Receiver(io.BytesIO):
        def read(self, size):
            data = super().read(size)
            if not data:
                finished.set()
            return data

    finished, file = threading.Event(), Receiver(bytes(100 * 2 * BLOCK))
    feed = PipeFeed("pipe", open_stream(file, BLOCK, "ci8"), buffer=20 * 2 * BLOCK)
    monkeypatch.setattr(time, "monotonic", lambda: file.tell() / 2 / BLOCK)  # it keeps exactly to the rate
    pieces = filter(None, feed.pieces())
    first = next(pieces)
    assert finished.wait(30)
    taken = sum(len(piece.samples) for piece in [first, *pieces])
    assert feed.dropped >= 64 * BLOCK and taken + feed.dropped == feed.position == 100 * BLOCK


@pytest.mark.parametrize("fault", ["dma_error", "pll_unlocked"])
def test_a_radio_recovers_and_never_transmits(watch, tmp_path, monkeypatch, fault):
    pytest.importorskip("pynq")
    monkeypatch.setattr(GuardedRadio, "play", lambda *_, **__: pytest.fail("It transmitted"))
    monkeypatch.setattr(GuardedRadio, "max_capture", BLOCK)
    radios, before = [], []

    def opener():
        radios.append(je.open_radio("emulated"))
        return radios[-1]

    def tick(monitor):
        if not before and monitor.status().examined:
            before.append(True)
            faults_of(radios[0]).inject(fault)
        if len(radios) > 1 and not monitor.troubles:
            monitor.stop()

    status = watch(RadioFeed("radio", opener), tick=tick, classifier=je.Classifier.load(), seconds=120)
    assert len(radios) == 2 and status.dropped == 3 * BLOCK and status.events == 0 and 0 < status.share < 1
    journal = [json.loads(line) for line in (tmp_path / "journal.jsonl").read_text().splitlines()]
    assert sum(line["type"] == "fault" for line in journal) == status.faults > 0
    assert journal[-1]["examined"] > journal[-3]["examined"]


def test_a_radio_without_the_channel_is_refused():
    with pytest.raises(je.JamEdgeError, match="no channel 4"):
        RadioFeed("radio", lambda: je.open_radio("sim"), 4)
