"""Small samples of the model card's figures, with room for their sampling error."""

import numpy as np
import pytest

import jam_edge as je
from jam_edge.model_file import SHIPPED
from jam_edge.quantize.evaluation import calibration_error, share_right, trials
from jam_edge.quantize.interferers import FAMILIES
from jam_edge.quantize.outliers import HELD_OUT

MODEL = (SHIPPED / "classifier.onnx").read_bytes()


@pytest.mark.parametrize(
    ("families", "jnrs_db", "least"),
    [
        (FAMILIES, [0, 10, 30, 50], 0.98),
        (FAMILIES, [-10, -5], 0.89),
        (HELD_OUT, [0, 10, 30], 0.8),
        (["clean"], [0], 1),
    ],
)
def test_fresh_scenes(families, jnrs_db, least):
    results = trials(MODEL, list(families), jnrs_db, 500, jobs=1)
    assert share_right(results) >= least
    assert calibration_error(results) < 0.1


@pytest.mark.parametrize(
    ("name", "kind", "rate", "first", "label", "least"),
    [
        ("jammers/JammerData.bin", "ci8", 10e6, 0, "chirp", 0.95),
        ("jammers/JamData400.bin", "ci8", 10e6, 0, "chirp", 0.95),
        ("tones/sdr_test_10M_100m_0001.bin", "ci16", 10e6, 19456, "cw", 0.95),
        ("gnss/20170911_1118Z.dat", "ci16", 5e6, 0, "clean", 1),
        ("gnss/L1_20211125_004000_12MHz_I.bin", "ri8", 12e6, 0, "clean", 1),
    ],
)
def test_real_recordings(recordings, name, kind, rate, first, label, least):
    iq, classify = je.read(recordings / name, rate, kind).iq, je.Classifier.load().classify
    labels = [
        classify(iq[start : start + 32768], rate).label for start in range(first, len(iq) - 2048, 32768)
    ]
    assert np.mean(np.array(labels) == label) >= least


@pytest.mark.parametrize(
    ("name", "label"), [("SSB150-149.5MHZ", "cw"), ("sin500", "cw"), ("noise2048block16", "clean")]
)
def test_real_short_blocks(recordings, name, label):
    blocks = np.load(recordings / f"tones/{name}.npy").reshape(-1, 2048)
    assert {je.Classifier.load().classify(block, 2.2e6).label for block in blocks} == {label}
