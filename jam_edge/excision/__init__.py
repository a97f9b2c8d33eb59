"""Removing tones, sweeps and pulses from the samples of one antenna."""
