"""AMD's overlays, emulated under the real pynq library and cabled to the bench model."""
