import re
from base64 import b64decode

import numpy as np
import pytest

import jam_edge as je
from jam_edge.recognition.events import Event
from jam_edge.report.events import Digest
from jam_edge.report.page import write_report
from jam_edge.report.wording import quantity


@pytest.mark.parametrize(
    ("value", "unit", "text"),
    [
        (3.066e6, "Hz", "3.066 MHz"),
        (-500e3, "Hz", "-500 kHz"),
        (999_999.9, "Hz", "1 MHz"),
        (0, "Hz", "0 Hz"),
        (8.97e-6, "s", "8.97 µs"),
        (3600.25, "s", "3,600.250 s"),
    ],
)
def test_quantities(value, unit, text):
    assert quantity(value, unit) == text


@pytest.mark.parametrize(
    "iq",
    [je.waveform("chirp", 1e6, samples=4096), np.zeros(4096, np.float32)],
    ids=["complex", "real silence"],
)
def test_a_page_is_self_contained_and_text_stays_text(tmp_path, iq):
    digest = Digest("<b>.bin", je.Recording(iq, 1e6))
    digest.add(Event(0, 1e-3, je.Verdict(r"<script>$\x$", 0.9, 3.0, sweep_period=4e-6), range(4095, 4096)))
    write_report(tmp_path / "a.html", digest.report())
    page = (tmp_path / "a.html").read_text("utf-8")
    assert "<script" not in page and "<b>" not in page and "&lt;script&gt;" in page
    assert all(link.startswith("data:") for link in re.findall(r'(?:src|href)="(.*?)"', page))
    assert [b64decode(png)[1:4] for png in re.findall(r'base64,(.*?)"', page)] == [b"PNG"] * 2


def test_many_events_are_counted_but_not_all_listed():
    digest = Digest("a", je.Recording(np.zeros(4000), 1.0))
    for start in range(2000):
        digest.add(Event(2 * start, 1, je.Verdict("cw", 0.9), range(4000)))
    assert len(digest.table().rows) == 500
    assert digest.summary().startswith("2,000 events, over 50.0%")
