"""However a process ends, the last thing that its DAC hears is to stop."""

import signal
import subprocess
import sys

import pytest

PROGRAM = """
import os, signal, sys
import jam_edge as je
{before}
radio = je.open_radio("sim")
radio.play([1.0])
mute = radio.backend.mute
radio.backend.mute = lambda: (mute(), os.write(1, b"muted "))
{ending}
"""
TERMINATE = "signal.raise_signal(signal.SIGTERM)"


@pytest.mark.parametrize(
    ("before", "ending", "status", "output"),
    [
        ("", "", 0, "muted"),
        ("", "1 / 0", 1, "muted"),
        ("", TERMINATE, -signal.SIGTERM, "muted"),
        ("signal.signal(signal.SIGTERM, lambda *_: os._exit(7))", TERMINATE, 7, "muted"),
        ("signal.signal(signal.SIGTERM, signal.SIG_IGN)", f"{TERMINATE}; os._exit(radio.playing)", 1, ""),
        ("", f"os.wait() if os.fork() else {TERMINATE}; os._exit(radio.playing)", 1, ""),
    ],
    ids=["exit", "exception", "sigterm", "own handler", "ignored signal", "forked worker"],
)
def test_endings(before, ending, status, output):
    program = PROGRAM.format(before=before, ending=ending)
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=60)
    assert (result.returncode, result.stdout.strip()) == (status, output), result.stderr
