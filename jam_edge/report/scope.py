"""A spectrum over a scrolling waterfall, quick to redraw: a frame repaints only the data."""

from io import BytesIO

import numpy as np
from matplotlib import image, style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from ..samples import FloatArray
from .look import BLUE, STYLE, WIDTH
from .wording import prefix

ROWS = 100
_BELOW, _ABOVE = 10, 70  # dB of scale on either side of the noise floor


class Scope:
    """Keeps the last ``ROWS`` spectra, and the highest level of each bin."""

    def __init__(self, frequencies: FloatArray) -> None:
        hertz, letter = prefix(np.abs(frequencies).max())
        band = frequencies[0] / hertz, frequencies[-1] / hertz
        self.history = np.full((ROWS, len(frequencies)), np.nan, np.float32)
        self.peaks = np.full(len(frequencies), np.nan)
        self.limits = (np.inf, -np.inf)  # in dB; the first spectrum sets them
        with style.context(STYLE):
            figure = Figure((WIDTH, 5.4), dpi=100)
            self._canvas = FigureCanvasAgg(figure)
            self._top = figure.add_axes((0.06, 0.6, 0.85, 0.38), xlim=band, ylabel="dBFS/Hz")
            self._top.tick_params(labelbottom=False)
            self._top.grid()
            self._held, self._line = (
                self._top.plot(frequencies / hertz, self.peaks, color=colour, lw=0.9, animated=True)[0]
                for colour in ("#d9822b", BLUE)
            )
            bottom = figure.add_axes((0.06, 0.09, 0.85, 0.48), facecolor="black")
            self._waterfall = bottom.imshow(
                self.history, "magma", aspect="auto", interpolation="nearest", extent=(*band, ROWS, 0)
            )
            bottom.set(xlabel=f"Frequency ({letter}Hz)", ylabel="Captures ago")
            figure.colorbar(self._waterfall, figure.add_axes((0.92, 0.09, 0.01, 0.48)), label="dBFS/Hz")

    def draw(self, spectrum_db: FloatArray, hold: bool = False) -> bytes:
        """Add a spectrum, and return the picture as JPEG. ``hold`` keeps and shows the peaks."""
        self.history = np.vstack([spectrum_db, self.history[:-1]], dtype=np.float32)
        self.peaks = np.fmax(self.peaks, spectrum_db) if hold else np.full_like(self.peaks, np.nan)
        self._fit(float(np.percentile(spectrum_db, 20)), float(spectrum_db.max()))
        self._line.set_ydata(spectrum_db)
        self._held.set_ydata(self.peaks)
        self._waterfall.set_data(self.history)
        self._canvas.restore_region(self._background)  # type: ignore[no-untyped-call]
        for artist in (self._held, self._line, self._waterfall):
            self._canvas.figure.draw_artist(artist)
        jpeg = BytesIO()
        pixels = self._canvas.buffer_rgba()  # type: ignore[no-untyped-call]
        image.imsave(jpeg, pixels, format="jpeg", pil_kwargs={"quality": 85, "subsampling": 0})
        return jpeg.getvalue()

    def _fit(self, floor: float, peak: float) -> None:
        """The scale only ever widens, so that it holds still."""
        low, high = self.limits
        if low < floor and peak < high:
            return
        self.limits = low, high = min(low, floor - _BELOW), max(high, floor + _ABOVE, peak + 5)
        with style.context(STYLE):
            self._top.set_ylim(low, high)
            self._waterfall.set_clim(low + _BELOW / 2, high - 20)
            self._waterfall.set_data(np.full_like(self.history, np.nan))
            self._canvas.draw()  # type: ignore[no-untyped-call]
        self._background = self._canvas.copy_from_bbox(self._canvas.figure.bbox)  # type: ignore[no-untyped-call]
