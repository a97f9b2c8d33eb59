import json

import pytest

import jam_edge as je
from jam_edge.cli.main import run
from jam_edge.radio.emulator.faults import FAULTS

FOUND = {
    "pll_unlocked": ("start", "fail", "DAC_A did not lock"),
    "pll_slow": ("start", "fail", "ADC_A and ADC_B"),
    "inverted": ("polarity", "fail", "ADC_B is inverted"),
    "unplugged": ("port map", "fail", "ADC_B does not receive"),
    "clipping": ("clipping", "fail", "ADC_B clips"),
    "spur": ("spurs", "fail", "ADC_B has a line at 522.45 MHz"),
    "dma_hang": ("capture", "fail", "did not arrive"),
    "dma_error": ("capture", "fail", "DMA failed"),
    "no_cma": ("start", "fail", "contiguous memory"),
    "stale_cache": ("capture", "fail", "stale data"),
    "stock_xrfdc": ("synchronization", "warn", "patched xrfdc"),
    "no_sysref": ("synchronization", "warn", "SYSREF"),
}


@pytest.mark.parametrize("name", ["sim", "emulated", "emulated:mts", "emulated:base"])
def test_a_sound_radio_passes(jam_edge, name):
    if name != "sim":
        pytest.importorskip("pynq")
    status = {check["name"]: check["status"] for check in jam_edge(f"selftest --radio {name} --json")}
    skipped = {"synchronization", "polarity"} if name.endswith("base") else set()
    assert len(status) == 9
    assert status == {check: "skip" if check in skipped else "pass" for check in status}


@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_is_found(fault, capsys, monkeypatch):
    pytest.importorskip("pynq")
    monkeypatch.setattr("jam_edge.radio.waiting.DEADLINE_SECONDS", 0.02)
    name, status, words = FOUND[fault]
    assert run(["selftest", "--radio", "emulated", "--fault", fault, "--json"]) == (status == "fail")
    checks = map(json.loads, capsys.readouterr().out.splitlines())
    first = next(check for check in checks if check["status"] == status)
    assert first["name"] == name
    assert words in first["detail"]


@pytest.mark.parametrize(
    ("line", "transmits"),
    [
        ("board", False),
        ("board:mts", False),
        ("board --cabled --no-transmit", False),
        ("board --cabled", True),
    ],
)
def test_a_board_transmits_only_when_cabled(jam_edge, monkeypatch, line, transmits):
    radio, allowed = je.open_radio("sim"), []
    monkeypatch.setattr(
        "jam_edge.radio.opening.open_radio", lambda _, cabled, **__: allowed.append(cabled) or radio
    )
    assert "passed" in jam_edge(f"selftest --radio {line}")
    assert allowed == [transmits]
    assert bool(radio.backend.bench._dac.spectra.any()) == transmits


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("--radio usrp", "no radio"),
        ("--fault pll_slow", "no faults"),
        ("--radio emulated --fault x", "no fault called"),
    ],
)
def test_refusals(jam_edge, line, cause):
    assert cause in jam_edge(f"selftest {line}", fails=True)
