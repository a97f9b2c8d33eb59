#!/usr/bin/env bash
# Runs the runtime here and under QEMU as a Cortex-A53, on the same samples, and compares the answers.
# Usage: arm.sh PYTHON, where PYTHON has jam_edge installed. Needs Debian's apt, but not root.
set -euo pipefail
cd "$(dirname "$0")/../.."
python=$1
lane=$PWD/.venv-arm
root=$lane/root

unpack() { for deb in "${@:2}"; do dpkg-deb -x "$deb" "$1"; done; }

needs=$("$python" -c 'import sys, tomli
print(*tomli.load(sys.stdin.buffer)["project"]["dependencies"], sep="\n")' <pyproject.toml)

if ! cmp -s "$lane/installed" <<<"$needs"; then
    rm -rf "$lane"
    mkdir -p "$lane"/apt/{lists,archives}/partial "$root/proc"
    touch "$lane/apt/status"
    (cd "$lane" && apt-get -qq download qemu-user-static && unpack qemu qemu-user-static*.deb)

    # A private apt, so that the system gains no architecture.
    apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "Dir::Cache=$lane/apt"
        -o "Dir::State::Lists=$lane/apt/lists" -o "Dir::State::Status=$lane/apt/status")
    "${apt[@]}" update
    "${apt[@]}" install --download-only --no-install-recommends python3 libstdc++6 libgomp1
    unpack "$root" "$lane"/apt/archives/*.deb
    # onnxruntime picks its kernels from this file.
    for core in 0 1 2 3; do
        printf '%s\t: %s\n' processor $core Features 'fp asimd evtstrm aes pmull sha1 sha2 crc32 cpuid' \
            'CPU implementer' 0x41 'CPU architecture' 8 'CPU variant' 0x0 'CPU part' 0xd03 'CPU revision' 4
        echo
    done >"$root/proc/cpuinfo"

    version=$(readlink "$root/usr/bin/python3")
    "$python" -m pip install --quiet --no-compile --no-warn-conflicts --target "$lane/site" --only-binary :all: \
        --python-version "${version#python}" --platform=manylinux{2014,_2_{17..35}}_aarch64 \
        'numpy<2' --requirement <(echo "$needs")
    echo "$needs" >"$lane/installed"
fi

"$python" tests/lanes/same_answers.py record "$lane/answers.npz"
PYTHONPATH=$PWD:$lane/site NUMBA_CACHE_DIR=$lane/numba \
    "$lane/qemu/usr/bin/qemu-aarch64-static" -cpu cortex-a53 -L "$root" -E "PYTHONHOME=$root/usr" \
    "$root/usr/bin/python3" tests/lanes/same_answers.py compare "$lane/answers.npz"
