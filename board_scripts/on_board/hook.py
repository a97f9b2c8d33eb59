"""Puts the deployed jam_edge ahead of the image's packages. A .pth file imports this as Python starts.

A process keeps the release that it started with, so a running notebook never mixes two.
"""

import os
import sys
from pathlib import Path
from types import ModuleType

_release = Path(os.environ.get("JAM_EDGE_RELEASE") or Path(sys.prefix, "share/jam_edge/current")).resolve()
_site = _release / "lib/python{}.{}/site-packages".format(*sys.version_info)
if _site.is_dir():
    sys.path.insert(sys.path.index(str(Path(__file__).parent)), str(_site))
    if (_site / "mpl_toolkits").is_dir():
        # A .pth file of the 3.x image's matplotlib would bind this name to its own, older copy.
        sys.modules["mpl_toolkits"] = ModuleType("mpl_toolkits")
        sys.modules["mpl_toolkits"].__path__ = [str(_site / "mpl_toolkits")]
    for _bitfile in _release.glob("overlay/*.bit"):
        os.environ.setdefault("JAM_EDGE_BITFILE", str(_bitfile))
