"""A live spectrum, waterfall and verdict in Jupyter, with controls for the bench source."""

import threading
import time
from collections.abc import Callable
from functools import partial
from html import escape
from types import ModuleType
from typing import Any

import numpy as np

from .dsp.spectrum import psd
from .errors import JamEdgeError
from .radio.opening import open_radio
from .radio.protocol import DEFAULT_LEVEL_DBFS, DEFAULT_SECONDS, Radio
from .recognition.blocks import BLOCK
from .recognition.classifier import Classifier
from .recognition.verdict import Verdict
from .report.cards import decibels
from .report.inline import as_html
from .report.scope import Scope
from .signals.waveforms import FAMILIES, waveform

OFF = "off"
FRAME_SECONDS = 0.1  # at least
RUN_SECONDS = 600.0  # so that a view in a closed tab gives the radio back
_BINS = 1024


class LiveView:
    """Opens a radio, as ``open_radio(name, **options)`` does, and shows what it receives.

    The Stop button, an error, running any cell and ``RUN_SECONDS`` each close the radio.
    """

    def __init__(self, name: str, classifier: Classifier | None = None, **options: Any) -> None:
        try:
            import ipywidgets
            from IPython.core.getipython import get_ipython
        except ImportError as error:
            raise JamEdgeError("The live view needs Jupyter: pip install 'jam_edge[notebooks]'.") from error
        self.verdict: Verdict | None = None  # on the latest capture
        self.frames = 0
        self._name, self._classifier = name, classifier or Classifier.load()
        self._open: Callable[[], Radio] = partial(open_radio, name, **options)
        self._may_play = not name.startswith("board") or options.get("cabled") is True
        self._stopping = threading.Event()
        self._worker: threading.Thread | None = None
        self._radio = self._open()
        try:
            self._build(ipywidgets, self._radio)
        except BaseException:
            self._radio.close()
            raise
        if shell := get_ipython():
            shell.events.register("pre_run_cell", lambda *_: self.stop())
        self._launch()

    @property
    def running(self) -> bool:
        """Whether the view holds the radio."""
        return self._worker is not None and self._worker.is_alive()

    def start(self) -> None:
        """Open the radio again, with the DAC off."""
        if not self.running:
            self._radio = self._open()
            self._launch()

    def stop(self) -> None:
        """Turn the DAC off and close the radio. The last picture stays."""
        self._stopping.set()
        self._radio.close()  # at once, not after the frame in progress
        if self._worker:
            self._worker.join()

    def _ipython_display_(self) -> None:
        from IPython.display import display

        display(self.widget)

    def _build(self, widgets: ModuleType, radio: Radio) -> None:
        reach = round(0.3 * radio.sample_rate / 1e6)
        slider = partial(widgets.IntSlider, continuous_update=False, style={"description_width": "95px"})
        menu = partial(widgets.Dropdown, layout={"width": "230px"})
        self.button = widgets.Button(layout={"width": "90px"})
        self.channel = menu(description="Input", options=radio.ports)
        self.hold = widgets.Checkbox(description="Hold peaks", indent=False, layout={"width": "110px"})
        self.waveform = menu(description="Play", options=(OFF, *(("cw",) if radio.tones_only else FAMILIES)))
        self.level = slider(DEFAULT_LEVEL_DBFS, -60, -20, description="Level (dBFS)")
        self.centre = slider(reach // 2, -reach, reach, description="Centre (MHz)")
        self.status = widgets.HTML()
        self.picture = widgets.Image(format="jpeg", layout={"width": "100%", "display": "none"})
        self._verdict = widgets.HTML(layout={"min_height": "105px"})
        self.button.on_click(self._toggle)
        row = partial(widgets.HBox, layout={"flex_flow": "row wrap"})
        source, receiver = [self.waveform, self.level, self.centre], [self.channel, self.hold, self.button]
        self.widget = widgets.VBox(
            [row(receiver), row(source), self.status, self._verdict, self.picture],
            layout={"max_width": "1000px"},
        )

    def _toggle(self, _: object) -> None:
        try:
            self.stop() if self.running else self.start()
        except JamEdgeError as error:
            self._say(str(error))

    def _launch(self) -> None:
        self._stopping.clear()
        self._reset(running=True)
        self._say("Starting. The first capture may have to compile the DSP.")
        self._worker = threading.Thread(target=self._run, name="jam_edge live view", daemon=True)
        self._worker.start()

    def _run(self) -> None:
        reason = ""
        try:
            with self._radio as radio:
                reason = self._watch(radio)
        except Exception as error:  # a thread's traceback would not reach the notebook
            if not self._stopping.is_set():
                reason = str(error) if isinstance(error, JamEdgeError) else repr(error)
        self._reset(running=False)
        self._say(f"Stopped: the DAC is off and the radio is closed. {reason}")

    def _watch(self, radio: Radio) -> str:
        """Show frames until asked to stop, and return any other reason for stopping."""
        scope, applied, remark = None, (OFF, 0, 0), ""
        began = time.monotonic()
        while (now := time.monotonic()) < began + RUN_SECONDS:
            wanted = self.waveform.value, self.level.value, self.centre.value
            if wanted != applied:
                remark = self._play(radio, *wanted) if wanted[0] != OFF or applied[0] != OFF else remark
            elif wanted[0] != OFF and not radio.playing:
                remark = f"A waveform plays for {DEFAULT_SECONDS:g} s: choose one to play again."
            applied = wanted
            if wanted[0] != OFF and not radio.playing:
                self.waveform.value, applied = OFF, (OFF, 0, 0)

            capture = radio.capture(min(BLOCK, radio.max_capture))
            samples = capture.section(0, capture.samples, self.channel.index)
            frequencies, density = psd(samples, radio.sample_rate, _BINS)
            scope = scope or Scope(frequencies)
            self.verdict = self._classifier.classify(samples, radio.sample_rate)
            self.picture.value = scope.draw(decibels(density), self.hold.value)
            self.picture.layout.display = "block"
            self._verdict.value = as_html(self.verdict)
            self._say(f"Radio: {self._name}. {self._dac(applied[0])} {remark}")
            self.frames += 1
            spent = time.monotonic() - now
            if self._stopping.wait(max(FRAME_SECONDS - spent, spent / 4)):  # leaves time for the controls
                return ""
        return f"A view runs for {RUN_SECONDS / 60:g} minutes: press Start to go on."

    def _play(self, radio: Radio, family: str, level: int, megahertz: int) -> str:
        """Apply the source's controls, and return the reason if the radio refuses them."""
        radio.stop()
        if family == OFF:
            return ""
        rate, centre = radio.sample_rate, 1e6 * megahertz
        tones = centre + rate * np.array([-0.05, -0.01, 0.02, 0.05])
        place: dict[str, Any] = {"frequencies": tones} if family == "multitone" else {"frequency": centre}
        try:
            loop = waveform(family, rate, samples=min(2 * BLOCK, radio.max_loop), **place)
            radio.play(loop, level, DEFAULT_SECONDS)
        except JamEdgeError as error:
            return str(error)
        return ""

    def _dac(self, family: str) -> str:
        if not self._may_play:
            return "It only receives, until you state that its output is cabled."
        return "The DAC is off." if family == OFF else f"The DAC is playing {family}."

    def _reset(self, running: bool) -> None:
        self.waveform.value = OFF
        for control in (self.waveform, self.level, self.centre):
            control.disabled = not (running and self._may_play)
        looks = ("Stop", "stop", "danger") if running else ("Start", "play", "success")
        self.button.description, self.button.icon, self.button.button_style = looks

    def _say(self, text: str) -> None:
        self.status.value = escape(text)
