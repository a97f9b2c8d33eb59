"""A report as HTML, with no scripts and nothing to fetch."""

from base64 import b64encode
from importlib.metadata import version

from jinja2 import Environment, PackageLoader, StrictUndefined

from ..files import PathLike, atomic_write
from .parts import Badge, Report

_TEMPLATES = Environment(
    loader=PackageLoader("jam_edge.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["base64"] = lambda data: b64encode(data).decode()


def write_report(path: PathLike, report: Report) -> None:
    """Render ``report`` as a page, and store it atomically."""
    page = _TEMPLATES.get_template("page.html").render(report=report, version=version("jam_edge"))
    with atomic_write(path) as file:
        file.write(page.encode(errors="replace"))


def fragment(report: Report, badge: Badge | None = None) -> str:
    """Render ``report`` for a notebook, with ``badge`` by its title. Its style reaches nothing around it."""
    return _TEMPLATES.get_template("inline.html").render(report=report, badge=badge)
