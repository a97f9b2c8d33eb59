import os

import pytest

import jam_edge as je

ON_BOARD = os.environ.get("JAM_EDGE_TEST_BOARD") == "cabled"
BOARD = os.environ.get("JAM_EDGE_TEST_RADIO", "board")


@pytest.fixture(params=["sim", "emulated", "emulated:mts", "emulated:base"] + [BOARD] * ON_BOARD)
def open_radio(request):
    """Opens each kind of radio. JAM_EDGE_TEST_BOARD=cabled states that DAC_A is cabled to all four inputs."""
    if request.param.startswith("emulated"):
        pytest.importorskip("pynq")
    return lambda: je.open_radio(request.param, cabled=True)


@pytest.fixture
def radio(open_radio):
    with open_radio() as radio:
        yield radio


@pytest.fixture
def emulated(monkeypatch):
    """The emulated radio, with short deadlines."""
    pytest.importorskip("pynq")
    monkeypatch.setattr("jam_edge.radio.waiting.DEADLINE_SECONDS", 0.02)
    with je.open_radio("emulated") as radio:
        yield radio


@pytest.fixture
def device(emulated):
    """The device under the emulated radio."""
    return emulated.backend.platform.device


@pytest.fixture
def blank_device(monkeypatch):
    """A device that no driver has touched."""
    pytest.importorskip("pynq")
    from jam_edge.radio.emulator.device import EmulatedDevice
    from jam_edge.signals.bench import Bench

    monkeypatch.setattr("jam_edge.radio.waiting.DEADLINE_SECONDS", 0.02)
    return EmulatedDevice(Bench(163.84e6, 500e6))
