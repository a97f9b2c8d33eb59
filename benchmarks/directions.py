"""Direction finding: error beside the Cramér-Rao bound, real arrays, and speed beside MUSIC."""

import itertools
import json
import os
from functools import partial
from pathlib import Path

import numpy as np
import scipy.io
import scipy.special
from pyargus.directionEstimation import DOA_MUSIC, corr_matrix_estimate
from timing import versus

import jam_edge as je
from jam_edge.array.directions import directions_from_covariance

SNAPSHOTS, RATE, SCENES = 1024, 10e6, 1000


def white(rng, *shape):
    return (rng.normal(size=shape) + 1j * rng.normal(size=shape)) / np.sqrt(2)


def unit(azimuth, elevation):
    a, e = np.radians(azimuth), np.radians(elevation)
    return np.stack([np.cos(e) * np.sin(a), np.cos(e) * np.cos(a), np.sin(e) + 0 * a], -1)


def steering(array, azimuth, elevation):
    return np.exp(2j * np.pi / array.wavelength * array.positions @ unit(azimuth, elevation).T)


def angle(one, other):
    return np.degrees(np.arccos(np.clip(np.sum(unit(*one) * unit(*other), -1), -1, 1)))


def bound(array, response, azimuth, elevation, powers):
    """Each source's least RMS error on the sky, in degrees (Stoica and Nehorai's stochastic bound)."""

    def vectors(around, above):
        return response[:, None] * steering(array, azimuth + around, elevation + above)

    a, h, p = vectors(0, 0), 1e-5, np.diag(powers)
    d = np.hstack([vectors(h, 0) - vectors(-h, 0), vectors(0, h) - vectors(0, -h)]) / (2 * h)
    identity = np.eye(len(array))
    inner = p @ a.conj().T @ np.linalg.solve(a @ p @ a.conj().T + identity, a) @ p
    outside = d.conj().T @ (identity - a @ np.linalg.pinv(a)) @ d
    variances = np.diag(np.linalg.inv(2 * SNAPSHOTS * (outside * np.tile(inner.T, (2, 2))).real))
    around, above = variances.reshape(2, -1)
    return np.sqrt(around * np.cos(np.radians(elevation)) ** 2 + above)


def accuracy(array, jammers, jnr_db, lowest):
    """Channels differ by 0.5 dB and 5° RMS, and are calibrated from 65,536 samples at 40 dB."""
    rng, size = np.random.default_rng(jammers), len(array)
    errors, bounds, marked, counted = [], [], [], 0
    for scene in range(SCENES):
        if scene % 100 == 0:
            response = 10 ** (rng.normal(0, 0.5, size) / 20) * np.exp(1j * np.radians(rng.normal(0, 5, size)))
            common = 100 * response[:, None] * white(rng, 65536) + white(rng, size, 65536)
            calibration = je.calibrate(common, RATE)
        azimuth, elevation = rng.uniform(0, 360, jammers), rng.uniform(lowest, 85, jammers)
        powers = 10 ** (rng.uniform(*jnr_db, jammers) / 10)
        waves = response[:, None] * steering(array, azimuth, elevation) * np.sqrt(powers)
        iq = waves @ white(rng, jammers, SNAPSHOTS) + white(rng, size, SNAPSHOTS)
        found = je.find_directions(iq, array, calibration=calibration)
        counted += found.sources == jammers
        padded = (list(found) * jammers)[:jammers]
        fits = [
            (angle((azimuth, elevation), np.transpose([(d.azimuth, d.elevation) for d in order])), order)
            for order in itertools.permutations(padded)
        ]
        error, order = min(fits, key=lambda fit: fit[0].sum())
        errors.append(error)
        marked.append([d.ambiguous or bool(found.notes) for d in order])
        bounds.append(bound(array, response, azimuth, elevation, powers))
    errors, bounds, marked = np.array(errors), np.array(bounds), np.array(marked)
    print(
        f"{size} elements, {jammers} at {jnr_db[0]} to {jnr_db[1]} dB above {lowest}°:"
        f" error over bound {np.sqrt(np.mean((errors / bounds) ** 2)):.2f} RMS;"
        f" median {np.median(errors):.3f}°;"
        f" scenes with a miss over 2° {(errors > 2).any(axis=1).mean():.1%}"
        f" (the bound implies {scipy.special.erfc(np.sqrt(2) / bounds).max(axis=1).mean():.1%}),"
        f" over 10° and unmarked {((errors > 10) & ~marked).any(axis=1).mean():.1%};"
        f" count right {counted / SCENES:.1%}"
    )


def line_array(folder):
    array = je.Array(np.outer(np.arange(4), [-0.07935, 0, 0]), 3.55e9)
    for client, truth in (1, -11.8), (3, 2.9), (5, 21.1), (7, 26.8):
        file = scipy.io.loadmat(folder / f"client_x{client}_for_az.mat")
        rows = [
            row for n in range(1, 21) for row in file[f"output_samples_frame_{n}"] if np.isfinite(row).all()
        ]
        for count in None, 1:
            each = [je.find_directions(row, array, count) for row in rows]
            angles = [(found[0].azimuth + 180) % 360 - 180 for found in each if found]
            whole = je.find_directions(np.hstack(rows), array, count)[0].azimuth
            print(
                f"Line array at {truth:5.1f}°, count={count}: the median of {len(angles)} rows is off by"
                f" {abs(np.median(angles) - truth):.1f}°, all rows together by"
                f" {abs((whole + 180) % 360 - 180 - truth):.1f}°"
            )


def telescope(folder):
    file = json.loads((folder / "data_2019_08_04_21_38_31_UTC.json").read_text())
    visibilities, satellites = file["data"][0]
    gains = np.array(file["gains"]["gain"]) * np.exp(-1j * np.array(file["gains"]["phase_offset"]))
    matrix = np.eye(24, dtype=complex)  # the file holds correlation coefficients
    for pair in visibilities["data"]:
        matrix[pair["i"], pair["j"]] = complex(pair["re"], pair["im"])
        matrix[pair["j"], pair["i"]] = complex(pair["re"], -pair["im"])
    matrix *= np.outer(gains, gains.conj())
    catalogue = np.transpose([(satellite["az"], satellite["el"]) for satellite in satellites])
    for count in None, 8:
        found = directions_from_covariance(matrix, 100_000, je.Array(file["ant_pos"], 1575.42e6), count)
        errors = [angle((d.azimuth, d.elevation), catalogue).min() for d in found[:8]]
        print(f"24 antennas, count={count}: {len(found)} found, the strongest off by", np.round(errors, 1))


def compare(array, jammers, snapshots=SNAPSHOTS, target=10):
    rng = np.random.default_rng(0)
    azimuth, elevation = (axis.ravel() for axis in np.meshgrid(np.arange(360.0), np.arange(91.0)))
    table = steering(array, azimuth, elevation).astype(np.complex64)
    scenes = []
    for _ in range(20):
        waves = steering(array, rng.uniform(0, 360, jammers), rng.uniform(5, 85, jammers))
        iq = 900 * waves @ white(rng, jammers, snapshots) + 30 * white(rng, len(array), snapshots)
        scenes.append(np.stack([iq.real, iq.imag], -1).round().astype(np.int16))

    def music(raw):
        """It is told the count, and its steering vectors are ready, in single precision."""
        iq = raw.astype(np.float64).view(np.complex128)[..., 0]
        noise = np.linalg.eigh(iq @ iq.conj().T)[1][:, :-jammers]
        projection = noise.conj().T.astype(np.complex64) @ table
        null = (projection.real**2 + projection.imag**2).sum(axis=0).reshape(91, 360)
        if jammers == 1:
            return null.argmin()
        low = (null <= np.roll(null, 1, 1)) & (null <= np.roll(null, -1, 1))
        low[1:] &= null[1:] <= null[:-1]
        low[:-1] &= null[:-1] <= null[1:]
        minima = np.flatnonzero(low)
        return minima[np.argsort(null.ravel()[minima])[:jammers]]

    size = f"{len(array)} × {snapshots:,} int16, {jammers} jammer{'s' * (jammers > 1)}"
    peers = {"NumPy MUSIC, 1° grid": (lambda: [music(s) for s in scenes], target)}
    return versus(
        "`find_directions`", size, lambda: [je.find_directions(s, array) for s in scenes], peers, len(scenes)
    )


def speed(folder):
    square, rng = je.Array.circular(4), np.random.default_rng(0)
    for array, jammers in (square, 1), (square, 2), (je.Array.circular(8), 3):
        yield from compare(array, jammers)
    yield from compare(square, 1, 32768, None)

    horizon = steering(square, np.arange(360.0), np.zeros(360))
    iq = 30 * steering(square, np.array([70.0]), np.array([20.0])) * white(rng, SNAPSHOTS)
    iq += white(rng, 4, SNAPSHOTS)

    def pyargus():
        return DOA_MUSIC(corr_matrix_estimate(iq.T, "fast"), horizon, 1).argmax()

    peers = {"pyargus MUSIC, azimuth only": (pyargus, None)}
    yield from versus(
        "`find_directions`", "4 × 1,024 complex128, 1 jammer", lambda: je.find_directions(iq, square), peers
    )
    for n in 4096, 2**18:
        common = (30 * white(rng, n) + white(rng, 4, n)).astype(np.complex64)
        yield from versus("`calibrate`", f"4 × {n:,}", partial(je.calibrate, common, RATE), {})


if __name__ == "__main__":
    square, ring = je.Array.circular(4), je.Array.circular(8)
    for array, jammers in (square, 1), (square, 2), (ring, 3):
        accuracy(array, jammers, (20, 50), 5)
        accuracy(array, jammers, (20, 20), 5)
        accuracy(array, jammers, (10, 10), 5)
    if recordings := os.environ.get("JAM_EDGE_RECORDINGS"):
        line_array(Path(recordings) / "array")
        telescope(Path(recordings) / "array")
