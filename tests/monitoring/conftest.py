from contextlib import closing

import numpy as np
import pytest

from jam_edge import JamEdgeError, Recording, Verdict
from jam_edge.monitoring.feeds import FileFeed
from jam_edge.monitoring.folder import open_folder
from jam_edge.monitoring.monitor import Monitor
from jam_edge.recognition.blocks import BLOCK


class Script:
    """Reads a block's label from its last sample's I."""

    def __init__(self, label="cw"):
        self.labels = ["clean", label, "chirp"]

    def classify(self, iq, sample_rate):
        if iq[-1, 0] == 3:
            raise JamEdgeError("Not finite.")
        return Verdict(self.labels[iq[-1, 0]], 0.99, 10.0 * iq[-1, 0])


@pytest.fixture
def script():
    return Script()


@pytest.fixture
def story():
    """A recording with a block for each letter, and a second for each block. Q counts the blocks."""

    def make(letters):
        blocks = np.array([(".cs!".index(letter), i) for i, letter in enumerate(letters)], np.int16)
        return Recording(blocks.repeat(BLOCK, axis=0), BLOCK)

    return make


@pytest.fixture
def watch(tmp_path, story):
    """Monitors a story or a feed into ``tmp_path``, and returns the last status."""

    def run(source, quota=10**8, label="cw", seconds=None, tick=lambda monitor: None, classifier=None):
        feed = FileFeed("story", story(source)) if isinstance(source, str) else source
        with closing(feed), open_folder(tmp_path, quota) as folder:
            monitor = Monitor(feed, classifier or Script(label), folder)
            return monitor.run(seconds, lambda: tick(monitor))

    return run
