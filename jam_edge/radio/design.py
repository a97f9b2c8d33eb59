"""Facts about our overlay and the board under it, shared by the driver, the emulator and the gateware."""

from dataclasses import dataclass

from .backend import Capabilities

CAPABILITIES = Capabilities(
    sample_rate=163.84e6,
    center_frequency=500e6,
    channels=4,
    coherent=True,
    max_capture=2**18,
    max_loop=2**16,
    ports=("ADC_A", "ADC_B", "ADC_C", "ADC_D"),
)


@dataclass(frozen=True)
class Block:
    """An IP block on the processor's bus."""

    name: str
    vlnv: str
    address: int
    size: int


CORE = Block("core", "jam_edge:ip:core:1.0", 0xA000_0000, 0x8_0000)
DMA = Block("dma", "xilinx.com:ip:axi_dma:7.1", 0xA008_0000, 0x1_0000)
RFDC = Block("rfdc", "xilinx.com:ip:usp_rf_data_converter:2.6", 0xA00C_0000, 0x4_0000)


@dataclass(frozen=True)
class Port:
    """A converter: the name printed by its connector, and its place in xrfdc."""

    name: str
    tile: int
    block: int


@dataclass(frozen=True)
class Board:
    """Clocking and ports. Frequencies are in MHz, as xrfclk and xrfdc take them."""

    name: str
    lmk_mhz: float
    reference_mhz: float
    converter_mhz: float
    decimation: int
    dac: Port
    adcs: tuple[Port, ...]  # in channel order
    reference_tile: int = 2  # the ADC tile that the others are aligned to
    lmk_chip: str = "LMK04828"
    sysref_divider: int | None = None  # of the LMK04828's 2457.6 MHz, in place of its file's


RFSOC4X2 = Board(
    name="RFSoC4x2",
    lmk_mhz=245.76,
    reference_mhz=491.52,
    converter_mhz=3932.16,
    decimation=24,
    dac=Port("DAC_A", 2, 0),
    adcs=(Port("ADC_A", 2, 1), Port("ADC_B", 2, 0), Port("ADC_C", 0, 1), Port("ADC_D", 0, 0)),
    sysref_divider=480,  # 5.12 MHz. The file's 7.68 MHz does not divide the fabric's 163.84 MHz
)

# On these two, a port's name is its bank, tile and channel. The connectors are on a breakout card.
_BANKED_ADCS = tuple(Port(f"ADC{224 + t}_T{t}_CH{b}", t, b) for t in (0, 1) for b in (0, 1))

ZCU208 = Board(
    name="ZCU208",
    lmk_mhz=245.76,
    reference_mhz=491.52,
    converter_mhz=3932.16,
    decimation=24,
    dac=Port("DAC228_T0_CH0", 0, 0),
    adcs=_BANKED_ADCS,
    reference_tile=0,
    sysref_divider=480,
)

# A first-generation part decimates by 8 at most. Its carrier is assumed to have the ZCU111's clock chips.
XCZU27DR = Board(
    name="XCZU27DR",
    lmk_mhz=122.88,
    reference_mhz=409.6,
    converter_mhz=1310.72,
    decimation=8,
    dac=Port("DAC228_T0_CH0", 0, 0),
    adcs=_BANKED_ADCS,
    reference_tile=0,
    lmk_chip="LMK04208",
)

BOARDS = {board.name: board for board in (RFSOC4X2, ZCU208, XCZU27DR)}
