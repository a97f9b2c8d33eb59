#!/usr/bin/env bash
# Runs the runtime's tests with the newest numpy, and with neither pynq nor torch.
# Usage: numpy2.sh PYTHON [PYTEST_ARGUMENTS]
set -euo pipefail
cd "$(dirname "$0")/../.."
lane=$PWD/.venv-numpy2

"$1" -m venv "$lane"
"$lane/bin/python" -m pip install --quiet --no-compile 'numpy>=2' pytest hypothesis --editable .
NUMBA_CACHE_DIR=$lane/numba "$lane/bin/python" -m pytest @tests/lanes/runtime-only.txt "${@:2}"
