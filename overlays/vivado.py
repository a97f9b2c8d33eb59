"""Writes what Vivado needs: our script, and the facts of ``design.py`` as Tcl."""

from collections.abc import Iterable
from importlib.resources import files
from itertools import chain, product
from pathlib import Path

from jam_edge.files import atomic_write
from jam_edge.radio.design import CAPABILITIES, CORE, DMA, RFDC, RFSOC4X2, Board

from .core import ADC_STREAMS, BUS_MHZ
from .streams import SNAPSHOT

_TILES = range(4)
_CLOCKED_TILE = 2  # of each kind: it takes the reference from its pins, and passes it to the others


def write_vivado_sources(folder: Path) -> None:
    """Write ``build.tcl`` and the files that it reads, but for the Verilog."""
    sources = {name: (files(__package__) / name).read_bytes() for name in ("build.tcl", "rfsoc4x2.xdc")}
    lines = [f"set {name} {{{value}}}\n" for name, value in _variables(RFSOC4X2).items()]
    sources["design.tcl"] = "".join(
        ["# Written by make gateware, from jam_edge/radio/design.py.\n", *lines]
    ).encode()
    for name, content in sources.items():
        with atomic_write(folder / name) as file:
            file.write(content)


def _variables(board: Board) -> dict[str, object]:
    """A block of a dual tile is two slices in Vivado. An ADC gives I on the first, and Q on the second."""
    blocks = {"core": CORE, "dma": DMA, "rfdc": RFDC}
    dac = f"{board.dac.tile}{2 * board.dac.block}"
    streams = [f"m{port.tile}{2 * port.block + part}_axis" for port in board.adcs for part in (0, 1)]
    inputs = [f"vin{port.tile}_{2 * port.block}{2 * port.block + 1}" for port in board.adcs]
    return {
        **{role: block.name for role, block in blocks.items()},
        **{f"{role}_vlnv": block.vlnv for role, block in blocks.items()},
        "address_map": _rows((block.name, hex(block.address), hex(block.size)) for block in blocks.values()),
        "bus_mhz": BUS_MHZ,
        "sample_mhz": CAPABILITIES.sample_rate / 1e6,
        "beat_bits": SNAPSHOT.size,
        "dac_stream": f"s{dac}_axis",
        "adc_streams": _rows(zip(ADC_STREAMS, streams, strict=True)),
        "rfdc_pins": f"sysref_in adc{_CLOCKED_TILE}_clk dac{_CLOCKED_TILE}_clk vout{dac} {' '.join(inputs)}",
        "rfdc_settings": _rows(chain(_tile_settings(board), _slice_settings(board))),
    }


def _tile_settings(board: Board) -> Iterable[tuple[str, object]]:
    """Every tile runs, because the reference and SYSREF pass from each to its neighbour."""
    for (kind, first_source), tile in product({"ADC": 0, "DAC": 4}.items(), _TILES):
        settings = {
            "Enable": 1,
            "PLL_Enable": "true",
            "Refclk_Freq": f"{board.reference_mhz:.3f}",
            "Sampling_Rate": f"{board.converter_mhz / 1e3:g}",
            "Clock_Source": first_source + _CLOCKED_TILE,
            "Clock_Dist": int(tile == _CLOCKED_TILE),
            "Multi_Tile_Sync": "true",
        }
        yield from ((f"{kind}{tile}_{key}", value) for key, value in settings.items())


def _slice_settings(board: Board) -> Iterable[tuple[str, object]]:
    """Fine mixers between real and I/Q, and one sample a clock. The driver tunes them."""
    kinds = {
        "ADC": (board.adcs, {"Data_Type": 1, "Decimation_Mode": board.decimation, "Data_Width": 1}),
        "DAC": ((board.dac,), {"Data_Type": 0, "Interpolation_Mode": board.decimation, "Data_Width": 2}),
    }
    for kind, (ports, settings) in kinds.items():
        for tile, block in sorted({(port.tile, port.block) for port in ports} | set(product(_TILES, [0]))):
            index = f"{tile}{2 * block}"
            yield f"{kind}_Slice{index}_Enable", "true"
            for key, value in (settings | {"Mixer_Type": 2, "Mixer_Mode": 0}).items():
                yield f"{kind}_{key}{index}", value


def _rows(rows: Iterable[tuple[object, ...]]) -> str:
    return "".join(f"\n    {' '.join(map(str, row))}" for row in rows) + "\n"
