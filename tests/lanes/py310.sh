#!/usr/bin/env bash
# Builds a Python 3.10 like that of PYNQ's 3.x image, deploys the checkout to it over ssh, and runs
# the runtime's tests on what was deployed.
# Usage: [PYTHON310=python3.10] py310.sh PYTHON [PYTEST_ARGUMENTS], where PYTHON has the dev extra.
set -euo pipefail
cd "$(dirname "$0")/../.."
image=$PWD/.venv-py310

[[ -d $image ]] || "${PYTHON310:-python3.10}" -m venv "$image"
"$image/bin/python" -m pip install --quiet --no-compile --requirement tests/lanes/image-3.txt
# Apart from the image, whose versions must not move.
[[ -d $image/tools ]] || "$image/bin/python" -m pip install --quiet --target "$image/tools" pytest hypothesis

JAM_EDGE_TEST_IMAGE=$image "$1" -m pytest tests/board_scripts/test_real_package.py

# A script, since python -m would put the checkout ahead of the deployed package.
PYTHONPATH=$image/tools "$image/bin/python" "$image/tools/bin/pytest" @tests/lanes/runtime-only.txt "${@:2}"
