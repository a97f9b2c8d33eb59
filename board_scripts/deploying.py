"""A deployment, as the host sees it: probe, gather, upload, install."""

import io
import signal
import tarfile
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from jam_edge.errors import JamEdgeError

from .board import ON_BOARD, probe
from .on_board.install import Stage
from .ssh import SSH_FAILED, Connection
from .wheels import build_wheel, gather

# /var/tmp is on the SD card, while /tmp may be in memory.
_UNPACK = 'd=$(mktemp -d /var/tmp/jam_edge.XXXXXX) && tar -xmf - -C "$d" && echo "$d" || ! rm -rf "$d"'
# A login shell, since the image's profile sets what pynq needs.
_AS_ROOT = ["sudo", "-H", "bash", "-lc", 'exec "$@"', "bash"]
_KEPT = "so the board keeps its previous install"
_FAILURES: dict[int, str] = {
    Stage.LOCK: "Another deployment is running on the board: wait for it to end.",
    Stage.INSTALL: f"Installing failed, {_KEPT}: see the lines above.",
    Stage.WARM_UP: f"The new release does not run, {_KEPT}: see the lines above.",
    Stage.SELFTEST: f"The self-test failed, {_KEPT}: fix what it names, or install anyway with --radio sim.",
    Stage.SWITCH: f"Switching releases failed, {_KEPT}: see the lines above.",
    Stage.NOTEBOOKS: "jam_edge is installed, but its notebooks are not: name their folder with --notebooks.",
    128 + signal.SIGINT: "Interrupted: the board has either the old or the new install.",
    SSH_FAILED: "The connection was lost, and the board has either the old or the new install: deploy again.",
}
_NO_ROOT = (
    f"The installer did not finish as root, {_KEPT}: "
    "deploy from a terminal, where sudo can ask for the password, as a user who may use sudo."
)


def overlay_files(bitfile: Path) -> list[Path]:
    """Return a .bit file and the .hwh beside it, which pynq needs to load it."""
    if bitfile.suffix != ".bit":
        raise JamEdgeError(f"{bitfile} is not a .bit file: give the overlay that Vivado built.")
    files = [bitfile, bitfile.with_suffix(".hwh")]
    for file in files:
        if not file.is_file() or not file.stat().st_size:
            raise JamEdgeError(f"{file} is missing or empty: an overlay is a .bit and a .hwh of one name.")
    return files


def deploy(
    connection: Connection,
    checkout: Path,
    *,
    python: str,
    overlay: Sequence[Path],
    radio: str | None,
    notebooks: str,
    cache: Path,
    say: Callable[[str], None],
) -> None:
    """Install a checkout on a board. On any failure, what was installed there goes on working."""
    board = probe(connection, python)
    say(f"Found {board}")
    with tempfile.TemporaryDirectory() as folder:
        say(f"Building {checkout}, and gathering wheels in {cache}")
        wheel = build_wheel(checkout, Path(folder))
        libraries = gather(wheel, board, cache)
        files = {file.name: file for file in (wheel, ON_BOARD / "install.py", ON_BOARD / "hook.py")}
        files |= {f"wheels/{file.name}": file for file in libraries if file.name not in board.wheels}
        files |= {f"overlay/{file.name}": file for file in overlay}
        texts = {"libraries.txt": "\n".join(file.name for file in libraries), "limits.txt": board.constraints}
        say(f"Uploading {sum(file.stat().st_size for file in files.values()) / 1e6:.1f} MB")
        upload = _upload(connection, files, texts)
    radio = radio or ("board" if overlay or board.has_overlay else "board:base")
    try:
        status = connection.interact([*_AS_ROOT, python, "-IB", f"{upload}/install.py", radio, notebooks])
        if status:
            raise JamEdgeError(_FAILURES.get(status, _NO_ROOT))
    finally:
        with suppress(JamEdgeError):
            connection.output(["rm", "-rf", "--", upload])


def _upload(connection: Connection, files: Mapping[str, Path], texts: Mapping[str, str]) -> str:
    """Copy files into a new folder on the board, and return its path."""
    with tempfile.TemporaryFile() as bundle:
        with tarfile.open(fileobj=bundle, mode="w", dereference=True) as archive:
            for name, file in files.items():
                archive.add(file, name)
            for name, text in texts.items():
                entry = tarfile.TarInfo(name)
                entry.size = len(text.encode())
                archive.addfile(entry, io.BytesIO(text.encode()))
        bundle.seek(0)
        return connection.output(["sh", "-c", _UNPACK], bundle)
