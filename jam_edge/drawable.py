"""Lets a result draw itself in Jupyter."""


class Drawable:
    """A result that ``report.inline`` knows. This is the one import that runs up to ``report``."""

    def _repr_html_(self) -> str:
        from .report.inline import as_html

        return as_html(self)
