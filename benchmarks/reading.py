"""Each reader beside the usual way to get the same complex64 samples, from a file in the page cache."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import scipy.io
import sigmf
from scipy.io import wavfile
from timing import Row, versus

import jam_edge as je
from jam_edge.recordings.writing import write_sigmf

RATE, SAMPLES, ROWS = 10_000_000, 2**21, 2**18


def scaled(pairs):
    return (pairs.astype(np.float32) / 32768).view(np.complex64).ravel()


def cases(folder: Path) -> Iterator[tuple[Path, str, Callable[[Path], np.ndarray]]]:
    """Each file, with the name of its peer and the peer itself."""
    pairs = np.random.default_rng(0).normal(0, 900, (SAMPLES, 2)).astype(np.int16)
    meta = write_sigmf(folder / "a", [pairs], RATE)
    yield meta, "sigmf", lambda path: sigmf.fromfile(path, skip_checksum=True).read_samples()
    archive = sigmf.fromfile(meta).archive(str(folder / "b.sigmf"))
    yield Path(archive), "sigmf", lambda path: sigmf.fromarchive(path, skip_checksum=True).read_samples()
    pairs.tofile(path := folder / "a.cs16")
    yield path, "numpy.fromfile", lambda path: scaled(np.fromfile(path, np.int16))
    pairs[:4096].tofile(path := folder / "small.cs16")
    yield path, "numpy.fromfile", lambda path: scaled(np.fromfile(path, np.int16))
    wavfile.write(path := folder / "a.wav", RATE, pairs)
    yield path, "scipy.io.wavfile", lambda path: scaled(wavfile.read(path)[1])
    np.save(path := folder / "a.npy", scaled(pairs))
    yield path, "numpy.load", np.load
    for name, compress in ("a.mat", False), ("zipped.mat", True):
        scipy.io.savemat(path := folder / name, {"x": scaled(pairs)}, do_compression=compress)
        yield path, "scipy.io.loadmat", lambda path: scipy.io.loadmat(path)["x"].ravel()
    np.savetxt(path := folder / "a.csv", pairs[:ROWS] / 32768, "%.6f", ",", header="I,Q")
    yield path, "numpy.loadtxt", lambda path: np.loadtxt(path, "f4", delimiter=",").view("c8").ravel()


def speed(folder: Path) -> Iterator[Row]:
    for path, name, peer in cases(folder):
        iq = je.read(path, RATE).iq
        np.testing.assert_allclose(iq, peer(path), atol=1e-7)
        size, peers = f"{len(iq):,}, `{path.name}`", {f"`{name}`": (partial(peer, path), None)}
        yield from versus("`read`", size, lambda p=path: je.read(p, RATE).iq, peers)
