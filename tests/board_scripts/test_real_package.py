"""This checkout and its real libraries, deployed to a copy of the 3.x image's Python."""

import os
import subprocess
from pathlib import Path

import pytest

IMAGE = os.environ.get("JAM_EDGE_TEST_IMAGE")

CHECK = """
import jam_edge, mpl_toolkits.mplot3d, numpy, pynq, sys
assert jam_edge.__file__.startswith(sys.prefix + "/share/jam_edge/releases/"), jam_edge.__file__
assert pynq.__file__.startswith(sys.prefix + "/lib/"), pynq.__file__
assert "1.22" <= numpy.__version__ < "2", numpy.__version__
"""


@pytest.mark.skipif(not IMAGE, reason="make test-py310 runs this")
def test_the_package_deploys_over_the_old_image(deploy, tmp_path):
    python = f"{IMAGE}/bin/python"
    printed = deploy("--python", python, "--radio=sim", "--notebooks", tmp_path, "--cache", f"{IMAGE}/cache")
    assert "numpy 1.21.5, pynq 3.0.1" in printed
    subprocess.run([python, "-Ic", CHECK], check=True)
    assert list(Path(IMAGE).glob("share/jam_edge/current/lib/*/site-packages/jam_edge/dsp/__pycache__/*.nbc"))
    assert list(tmp_path.glob("jam_edge/*.ipynb"))
