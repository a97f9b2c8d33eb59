"""Runs commands on the board through the system's ssh."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from jam_edge.errors import JamEdgeError

# No leading dash, and nothing that means anything to a shell, not even to that of a ProxyCommand.
_TARGET = re.compile(r"(\w[\w.-]*@)?(\w[\w.-]*|[\da-fA-F]*:[\da-fA-F]*:[\da-fA-F:.]*(%\w+)?)", re.ASCII)
SSH_FAILED = 255


def check_target(target: str) -> str:
    """Return ``user@host``, a host or an alias, and refuse anything else."""
    if not _TARGET.fullmatch(target):
        raise JamEdgeError(
            f"{target!r} is not USER@HOST, such as xilinx@192.168.3.1 (give a port with --port)."
        )
    return target


@dataclass(frozen=True)
class Connection:
    """A board to run commands on. Each word of a command reaches it as it is."""

    target: str
    options: tuple[str, ...]

    def output(self, command: Sequence[str], stdin: IO[bytes] | int = subprocess.DEVNULL) -> str:
        """Return the last line that a command prints, since a login script may print before it."""
        done = subprocess.run(self._line(command, "-T"), stdin=stdin, capture_output=True)
        complaint = done.stderr.decode(errors="replace").strip()
        last = complaint.rpartition("\n")[2].rstrip(".")
        if "REMOTE HOST IDENTIFICATION HAS CHANGED" in complaint:
            raise JamEdgeError(
                f"The host key of {self.target} has changed: if you wrote a new SD card, "
                "remove the old key with ssh-keygen -R HOST."
            )
        if "Host key verification failed" in complaint:
            raise JamEdgeError(
                f"The host key of {self.target} is unknown: log in once with ssh, and check its fingerprint."
            )
        if done.returncode == SSH_FAILED:
            raise JamEdgeError(f"Cannot log in to {self.target} ({last}): check that ssh alone can.")
        if done.returncode:
            raise JamEdgeError(f"A command failed on {self.target}: {last}.")
        return done.stdout.decode(errors="replace").strip().rpartition("\n")[2]

    def interact(self, command: Sequence[str]) -> int:
        """Run a command on the user's terminal, where sudo can ask for a password. Return its status."""
        return subprocess.run(self._line(command, "-t" if _in_terminal() else "-nT")).returncode

    def _line(self, command: Sequence[str], mode: str) -> list[str]:
        return ["ssh", *self.options, mode, "--", self.target, shlex.join(command)]


@contextmanager
def connect(target: str, port: int | None = None, config: Path | None = None) -> Iterator[Connection]:
    """Yield a connection that logs in once, and checks the host key whatever ssh's settings say."""
    check_target(target)
    if not shutil.which("ssh"):
        raise JamEdgeError("Deploying needs the ssh command: install OpenSSH's client.")
    options = [
        f"-oStrictHostKeyChecking={'ask' if _in_terminal() else 'yes'}",
        "-oConnectTimeout=15",
        "-oServerAliveInterval=30",
        "-oLogLevel=ERROR",
        *(["-p", str(port)] if port else []),
        *(["-F", str(config)] if config else []),
    ]
    if os.name == "nt":  # its ssh cannot share a login
        yield Connection(target, tuple(options))
        return
    with tempfile.TemporaryDirectory() as folder:
        options += ["-oControlMaster=auto", "-oControlPersist=20m", "-S", f"{folder}/ssh"]
        try:
            yield Connection(target, tuple(options))
        finally:
            subprocess.run(["ssh", *options, "-O", "exit", "--", target], capture_output=True)


def _in_terminal() -> bool:
    return sys.stdin.isatty()
