"""Installs an upload as a release of its own, tries it, and only then makes it the current one.

Runs as root, in the image's Python. Nothing that the image holds is replaced.
"""

import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import uuid
import venv
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from pathlib import Path

HOME = Path(sys.prefix, "share", "jam_edge").resolve()
RELEASES, WHEELS = HOME / "releases", HOME / "wheels"
# Links to releases. The latest stays even if its self-test failed, so that another try is quick.
CURRENT, PREVIOUS, LATEST = HOME / "current", HOME / "previous", HOME / "latest"
SITE = "lib/python{}.{}/site-packages".format(*sys.version_info)
COMMAND = "from jam_edge.cli.main import main; main()"


class Stage(IntEnum):
    """The exit status that tells the host what failed."""

    LOCK = 80
    INSTALL = 81
    WARM_UP = 82
    SELFTEST = 83
    SWITCH = 84
    NOTEBOOKS = 85


@contextmanager
def stage(which: Stage, title: str) -> Iterator[None]:
    """Announce a stage, and exit with its status if it fails."""
    print(title, flush=True)
    try:
        yield
    except subprocess.CalledProcessError:
        sys.exit(which)  # the command has said why
    except OSError as error:
        print(error, file=sys.stderr)
        sys.exit(which)


def digest(*parts: bytes) -> str:
    """A short name for some contents."""
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:12]


def write(path: Path, data: bytes, mode: int = 0o644) -> None:
    """Replace a file in one step, which a power cut cannot split."""
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("xb") as file:
            file.write(data)
            file.flush()
            os.fchmod(file.fileno(), mode)
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def point(link: Path, release: Path) -> None:
    """Move a link in one step."""
    partial = link.with_suffix(".partial")
    partial.unlink(missing_ok=True)
    partial.symlink_to(release.relative_to(HOME))
    partial.replace(link)


def build(release: Path, wheel: Path, overlay: list[Path]) -> None:
    """Make a virtual environment over the image, so that pip adds only what the image lacks."""
    venv.create(release, clear=True, symlinks=True)
    image = [entry for entry in sys.path if entry and HOME not in Path(entry).parents]
    (release / SITE / "image.pth").write_text("\n".join(image))
    pip = [
        str(release / "bin/python"),
        "-I",
        "-m",
        "pip",
        "--isolated",
        "--disable-pip-version-check",
        "install",
    ]
    options = ["--quiet", "--no-cache-dir", "--no-warn-script-location", "--no-index", "--find-links"]
    environment = os.environ | {"PIP_CONFIG_FILE": os.devnull, "PIP_ROOT_USER_ACTION": "ignore"}
    limits = wheel.with_name("limits.txt")
    subprocess.run([*pip, *options, WHEELS, "--constraint", limits, wheel], check=True, env=environment)
    if not (release / SITE / "jam_edge").is_dir():
        raise OSError("The image has a jam_edge of its own: remove it with pip uninstall jam_edge.")
    (release / "overlay").mkdir()
    for file in overlay:
        shutil.copyfile(file, release / "overlay" / file.name)


def hook_in() -> None:
    """Let the image's Python, and so Jupyter, find whichever release is current."""
    site = Path(sysconfig.get_path("purelib"))
    write(site / "_jam_edge_release.py", Path(__file__).with_name("hook.py").read_bytes())
    write(site / "jam_edge_release.pth", b"import _jam_edge_release\n")


def run_in(release: Path, *arguments: str) -> None:
    """Run the image's Python as it will run once ``release`` is current."""
    environment = {name: value for name, value in os.environ.items() if name != "JAM_EDGE_BITFILE"}
    environment["JAM_EDGE_RELEASE"] = str(release)
    subprocess.run([sys.executable, "-I", *arguments], check=True, env=environment)


def switch(release: Path) -> None:
    """Make a release current. Notebooks that are running go on with the one before."""
    launcher = f"#!{sys.executable}\n{COMMAND}\n"
    write(Path(sysconfig.get_path("scripts"), "jam-edge"), launcher.encode(), 0o755)
    if CURRENT.resolve() != release:
        if CURRENT.exists():
            point(PREVIOUS, CURRENT.resolve())
        point(CURRENT, release)


def prune() -> None:
    """Remove every release that no link names."""
    for release in set(RELEASES.iterdir()) - {link.resolve() for link in (CURRENT, PREVIOUS, LATEST)}:
        (release / "complete").unlink(missing_ok=True)
        shutil.rmtree(release, ignore_errors=True)


def deliver_notebooks(source: Path, folder: Path, record: Path) -> None:
    """Copy notebooks, replacing only files that are just as they were delivered."""
    delivered = set(json.loads(record.read_text())["delivered"] if record.exists() else [])
    owner = folder.parent.stat()
    if not folder.exists():
        folder.mkdir()
        os.chown(folder, owner.st_uid, owner.st_gid)
    for notebook in sorted([*source.glob("*.ipynb"), *source.glob("*.toml")]):
        data, path = notebook.read_bytes(), folder / notebook.name
        if path.exists() and digest(path.read_bytes()) not in delivered | {digest(data)}:
            print(f"Kept your {path.name}")
            path = path.with_stem(f"{path.stem}-{digest(data)[:6]}")
            if digest(data) in delivered or path.exists():
                continue
            print(f"Its new version is {path.name}")
        write(path, data)
        os.lchown(path, owner.st_uid, owner.st_gid)
        delivered.add(digest(data))
        write(record, json.dumps({"version": 1, "delivered": sorted(delivered)}).encode())


def install(upload: Path, radio: str, notebooks: str) -> None:
    """Install, warm up, test and switch. A release that is already there is only tested."""
    (wheel,) = upload.glob("*.whl")
    libraries = (upload / "libraries.txt").read_text().split()
    overlay = sorted(upload.glob("overlay/*")) or sorted(CURRENT.glob("overlay/*"))
    contents = [wheel, upload / "libraries.txt", upload / "limits.txt", *overlay]
    release = RELEASES / digest(*(file.name.encode() + file.read_bytes() for file in contents))
    if (release / "complete").exists():
        print(f"Release {release.name} is already on the board")
    else:
        with stage(Stage.INSTALL, f"Installing release {release.name}"):
            for library in upload.glob("wheels/*"):
                write(WHEELS / library.name, library.read_bytes())
            for stale in {file.name for file in WHEELS.iterdir()} - set(libraries):
                (WHEELS / stale).unlink()
            build(release, wheel, overlay)
            hook_in()
        with stage(Stage.WARM_UP, "Compiling the DSP kernels"):
            run_in(release, "-m", "jam_edge.board_scripts.warm_up")
            subprocess.run(["sync", "--file-system", release], check=True)
            (release / "complete").touch()
            point(LATEST, release)
    with stage(Stage.SELFTEST, f"Testing the {radio} radio, with the DAC off"):
        run_in(release, "-c", COMMAND, "selftest", f"--radio={radio}", "--no-transmit")
    with stage(Stage.SWITCH, "Switching to this release"):
        switch(release)
    user = Path(f"~{os.environ.get('SUDO_USER', '')}").expanduser()
    parent = user / (notebooks or os.environ.get("PYNQ_JUPYTER_NOTEBOOKS", "jupyter_notebooks"))
    with stage(Stage.NOTEBOOKS, f"Copying the notebooks to {parent / 'jam_edge'}"):
        deliver_notebooks(release / SITE / "jam_edge/notebooks", parent / "jam_edge", HOME / "notebooks.json")


def main(radio: str, notebooks: str) -> None:
    """Install the upload that this file is part of, one deployment at a time."""
    import fcntl  # not on every host, and hosts import Stage

    os.umask(0o022)
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    for folder in (RELEASES, WHEELS):
        folder.mkdir(parents=True, exist_ok=True)
    with (HOME / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            sys.exit(Stage.LOCK)
        try:
            install(Path(__file__).parent, radio, notebooks)
        finally:
            prune()


if __name__ == "__main__":
    main(*sys.argv[1:])
