"""The notebooks, which ``pynq get-notebooks jam_edge`` copies from here."""


def on_board() -> bool:
    """Whether this machine is a PYNQ board."""
    from jam_edge.radio import opening

    return opening._PYNQ_MARKER.exists()
