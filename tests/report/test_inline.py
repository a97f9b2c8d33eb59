"""Results as Jupyter shows them."""

import subprocess
import sys
from html.parser import HTMLParser
from io import BytesIO

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from matplotlib.image import imread

import jam_edge as je
from jam_edge.array.directions import Direction, Directions
from jam_edge.gnss.acquisition import Satellites
from jam_edge.report.scope import ROWS, Scope


class Shown(HTMLParser):
    def __init__(self, result):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(result._repr_html_())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data if self.lasttag != "style" else ""


@given(st.text(st.characters(exclude_categories=["C"]), min_size=1))
@example("</span><script>alert(1)</script>")
def test_a_label_stays_text(label):
    shown = Shown(je.Verdict(label, 0.5))
    assert label in shown.text
    assert shown.tags == Shown(je.Verdict("cw", 0.5)).tags


def test_a_learnt_classifier_lists_its_classes_as_text():
    name = "<img src=x>"
    captures = [je.waveform("cw", 1e6, seed, 4096, 10, frequency=1e5) for seed in range(2)]
    shown = Shown(je.Classifier.load().learn({name: captures}, 1e6))
    assert shown.text.count(name) == 2
    assert "img" not in shown.tags


def test_a_recording_shows_each_channels_level():
    tone = np.exp(0.3j * np.arange(4096))
    shown = Shown(je.Recording([0.1 * tone, 0.01 * tone, 0 * tone], 2e6, 1575.42e6))
    assert all(word in shown.text for word in ("-20.0", "-40.0", "silent", "2 MS/s", "1.57542 GHz"))
    assert "img" in shown.tags


def test_a_long_recording_is_not_read_whole():
    endless = np.broadcast_to(np.int16(100), (10**11, 2))
    assert "first 32.77 ms" in Shown(je.Recording(endless, 1e6)).text


@pytest.mark.parametrize(
    ("samples", "pictured"),
    [(np.ones(3), False), (np.full(999, np.nan), False), (np.zeros(256), True), (np.ones(999, "u1"), True)],
)
def test_an_odd_recording_still_shows(samples, pictured):
    shown = Shown(je.Recording(samples, 1e6))
    assert f"{len(samples)}" in shown.text
    assert ("img" in shown.tags) == pictured


def test_directions_satellites_and_calibrations_show_their_figures_and_notes():
    found = Shown(Directions([Direction(123.4, 20, 30, aliases=((10, 5),))], 2, ["One is hidden."]))
    assert all(word in found.text for word in ("123.4°", "1 source located, of 2", "One is hidden."))
    assert "0 sources" in Shown(Directions()).text
    assert "44.4" in Shown(Satellites([je.Satellite(7, 100, 5, 44.4)])).text
    assert "No GPS" in Shown(Satellites()).text
    shown = Shown(je.Calibration([0, 1.5], [0, 7], [0, 0], [1, -1], 1e6, has_delays=False))
    assert all(word in shown.text for word in ("+1.50 dB", "inverted", "wideband noise"))
    turned = Shown(je.Calibration([0, 0], [0, -88], [0, 0], [1, -1], 1e6)).text  # by a cable, not a balun
    assert "+92.0°" in turned and "inverted" not in turned


def test_results_import_neither_the_report_nor_matplotlib_until_needed():
    code = """
import sys, jam_edge as je
je.Recording, je.Classifier, je.Calibration, je.find_directions, je.acquire_gps
assert "jam_edge.report" not in sys.modules
je.Verdict("cw", 1)._repr_html_()
assert "matplotlib" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_scope_scrolls_holds_peaks_and_widens_its_scale():
    scope, quiet = Scope(np.linspace(-1e6, 1e6, 64)), np.full(64, -130.0)
    loud = np.where(np.arange(64) == 48, -20.0, quiet)
    scope.draw(quiet, hold=True)
    scope.draw(loud, hold=True)
    picture = imread(BytesIO(scope.draw(quiet, hold=True)), format="jpeg")
    assert scope.history.shape == (ROWS, 64)
    assert scope.history[:3, 48].tolist() == [-130, -20, -130]
    assert scope.peaks[48] == -20 < scope.limits[1]
    red, blue = picture[:200, :, 0].astype(int), picture[:200, :, 2]
    assert (red - blue > 80)[20:100].sum(axis=0).argmax() / picture.shape[1] == pytest.approx(0.7, abs=0.03)
    scope.draw(quiet)
    assert np.isnan(scope.peaks).all()
