"""A report as one HTML file, with no scripts and nothing to fetch."""

from base64 import b64encode
from importlib.metadata import version

from jinja2 import Environment, PackageLoader, StrictUndefined

from ..files import PathLike, atomic_write
from .parts import Report


def write_report(path: PathLike, report: Report) -> None:
    """Render ``report`` and store it atomically."""
    environment = Environment(
        loader=PackageLoader("jam_edge.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["base64"] = lambda data: b64encode(data).decode()
    page = environment.get_template("page.html").render(report=report, version=version("jam_edge"))
    with atomic_write(path) as file:
        file.write(page.encode(errors="replace"))
