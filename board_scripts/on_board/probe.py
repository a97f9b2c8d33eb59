"""Prints what the host must know to choose wheels, as one line of JSON. It changes nothing."""

import json
import platform
import sys
from importlib.metadata import distributions
from pathlib import Path

from pip._vendor.packaging.markers import default_environment
from pip._vendor.packaging.requirements import Requirement
from pip._vendor.packaging.utils import canonicalize_name

HOME = Path(sys.prefix, "share", "jam_edge")

# The image's own packages. Of two copies, the earlier on the path wins.
_PATH = [entry for entry in sys.path if entry and HOME.resolve() not in Path(entry).parents]
_IMAGE = {canonicalize_name(d.metadata["Name"] or ""): d for d in reversed(list(distributions(path=_PATH)))}


def limits_of(name: str, seen: set[str]) -> set[str]:
    """The version limits that a package and all below it set, where the image itself keeps them."""
    limits = set()
    seen.add(name)
    for needed in map(Requirement, _IMAGE[canonicalize_name(name)].requires or []):
        below = canonicalize_name(needed.name)
        if below in _IMAGE and (not needed.marker or needed.marker.evaluate({"extra": ""})):
            if needed.specifier and needed.specifier.contains(_IMAGE[below].version, prereleases=True):
                limits.add(f"{below}{needed.specifier}")
            if below not in seen:
                limits |= limits_of(below, seen)
    return limits


if __name__ == "__main__":
    facts = {
        "markers": default_environment(),
        "glibc": platform.libc_ver()[1],
        "versions": {name: found.version for name, found in _IMAGE.items() if name in ("pynq", "numpy")},
        "limits": sorted(limits_of("pynq", set())) if "pynq" in _IMAGE else [],
        "wheels": sorted(wheel.name for wheel in HOME.glob("wheels/*.whl")),
        "has_overlay": any(HOME.glob("current/overlay/*.bit")),
    }
    print("\n" + json.dumps(facts))
