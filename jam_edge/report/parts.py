"""What a report is made of. All text is plain: pages and terminals escape it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Badge:
    """A word that stands out. ``tone`` is ``good``, ``alert`` or ``bad``."""

    text: str
    tone: str

    def __str__(self) -> str:
        return self.text


Row = Sequence[str | Badge]


@dataclass(frozen=True)
class Table:
    """Rows under a header. The ``numeric`` columns are aligned right."""

    columns: Sequence[str]
    rows: Sequence[Row]
    numeric: Sequence[str] = ()


@dataclass(frozen=True)
class Picture:
    """A PNG image, and what it shows in words."""

    png: bytes
    description: str


@dataclass(frozen=True)
class Card:
    """A picture under a title, with the figures that belong to it."""

    title: str
    picture: Picture
    facts: Mapping[str, str] = field(default_factory=dict)
    badge: Badge | None = None


@dataclass(frozen=True)
class Section:
    """A heading, a sentence or two, then a table and cards."""

    title: str
    text: str = ""
    table: Table | None = None
    cards: Sequence[Card] = ()


@dataclass(frozen=True)
class Report:
    """A page: its finding as the title, a row of headline facts, and sections."""

    title: str
    lead: str
    facts: Mapping[str, str]
    sections: Sequence[Section]
