import json
import os
import pty
import resource
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest

from jam_edge.board_scripts.command import deploy
from jam_edge.recognition.blocks import BLOCK
from jam_edge.recordings.formats import SampleFormat

COMMAND = [
    sys.executable,
    "-c",
    "from jam_edge.cli.main import main; main()",
    "monitor",
    "-",
    "--rate",
    "2.048M",
]
LOG = Path("jam-edge-monitor")


@pytest.fixture
def samples():
    """As from rtl_sdr: a tone in blocks 4 to 7, and from block 12 to the end."""
    iq = np.random.default_rng(0).standard_normal((20 * BLOCK, 2)) @ [1, 1j]
    iq += 3 * np.exp(0.7j * np.arange(len(iq))) * np.repeat([0, 1, 0, 1, 1], 4 * BLOCK)
    return SampleFormat.named("cu8").encode(iq).tobytes()


def events():
    lines = map(json.loads, (LOG / "events.jsonl").read_text().splitlines())
    return [(event["label"], event["start"], event["ended"]) for event in lines]


@contextmanager
def stalled_in_an_event(samples, **streams):
    with subprocess.Popen(COMMAND, stdin=subprocess.PIPE, **streams) as process:
        try:
            process.stdin.write(samples + b"\x80")
            process.stdin.flush()
            deadline = time.monotonic() + 300
            while '"number": 2' not in (LOG / "journal.jsonl").read_text():
                assert time.monotonic() < deadline and process.poll() is None
                time.sleep(0.05)
            yield process
        finally:
            process.kill()


def test_a_file_gives_the_events_of_classify_and_a_report(jam_edge, samples):
    Path("site.cu8").write_bytes(samples)
    *found, status = jam_edge("monitor site.cu8 --rate 2.048M --json")
    for mine, theirs in zip(found, jam_edge("classify site.cu8 --rate 2.048M --json"), strict=True):
        assert all(mine[key] == theirs[key] for key in ("label", "start", "duration", "jnr_db", "confidence"))
    assert (len(found), status["share"], status["state"]) == (2, 1, "stopped")
    jam_edge(f"monitor --from-log {LOG} --report night.html")
    assert Path("night.html").read_text().count("<img") == 3


def test_a_radio_states_its_share(jam_edge):
    assert "% of samples examined" in jam_edge("monitor --radio sim --seconds 1ms")


def test_kill_9_loses_no_event_and_the_folder_has_one_monitor(jam_edge, samples):
    Path("quiet.cu8").write_bytes(samples[: 2 * BLOCK])
    with stalled_in_an_event(samples, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
        assert "Another monitor" in jam_edge("monitor quiet.cu8 --rate 2.048M", fails=True)
    with (LOG / "events.jsonl").open("a") as log:
        log.write('{"version": 1, "type": "ev')
    for _ in range(2):
        jam_edge("monitor quiet.cu8 --rate 2.048M")
        assert events() == [("cw", 0.064, "over"), ("cw", 0.192, "killed")]


def test_sigterm_closes_the_open_event_in_the_live_view(jam_edge, samples, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    screen, terminal = pty.openpty()
    shown = b""
    with stalled_in_an_event(samples, stdout=terminal, stderr=terminal) as process:
        os.close(terminal)
        while b"Ctrl-C stops" not in shown:
            shown += os.read(screen, 65536)
        process.send_signal(signal.SIGTERM)
        with suppress(OSError):
            while part := os.read(screen, 65536):
                shown += part
        assert process.wait(60) == 0
    os.close(screen)
    assert events() == [("cw", 0.064, "over"), ("cw", 0.192, "stopped")]
    assert b"as cu8" in shown and b"2 events in 320 ms" in shown


def test_events_that_the_disk_refuses_are_printed(jam_edge, samples):
    Path("site.cu8").write_bytes(samples)
    jam_edge("monitor site.cu8 --rate 2.048M")
    before = (LOG / "events.jsonl").read_bytes()

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) + 50,) * 2)

    done = subprocess.run(COMMAND, input=samples, capture_output=True, preexec_fn=limit)
    *_, first, second, error = done.stderr.splitlines()
    assert done.returncode == 1 and b"free some space" in error
    assert [json.loads(line)["start"] for line in (first, second)] == [0.064, 0.192]
    assert (LOG / "events.jsonl").read_bytes() == before


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("monitor", "Name one source"),
        ("monitor x.cu8 --radio sim", "Name one source"),
        ("monitor missing.cu8 --rate 1M", "missing.cu8"),
        ("monitor --radio sim --rate 1M", "--rate"),
        ("monitor --radio sim --quota lots", "500MB"),
        ("monitor --from-log .", "--report"),
        ("monitor --from-log . --report events.jsonl", ".html"),
    ],
)
def test_bad_command_lines_leave_nothing_behind(jam_edge, line, message):
    assert message in jam_edge(line, fails=True)
    assert not list(Path().iterdir())


def test_the_unit_runs_what_deploy_installs(tmp_path):
    unit = (files("jam_edge.board_scripts") / "jam-edge-monitor.service").read_text()
    (python,) = (option.default for option in deploy.params if "--python" in option.opts)
    assert f" {Path(python).with_name('jam-edge')} monitor " in unit
    if not shutil.which("systemd-analyze"):
        pytest.skip("systemd-analyze is not installed")
    (path := tmp_path / "jam-edge-monitor.service").write_text(unit)
    done = subprocess.run(["systemd-analyze", "verify", path], capture_output=True, text=True)
    assert done.returncode == 0 and path.name not in done.stderr
