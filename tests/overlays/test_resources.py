import pytest

from jam_edge.overlays.resources import usage


def test_cells_are_counted_as_the_device_counts_them():
    cells = {"LUT2": 3, "INV": 1, "MUXF7": 9, "FDRE": 5, "RAMB36E2": 2, "RAMB18E2": 1, "DSP48E2": 7}
    assert usage(cells) == {"LUT": 4, "flip-flop": 5, "BRAM36": 2.5, "DSP": 7}


def test_an_unmapped_cell_is_never_left_out():
    with pytest.raises(KeyError):
        usage({"$mul": 1})
