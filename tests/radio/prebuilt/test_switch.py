"""The DAC goes off whatever becomes of the process that turned it on."""

import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

import jam_edge as je

pytest.importorskip("pynq")

from jam_edge.radio.prebuilt import designs

PROGRAM = """
import os, sys
import jam_edge as je
radios = [je.open_radio(name) for name in ("emulated:mts", "emulated:base")]
print(*(radio.backend.platform.device.memory_file for radio in radios), sep="\\n", flush=True)
for line in sys.stdin:
    for radio in radios:
        radio.play([1.0], seconds=float(line))
    if float(line) > 100 and not os.fork():  # a worker, which holds the keeper's pipe open
        sys.stdin.read()
        os._exit(0)
    print("playing", flush=True)
"""


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return condition()


def test_a_frozen_program_and_a_killed_one_leave_the_dac_off(tmp_path):
    with subprocess.Popen(
        [sys.executable, "-c", PROGRAM],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | {"TMPDIR": str(tmp_path)},
    ) as program:

        def play(seconds):
            print(seconds, file=program.stdin, flush=True)
            assert program.stdout.readline() == "playing\n"

        try:
            mts, base = (program.stdout.readline().strip() for _ in range(2))
            watched = [
                np.memmap(path, np.uint32, "r", block.address, (words,))
                for path, block, words in [
                    (mts, designs.MTS_LOOP, designs.MTS_WORDS),
                    (mts, designs.MTS_ENABLE, 1),
                    (base, designs.BASE_AMPLITUDE, 1),
                ]
            ]
            play(0.5)
            program.send_signal(signal.SIGSTOP)
            assert eventually(lambda: not any(words.any() for words in watched))
            program.send_signal(signal.SIGCONT)
            play(600)
            assert all(words.any() for words in watched)
        finally:
            program.kill()
        assert eventually(lambda: not any(words.any() for words in watched))


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_nothing_plays_without_the_keeper(number):
    with je.open_radio("emulated:base") as radio:
        radio.play([1.0], seconds=600)
        radio.backend.switch.keeper.send_signal(number)
        assert eventually(lambda: not radio.playing)
        with pytest.raises(je.JamEdgeError, match="nothing may play"):
            radio.play([1.0])
        assert not radio.playing
        assert radio.capture(16).samples == 16


def test_an_old_deadline_does_not_end_a_new_waveform_and_closing_ends_the_keeper():
    with je.open_radio("emulated:mts") as radio:
        radio.play([1.0], seconds=0.05)
        radio.play([1.0], seconds=600)
        time.sleep(0.2)
        assert radio.playing
    assert radio.backend.switch.keeper.poll() is not None
