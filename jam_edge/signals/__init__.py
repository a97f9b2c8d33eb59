"""Test waveforms, and models of the bench and of real receivers."""
