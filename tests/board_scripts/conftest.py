"""A real sshd on loopback, with keys of its own. It logs in as the user who runs the tests."""

import getpass
import os
import shutil
import socket
import subprocess
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from jam_edge.cli.main import run

# Stands in for sudo, without giving root. It asks on the terminal while a password file is there.
SUDO = """#!/bin/sh
if [ -e "$HOME/password" ]; then
    printf '[sudo] password: ' >/dev/tty && read -r answer </dev/tty || exit 1
    [ "$answer" = "$(cat "$HOME/password")" ] || exit 1
fi
shift
exec "$@"
"""


@pytest.fixture(scope="session")
def sshd(tmp_path_factory):
    program = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")
    if not program:
        pytest.skip("openssh-server is not installed")
    home = tmp_path_factory.mktemp("sshd")
    for key in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", home / key], check=True)
    (home / "sudo").write_text(SUDO)
    (home / "sudo").chmod(0o755)
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    (home / "sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {home}/host\nAuthorizedKeysFile {home}/user.pub\n"
        "PidFile none\nStrictModes no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\n"
        f"SetEnv HOME={home} PATH={home}:/usr/bin:/bin\n"
    )
    (home / "known_hosts").write_text(f"[127.0.0.1]:{port} {(home / 'host.pub').read_text()}")
    (home / "ssh_config").write_text(
        f"IdentityFile {home}/user\nIdentitiesOnly yes\nIdentityAgent none\nGlobalKnownHostsFile none\n"
        f"UserKnownHostsFile {home}/known_hosts\nStrictHostKeyChecking no\n"  # which deploy must overrule
    )
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(mode=0o755, exist_ok=True)  # as root, sshd does not start without it
    log = home / "log"
    log.touch()
    with subprocess.Popen([program, "-D", "-f", home / "sshd_config", "-E", log]) as server:
        try:
            deadline = time.monotonic() + 30
            while "Server listening" not in log.read_text():
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.05)
            target = f"{getpass.getuser()}@127.0.0.1"
            line = ["deploy", target, f"--port={port}", f"--ssh-config={home}/ssh_config"]
            yield SimpleNamespace(home=home, port=port, line=line)
        finally:
            server.terminate()


@pytest.fixture
def deploy(sshd, capfd):
    """Runs jam-edge deploy to that sshd, checks its status, and returns all that it printed."""

    def call(*more, fails=False):
        status = run([*sshd.line, *map(str, more)])
        printed = "".join(capfd.readouterr())
        assert bool(status) == fails, printed
        return printed

    return call
