"""Times the package beside its peers, and prints one Markdown table: see docs/speed.md.

Run ``python benchmarks/speed.py [PART...]``.
"""

import os
import platform
import re
import subprocess
import sys
import tempfile
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

PARTS = ("spectrum", "verdict", "nulling", "directions", "gps", "excision", "reading", "signals", "commands")
LIBRARIES = ("numpy", "scipy", "numba", "onnxruntime", "pyfftw", "pyargus")


def hardware() -> str:
    listing = subprocess.run(["lscpu"], capture_output=True, text=True, env=os.environ | {"LC_ALL": "C"})
    model = re.search(r"Model name:\s*(.*)", listing.stdout)
    return (
        f"Host: {model[1] if model else 'unnamed'} ({platform.machine()}), {os.cpu_count()} cores, load"
        f" {os.getloadavg()[0]:.1f} at the start. Python {platform.python_version()}, "
        + ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
        + "."
    )


def main(parts: list[str]) -> None:
    if unknown := set(parts) - set(PARTS):
        sys.exit(f"There is no part {unknown.pop()!r}: choose from {', '.join(PARTS)}.")
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # before NumPy loads
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # commands start from bytecode, as pip leaves it
    from timing import Row

    print(hardware(), Row.HEADER, sep="\n\n")
    for part in parts or PARTS:
        with tempfile.TemporaryDirectory() as folder:
            for row in import_module(part).speed(Path(folder)):
                print(row, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
