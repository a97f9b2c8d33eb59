"""The look that all pictures share."""

from io import BytesIO
from typing import Any

from matplotlib.figure import Figure

from .parts import Picture

BLUE, MUTED = "#1f6fb2", "#5a6778"
WIDTH = 11.0  # inches
STYLE: list[Any] = [
    "default",
    {
        "font.size": 9,
        "text.parse_math": False,  # labels may be users' text
        "figure.dpi": 130,
        "axes.edgecolor": "#c3cbd7",
        "axes.labelcolor": MUTED,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "grid.color": "#e9edf3",
        "xtick.color": MUTED,
        "ytick.color": MUTED,
    },
]


def as_picture(figure: Figure, description: str) -> Picture:
    """Render a figure, with the text that stands in for it."""
    png = BytesIO()
    figure.savefig(png, format="png", metadata={"Software": None})
    return Picture(png.getvalue(), description)
