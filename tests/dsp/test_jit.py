import os
import subprocess
import sys

PROGRAM = "import jam_edge as je; print(je.psd([1j] * 8, 1.0, bins=4)[1].sum() / 4)"


def run(program, **environment):
    done = subprocess.run(
        [sys.executable, "-c", program], env=os.environ | environment, capture_output=True, text=True
    )
    assert abs(float(done.stdout or "nan") - 1) < 1e-5, done.stderr
    return done.stderr


def test_only_the_first_compile_is_announced(tmp_path):
    assert run(PROGRAM, NUMBA_CACHE_DIR=str(tmp_path)).count("Compiling") == 1
    assert run(PROGRAM, NUMBA_CACHE_DIR=str(tmp_path)) == ""


def test_kernels_run_with_nowhere_to_cache_them():
    read_only = (
        "import tempfile\n"
        "def refuse(*args, **options): raise PermissionError\n"
        "tempfile.TemporaryFile = refuse\n"  # how numba tests a folder
    )
    assert "Compiling" in run(read_only + PROGRAM)
