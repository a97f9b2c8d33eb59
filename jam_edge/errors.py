"""The one family of errors that bad input and failed hardware raise."""


class JamEdgeError(Exception):
    """One sentence that gives the cause and, where there is one, the remedy."""
