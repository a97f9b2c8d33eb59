import click
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jam_edge.cli import options


@pytest.mark.parametrize(
    "text", ["163840000", "163.84e6", "163.84M", "163.84MHz", "163.84 MS/s", "163840ksps"]
)
def test_rates(text):
    assert options.RATE.convert(text, None, None) == 163_840_000


@pytest.mark.parametrize("text", ["", "0", "-1M", "nan", "inf", "1e999", "10ms", "2,4M", "fast"])
def test_bad_rates(text):
    with pytest.raises(click.BadParameter, match="10MHz"):
        options.RATE.convert(text, None, None)


@pytest.mark.parametrize(
    ("text", "value"), [("-2.5MHz", -2.5e6), ("20us", 20e-6), ("2ms", 2e-3), ("2M", 2e6)]
)
def test_numbers(text, value):
    assert options.NUMBER.convert(text, None, None) == value


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_plain_numbers_are_exact(value):
    assert options.NUMBER.convert(repr(value), None, None) == value
