"""Antenna arrays: directions, calibration and null steering."""
