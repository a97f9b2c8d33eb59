"""Radios: simulated, emulated and real."""
