from itertools import pairwise
from pathlib import Path

from jam_edge.radio.design import CAPABILITIES, CORE, RFSOC4X2
from jam_edge.radio.guarded import MAX_SECONDS
from jam_edge.radio.registers import PLAYER_TIME, REGIONS, REGISTERS


def test_nothing_overlaps_and_everything_fits():
    assert all(a.offset + a.size <= b.offset for a, b in pairwise(REGIONS))
    assert REGIONS[-1].offset + REGIONS[-1].size <= CORE.size
    assert all(a.offset + 4 <= b.offset for a, b in pairwise(REGISTERS))
    for register in REGISTERS:
        assert register.offset % 4 == 0
        assert any(0 <= register.offset - region.offset < region.size for region in REGIONS)
        assert sum(register.flags or ()) < 2**register.bits <= 2**32
    assert 2**PLAYER_TIME.bits > 1000 * MAX_SECONDS


def test_the_board_gives_the_stated_rate():
    assert round(1e6 * RFSOC4X2.converter_mhz / RFSOC4X2.decimation) == CAPABILITIES.sample_rate


def test_the_manual_lists_the_map():
    page = (Path(__file__).parents[2] / "docs/registers.md").read_text(encoding="utf-8")
    for r in REGISTERS:
        assert f"| `0x{r.offset:03X}` | `{r.name}` | {r.access} | {r.bits} | {r.meaning} |" in page
