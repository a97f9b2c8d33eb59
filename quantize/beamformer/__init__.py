"""The beamforming network: its scenes, scores and training."""
