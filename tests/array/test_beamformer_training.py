import numpy as np
import pytest

from jam_edge.array.covariance import covariance
from jam_edge.array.network import load_layers, network_weights
from jam_edge.model_file import open_session
from jam_edge.quantize.beamformer.scenes import draw_scenes, sample_covariance, sinr_loss_db


def test_drawn_covariances_scatter_like_measured_ones():
    rng = np.random.default_rng(0)
    scenes = draw_scenes(rng, 1, 2, mismatch=1, inr_db=10, snr_db=-99, snapshots=12)
    measured = np.array([covariance(scenes.samples(0, rng)) for _ in range(3000)])
    drawn = sample_covariance(rng, np.repeat(scenes.interference, 3000, axis=0), 12)
    for statistic in (np.mean, np.std):
        np.testing.assert_allclose(
            *(statistic(np.linalg.eigvalsh(r), axis=0) for r in (drawn, measured)), rtol=0.08
        )


def test_training_improves_on_its_start():
    pytest.importorskip("brevitas")
    from jam_edge.quantize.beamformer.training import train_beamformer

    model = train_beamformer(3, scenes=6000, steps=200)
    assert open_session(model, "beamformer", "The model")[1]["seed"] == 3
    scenes = draw_scenes(np.random.default_rng(0), 200, 1, mismatch=1, snr_db=10)
    pairs = list(zip(scenes.covariance, scenes.array.steering(*scenes.look.T), strict=True))
    trained, untrained = (
        np.median(sinr_loss_db(scenes, [network_weights(layers, r, 1024, a) for r, a in pairs]))
        for layers in (load_layers(model), 0 * load_layers(model))
    )
    assert trained < untrained - 1
