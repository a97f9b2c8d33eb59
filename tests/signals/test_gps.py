import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jam_edge import JamEdgeError
from jam_edge.signals.gps import PRNS, ca_code, ca_signal

# IS-GPS-200, table 3-Ia: the first ten chips, in octal.
FIRST_CHIPS = (
    "1440 1620 1710 1744 1133 1455 1131 1454 1626 1504 1642 1750 1764 1772 1775 1776 "
    "1156 1467 1633 1715 1746 1763 1063 1706 1743 1761 1770 1774 1127 1453 1625 1712"
)


def test_first_chips_are_the_specifications():
    ours = [int("".join("1" if chip < 0 else "0" for chip in ca_code(prn)[:10]), 2) for prn in PRNS]
    assert ours == [int(octal, 8) for octal in FIRST_CHIPS.split()]


def test_correlations_take_the_three_gold_values():
    spectra = np.fft.fft([ca_code(prn) for prn in PRNS])
    cross = np.rint(np.fft.ifft(spectra[0] * spectra[1:].conj()).real)
    assert set(cross.ravel()) == {-65, -1, 63}


def test_signal_has_its_code_phase_doppler_and_unit_power():
    signal = ca_signal(7, 2.046e6, 2046, 1000.0, 100)
    wiped = signal * np.exp(-2j * np.pi * 1000 * np.arange(2046) / 2.046e6)
    assert signal.dtype == np.complex64
    np.testing.assert_allclose(np.roll(wiped, -100)[1::2], ca_code(7), atol=1e-5)


@given(st.integers(0, 500), st.integers(0, 10**11), st.floats(-15e3, 15e3))
def test_chunks_join_up(cut, start, doppler):
    whole = ca_signal(3, 5e6, 500, doppler, 12.5, start)
    parts = [ca_signal(3, 5e6, n, doppler, 12.5, start + at) for at, n in ((0, cut), (cut, 500 - cut))]
    np.testing.assert_array_equal(np.concatenate(parts), whole)


@pytest.mark.parametrize("prn", [0, 33, 1.5, "7"])
def test_unknown_prn_is_refused(prn):
    with pytest.raises(JamEdgeError, match="1 to 32"):
        ca_code(prn)
