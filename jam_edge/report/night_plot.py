"""A timeline against the clock."""

from collections.abc import Mapping
from datetime import datetime

from matplotlib import dates, style
from matplotlib.figure import Figure

from .look import BLUE, STYLE, WIDTH, as_picture
from .parts import Picture

_MOST = 4000  # bars in a row


class Spans:
    """Stretches of time. When there are too many to draw, the narrowest gaps close."""

    def __init__(self) -> None:
        self.bars: list[tuple[float, float]] = []

    def add(self, start: float, stop: float) -> None:
        """Add a stretch, in any order."""
        self.bars.append((start, stop))
        if len(self.bars) > 2 * _MOST:
            first, *rest = sorted(self.bars)
            gap = (rest[-1][0] - first[0]) / _MOST
            self.bars = [first]
            for bar in rest:
                if bar[0] - self.bars[-1][1] <= gap:
                    earlier = self.bars.pop()
                    bar = earlier[0], max(earlier[1], bar[1])
                self.bars.append(bar)


def night_timeline(spans: Mapping[str, Spans], watched: Spans, first: float, last: float) -> Picture:
    """A row for each label, above one that shows when samples were examined. Times are local."""
    zone = datetime.fromtimestamp(last).astimezone().tzinfo
    unit = 86400 if last - first > 120 else 1  # matplotlib's dates are in days since 1970
    origin = 0 if unit > 1 else first
    with style.context(STYLE):
        figure = Figure((WIDTH, 1.1 + 0.35 * len(spans)), layout="tight")
        axes = figure.subplots()
        for row, each in enumerate([*spans.values(), watched]):
            bars = [((start - origin) / unit, (stop - start) / unit) for start, stop in each.bars]
            axes.broken_barh(
                bars, (row - 0.3, 0.6), color="#b4bfce" if each is watched else BLUE, linewidth=0.8
            )
        axes.set_yticks(range(len(spans) + 1), [*(label[:30] for label in spans), "Watching"])
        limits = (first - origin) / unit, (max(last, first + 1e-3) - origin) / unit
        axes.set(xlim=limits, ylim=(len(spans) + 0.5, -0.5))
        if unit > 1:
            locator = dates.AutoDateLocator(zone)  # type: ignore[no-untyped-call]
            axes.xaxis.set_major_locator(locator)
            axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator, zone))  # type: ignore[no-untyped-call]
        else:
            axes.set_xlabel("Time (s)")
        axes.grid(axis="x")
        return as_picture(figure, "When each kind of interference was present, and when the monitor watched")
