import json

import numpy as np
import pytest
import scipy.io
from hypothesis import given
from hypothesis import strategies as st

import jam_edge as je
from jam_edge.array.directions import directions_from_covariance

SQUARE, RING, LINE = je.Array.circular(4), je.Array.circular(8), je.Array.linear(6)
SOLID = je.Array(0.09 * np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0.5]]), 1575.42e6)
N = 1024


def white(rng, *shape):
    return (rng.normal(size=shape) + 1j * rng.normal(size=shape)) / np.sqrt(2)


def unit(azimuth, elevation):
    a, e = np.radians(azimuth), np.radians(elevation)
    return np.array([np.cos(e) * np.sin(a), np.cos(e) * np.cos(a), np.sin(e)])


def wave(array, azimuth, elevation, jnr_db=0):
    turns = array.positions @ unit(azimuth, elevation) * array.frequency / 299792458
    return 10 ** (jnr_db / 20) * np.exp(2j * np.pi * turns)[:, None]


def scene(array, *jammers, seed=0, gains=1, noise=1, n=N):
    rng = np.random.default_rng(seed)
    signal = sum(wave(array, *jammer) * white(rng, n) for jammer in jammers)
    return np.reshape(gains, (-1, 1)) * signal + np.reshape(noise, (-1, 1)) * white(rng, len(array), n)


def off(found, truth):
    bearing = found if isinstance(found, tuple) else (found.azimuth, found.elevation)
    return np.degrees(np.arccos(min(unit(*bearing) @ unit(*truth[:2]), 1)))


def says(found, words):
    return any(words in note for note in found.notes)


def mismatch(seed, size=4, scale=1):
    rng = np.random.default_rng(seed)
    return 10 ** (rng.normal(0, 0.5 * scale, size) / 20) * np.exp(
        1j * np.radians(rng.normal(0, 5 * scale, size))
    )


@given(
    st.floats(0, 360), st.floats(12, 90), st.sampled_from([SQUARE, RING, SOLID, je.Array.circular(3, 0.4)])
)
def test_one_jammer_anywhere(azimuth, elevation, array):
    found = je.find_directions(scene(array, (azimuth, elevation, 30)), array)
    assert (len(found), found.sources, found.notes) == (1, 1, ())
    assert off(found[0], (azimuth, elevation)) < min(0.5, 5 * found[0].uncertainty)
    assert 0 <= found[0].azimuth < 360 and not found[0].ambiguous
    assert found[0].jnr_db == pytest.approx(30, abs=0.5)


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_strongest_first_at_any_scale(scale):
    jammers = (250, 60, 45), (20, 30, 25), (140, 15, 10)
    found = je.find_directions(scale * scene(RING, *jammers), RING)
    assert [off(*pair) < 0.7 for pair in zip(found, jammers, strict=True)] == [True] * 3
    assert [d.jnr_db for d in found] == pytest.approx([45, 25, 10], abs=0.5)


def test_integers_and_covariances_agree_with_floats():
    iq = np.round(30 * scene(SQUARE, (40, 35, 30), (200, 60, 20)))
    pairs = np.stack([iq.real, iq.imag], -1).astype(np.int16)
    expected = je.find_directions(iq, SQUARE)
    for found in (
        je.find_directions(pairs, SQUARE),
        directions_from_covariance(iq @ iq.conj().T / N, N, SQUARE),
    ):
        assert all(off(a, (b.azimuth, b.elevation)) < 0.02 for a, b in zip(found, expected, strict=True))


def test_error_meets_the_bound_for_one_source():
    # For one source on a ring, each direction cosine has the variance (1 + 1/(M·JNR)) / (N·JNR·M·(2πr/λ)²).
    variance = (1 + 1 / 40) / (N * 10 * 4 * (np.pi / np.sqrt(2)) ** 2)
    bound = np.degrees(np.sqrt(variance * (1 + 1 / np.sin(np.radians(40)) ** 2)))
    found = [je.find_directions(scene(SQUARE, (70, 40, 10), seed=seed), SQUARE)[0] for seed in range(300)]
    assert np.sqrt(np.mean([off(d, (70, 40)) ** 2 for d in found])) == pytest.approx(bound, rel=0.12)
    assert np.mean([d.uncertainty for d in found]) == pytest.approx(bound, rel=0.05)


@pytest.mark.parametrize("n", [16, 128, 8192])
@pytest.mark.parametrize("array", [SQUARE, RING, je.Array.linear(2)])
def test_noise_is_no_source(array, n):
    for seed in range(20):
        noise = 10 ** (np.random.default_rng(seed).uniform(-4, 4, len(array)) * (seed % 2) / 20)
        found = je.find_directions(scene(array, seed=seed, noise=noise, n=n), array)
        assert (found, found.sources) == ([], 0)


@pytest.mark.parametrize("jnr_db", [0, 30])
def test_unequal_noise_adds_no_source(jnr_db):
    found = je.find_directions(scene(SQUARE, (100, 50, jnr_db), noise=[1, 1.5, 0.7, 1.2], n=8192), SQUARE)
    assert found.sources == 1 and off(found[0], (100, 50)) < 1


def test_dc_is_no_source_but_a_jammer_at_zero_hertz_is():
    for offset in np.array([[3], [-2j], [1 + 1j], [5]]), 4:
        assert je.find_directions(scene(SQUARE) + offset, SQUARE) == []
        (found,) = je.find_directions(scene(SQUARE, (10, 40, 10)) + offset, SQUARE)
        assert off(found, (10, 40)) < 1
    found = je.find_directions(scene(SQUARE) + wave(SQUARE, 10, 40, 20), SQUARE)
    assert off(found[0], (10, 40)) < 1 and says(found, "0 Hz")


def test_no_noise_at_all():
    found = je.find_directions(scene(SQUARE, (40, 35, 0), (200, 60, -10), noise=0), SQUARE)
    assert len(found) == 2 and off(found[0], (40, 35)) < 0.01 and off(found[1], (200, 60)) < 0.01


def test_a_strong_jammers_mismatch_does_not_hide_a_weak_one():
    for seed in range(10):
        iq = scene(SQUARE, (40, 35, 80), (200, 60, 15), seed=seed, gains=mismatch(seed, scale=0.05))
        strong, weak = je.find_directions(iq, SQUARE)
        assert off(strong, (40, 35)) < 1 and off(weak, (200, 60)) < 1


def test_mismatch_is_noted_and_calibration_removes_it():
    gains = mismatch(1, scale=2) * [1, -1, 1, 1]
    iq = scene(SQUARE, (40, 35, 30), gains=gains)
    found = je.find_directions(iq, SQUARE)
    assert says(found, "calibration") and found[0].ambiguous
    calibration = je.calibrate(scene(SQUARE, (0, 90, 40), gains=gains, n=8192), 10e6)
    found = je.find_directions(iq, SQUARE, calibration=calibration)
    assert off(found[0], (40, 35)) < 0.2 and not found.notes


def test_a_wideband_jammer_on_skewed_channels_is_one_source():
    wrong = 0
    for seed in range(40):
        rng = np.random.default_rng(seed)
        delays = rng.normal(0, 1e-9, (4, 1)) - (SQUARE.positions @ unit(120, 40))[:, None] / 299792458
        spectrum = white(rng, N) * np.exp(-2j * np.pi * np.fft.fftfreq(N, 1 / 20e6) * delays)
        found = je.find_directions(
            wave(SQUARE, 120, 40, 50) * np.fft.ifft(spectrum, norm="ortho") + scene(SQUARE), SQUARE
        )
        assert off(found[0], (120, 40)) < 2 and found.notes
        wrong += len(found) > 1
    assert wrong <= 2


def test_coherent_sources():
    rng = np.random.default_rng(1)
    for array in RING, SQUARE:
        both = wave(array, 30, 20, 30) + 1j * wave(array, 170, 45, 27)
        found = je.find_directions(both * white(rng, N) + scene(array), array)
        assert says(found, "coherent")
        if array is RING:
            assert off(found[0], (30, 20)) < 0.5 and off(found[1], (170, 45)) < 0.5
        else:
            assert found[0].ambiguous


def test_horizon_directions_along_the_squares_sides_alias():
    (found,) = je.find_directions(scene(SQUARE, (45, 0, 30)), SQUARE)
    candidates = sorted([(found.azimuth, found.elevation), *found.aliases])
    assert found.ambiguous and off(candidates[0], (45, 0)) < 3 and off(candidates[1], (225, 0)) < 3
    (found,) = je.find_directions(scene(SQUARE, (0, 0, 30)), SQUARE)
    assert not found.ambiguous and off(found, (0, 0)) < 3


def test_a_sparse_square_lists_its_grating_lobes():
    array = je.Array.circular(4, spacing=1.3)
    found = je.find_directions(scene(array, (100, 25, 20)), array)
    candidates = [(found[0].azimuth, found[0].elevation), *found[0].aliases]
    assert min(off(candidate, (100, 25)) for candidate in candidates) < 1 and says(found, "alias")
    assert all(abs(wave(array, *c).conj().T @ wave(array, 100, 25)) > 3.99 for c in candidates)


def test_a_line_gives_a_cone():
    found = je.find_directions(scene(LINE, (150, 40, 30), (320, 0, 20)), LINE)
    for direction, truth in zip(found, [(150, 40), (320, 0)], strict=True):
        assert unit(direction.azimuth, direction.elevation)[0] == pytest.approx(unit(*truth)[0], abs=0.002)
        assert direction.ambiguous and direction.elevation == 0
    assert says(found, "cone")


def test_a_wall_mirrors_and_a_solid_sees_below_the_horizon():
    wall = je.Array(SQUARE.positions[:, [0, 2, 1]], SQUARE.frequency)
    (found,) = je.find_directions(scene(wall, (160, 20, 30)), wall)
    assert off(found, (20, 20)) < 0.3 and off(found.aliases[0], (160, 20)) < 0.3
    (found,) = je.find_directions(scene(SOLID, (160, -30, 30)), SOLID)
    assert off(found, (160, -30)) < 0.3


@pytest.mark.parametrize("jammers", [3, 4, 6])
def test_too_many_jammers_are_noted_and_marked(jammers):
    noted = 0
    for seed in range(50):
        rng = np.random.default_rng(seed)
        truths = np.transpose(
            [rng.uniform(low, high, jammers) for low, high in [(0, 360), (5, 85), (25, 35)]]
        )
        found = je.find_directions(scene(SQUARE, *truths, seed=seed), SQUARE)
        if says(found, "outnumber"):
            noted += 1
            assert all(d.ambiguous or min(off(d, truth) for truth in truths) < 10 for d in found)
    assert noted >= 45  # the rest fill the array so evenly that they look like noise


def test_the_count_is_obeyed_as_far_as_it_can_be():
    iq = scene(SQUARE, (40, 35, 30), (200, 60, 28))
    (found,) = je.find_directions(iq, SQUARE, count=1)
    assert off(found, (40, 35)) < 0.2
    assert je.find_directions(iq, SQUARE, count=0) == []
    found = je.find_directions(iq, SQUARE, count=5)
    assert len(found) == 2 and says(found, "cannot resolve 5") and says(found, "outnumber the nulls")
    assert je.find_directions(scene(SQUARE), SQUARE, count=1)[0].ambiguous
    real, extra = je.find_directions(scene(SQUARE, (40, 35, 30)), SQUARE, count=2)
    assert off(real, (40, 35)) < 1 and extra.ambiguous


def test_a_dead_channel_is_left_out():
    iq = scene(SQUARE, (40, 60, 30)) * [[1], [1], [0], [1]]
    found = je.find_directions(iq, SQUARE)
    assert off(found[0], (40, 60)) < 0.3 and says(found, "Dead")


def test_sixty_four_elements():
    array = je.Array(np.random.default_rng(0).uniform(0, 2, (64, 2)), 1575.42e6)
    jammers = [(36 * index, 15 + 7 * index, 30 - 3 * index) for index in range(10)]
    found = je.find_directions(scene(array, *jammers), array)
    assert max(off(*pair) for pair in zip(found, jammers, strict=True)) < 0.1


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((scene(SQUARE).T, SQUARE), "transposed"),
        ((scene(SQUARE)[:, :5], SQUARE), "too few"),
        ((scene(SQUARE)[[0, 1, 2, 2]], SQUARE), "duplicates"),
        ((scene(SQUARE), None), "positions"),
        ((scene(SQUARE), SQUARE, -1), "count"),
        ((scene(SQUARE), SQUARE, None, "cal.json"), "Calibration.load"),
        ((scene(SQUARE), je.Array(1000 * SQUARE.positions, 1575.42e6)), "metres"),
    ],
)
def test_bad_input(arguments, words):
    with pytest.raises(je.JamEdgeError, match=words):
        je.find_directions(*arguments)


@pytest.mark.parametrize(("client", "truth"), [(1, -11.8), (3, 2.9), (5, 21.1), (7, 26.8)])
def test_a_real_line_array(recordings, client, truth):
    file = scipy.io.loadmat(recordings / "array" / f"client_x{client}_for_az.mat")
    rows = [row for n in range(1, 21) for row in file[f"output_samples_frame_{n}"] if np.isfinite(row).all()]
    found = je.find_directions(np.hstack(rows), je.Array(np.outer(np.arange(4), [-0.07935, 0]), 3.55e9))
    assert off(found[0], (truth, 0)) < 2.5 and found[0].ambiguous and says(found, "alias")


@pytest.mark.parametrize("count", [None, 8])
def test_a_real_telescope(recordings, count):
    file = json.loads((recordings / "array" / "data_2019_08_04_21_38_31_UTC.json").read_text())
    visibilities, satellites = file["data"][0]
    gains = np.array(file["gains"]["gain"]) * np.exp(-1j * np.array(file["gains"]["phase_offset"]))
    matrix = np.zeros((24, 24), complex)
    for pair in visibilities["data"]:
        matrix[pair["i"], pair["j"]] = complex(pair["re"], pair["im"])
    matrix = (matrix + matrix.conj().T + np.eye(24)) * np.outer(gains, gains.conj())
    found = directions_from_covariance(matrix, 100_000, je.Array(file["ant_pos"], 1575.42e6), count)
    assert off(found[0], (268.0, 60.5)) < 2.5
    assert all(min(off(d, (s["az"], s["el"])) for s in satellites) < 2.5 for d in found[:8])
