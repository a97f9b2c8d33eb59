"""The live view, driven through its widgets."""

import time
from types import SimpleNamespace

import pytest

import jam_edge as je
from jam_edge import live
from jam_edge.radio.guarded import GuardedRadio
from jam_edge.signals.waveforms import FAMILIES

pytest.importorskip("ipywidgets")


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.fixture
def radios(monkeypatch):
    """The radios that views open. The sim's backend stands in for a board's."""
    opened = []

    def open_radio(name, cabled=False):
        sim = je.open_radio("sim")
        opened.append(GuardedRadio(sim.backend, may_transmit=name == "sim" or cabled))
        opened[-1].owner = sim
        return opened[-1]

    monkeypatch.setattr(live, "open_radio", open_radio)
    monkeypatch.setattr(live, "FRAME_SECONDS", 0)
    yield opened
    for radio in opened:
        radio.close()


@pytest.fixture
def view(radios):
    view = je.LiveView("sim")
    yield view
    view.stop()


def play(view, family="cw"):
    view.waveform.value = family
    until(lambda: f"playing {family}." in view.status.value)


def assert_released(view, radio):
    until(lambda: not view.running)
    assert not radio.backend.playing
    assert "closed" in repr(radio)
    assert (view.waveform.value, view.button.description) == ("off", "Start")


def test_it_starts_silent_and_follows_its_controls(view, radios):
    until(lambda: view.frames)
    assert view.verdict.label == "clean"
    assert not radios[0].playing
    assert bytes(view.picture.value[:2]) == b"\xff\xd8"
    view.centre.value, view.level.value, view.channel.index = -30, -35, 3
    play(view)
    assert view.verdict.label == "cw"
    assert view.verdict.frequency == pytest.approx(-30e6, abs=1e5)
    assert view.verdict.jnr_db == pytest.approx(5, abs=1.5)
    view.waveform.value = "off"
    until(lambda: not radios[0].playing)


def test_every_waveform_plays_at_the_ends_of_the_sliders(view):
    view.centre.value, view.level.value = view.centre.max, view.level.max
    for family in FAMILIES:
        play(view, family)


def test_the_button_releases_the_radio_and_starts_again_silent(view, radios):
    play(view)
    view.button.click()
    assert_released(view, radios[0])
    frames = view.frames
    view.button.click()
    until(lambda: view.frames > frames)
    assert not radios[1].playing


def test_an_error_releases_the_radio_and_shows_as_text(view, radios, monkeypatch):
    def fail(*_):
        raise RuntimeError("<script>")

    play(view)
    monkeypatch.setattr(live, "psd", fail)
    assert_released(view, radios[0])
    assert "&lt;script&gt;" in view.status.value


def test_running_a_cell_releases_the_radio(radios, monkeypatch):
    from IPython.core import events, getipython

    shell = SimpleNamespace(events=events.EventManager(None, events.available_events))
    monkeypatch.setattr(getipython, "get_ipython", lambda: shell)
    view = je.LiveView("sim")
    play(view)
    shell.events.trigger("pre_run_cell", None)
    assert_released(view, radios[0])


def test_a_waveform_and_the_view_end_by_themselves(view, radios, monkeypatch):
    monkeypatch.setattr(live, "DEFAULT_SECONDS", 0.001)
    view.waveform.value = "cw"
    until(lambda: view.waveform.value == "off")
    assert not radios[0].playing
    monkeypatch.setattr(live, "RUN_SECONDS", 0)
    assert_released(view, radios[0])


def test_an_uncabled_board_only_receives(radios):
    view = je.LiveView("board")
    assert view.waveform.disabled
    view.waveform.value = "cw"  # as only code can
    until(lambda: "cabled=True" in view.status.value)
    assert not radios[0].playing
    assert view.verdict.label == "clean"
    view.stop()
