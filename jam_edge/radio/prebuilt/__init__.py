"""Drivers for AMD's prebuilt overlays, which need no Vivado."""
