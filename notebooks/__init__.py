"""The notebooks, which ``pynq get-notebooks jam_edge`` copies from here."""
