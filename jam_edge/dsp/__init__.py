"""Spectra and the other signal processing that every stage shares."""
