from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import jam_edge as je
from jam_edge.radio.guarded import GuardedRadio
from jam_edge.radio.sim import SimBackend
from jam_edge.selftest import checks
from jam_edge.selftest.readings import Reading
from jam_edge.selftest.run import self_test
from jam_edge.signals.bench import Bench


def failures(changes, looped=(), transmit=True, seed=0, detuning=()):
    """The checks that do not pass, and their ports, on a bench with some channels changed."""
    bench = Bench(163.84e6, 500e6, seed)
    bench.channels = tuple(replace(c, **changes.get(i, {})) for i, c in enumerate(bench.channels))
    backend = SimBackend(bench)
    backend.capture = lambda n: bench.capture(n, source_on=backend.playing, detuning=detuning)
    results = list(
        self_test(lambda: GuardedRadio(backend, may_transmit=transmit), transmit=transmit, looped=looped)
    )
    assert not backend.playing
    return {check.name: check.ports for check in results if check.status in ("fail", "warn")}


@settings(max_examples=10, deadline=None)
@given(st.integers(0, 999), st.lists(st.floats(1e-9, 15e-9), min_size=4, max_size=4), st.integers(-1, 3))
def test_polarity_is_told_from_any_cable_length(seed, delays, inverted):
    changes = {i: {"delay": delay, "phase": 180.0 * (i == inverted)} for i, delay in enumerate(delays)}
    assert failures(changes, seed=seed) == (
        {"polarity": (f"ADC_{'ABCD'[inverted]}",)} if inverted >= 0 else {}
    )


def test_one_cable_is_traced_to_its_port_in_spite_of_crosstalk():
    only_c = {i: {"gain_db": -45.0} for i in (0, 1, 3)}
    assert failures(only_c, ["ADC_C"]) == {}
    assert failures(only_c, ["ADC_B"]) == {"port map": ("ADC_B", "ADC_C")}


def test_no_cable_at_all():
    assert len(failures({i: {"gain_db": -200.0} for i in range(4)})["port map"]) == 4


def test_a_mistuned_input_is_named():
    assert failures({}, detuning=[0, 0, 0, 8.75e6])["frequency"] == ("ADC_D",)


def test_it_passes_without_transmitting():
    assert failures({}, transmit=False) == {}


def test_a_line_is_measured():
    n, rng = 8192, np.random.default_rng(0)
    iq = 1000 * np.exp(2j * np.pi * 0.12345 * np.arange(n))
    raw = np.rint(np.c_[iq.real, iq.imag] + rng.normal(0, 100 / 2**0.5, (n, 2))).astype(np.int16)
    line = Reading("A", raw, 1e6, 0).strongest_line()
    assert (line.frequency, line.db) == (pytest.approx(123450, abs=3), pytest.approx(20, abs=1))


def test_a_dead_converter_and_a_bad_release_are_named(monkeypatch):
    assert checks.inputs([Reading("A", np.zeros((64, 2), np.int16), 1e6, 0)]).ports == ("A",)
    monkeypatch.setattr(checks, "version", lambda package: "1.21.0")
    assert checks.versions().status == "fail"


def test_an_unknown_port_is_refused():
    with pytest.raises(je.JamEdgeError, match="no input 'J4'"):
        failures({}, ["J4"])
