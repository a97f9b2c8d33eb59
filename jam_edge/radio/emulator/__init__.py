"""An emulated RFSoC under the real pynq library, wired to the bench model."""
