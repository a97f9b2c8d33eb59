"""Facts about AMD's overlays for the RFSoC4x2, shared by their drivers and their emulation."""

from dataclasses import dataclass, replace

from ..backend import Capabilities
from ..design import DMA, RFDC, RFSOC4X2, Block, Port
from .resampling import FILTER_SPAN


@dataclass(frozen=True)
class Design:
    """An overlay: what it can do, and the blocks that its driver uses."""

    title: str
    capabilities: Capabilities
    blocks: tuple[Block, ...]


BRAM = "xilinx.com:ip:axi_bram_ctrl:4.1"
_GPIO = "xilinx.com:ip:axi_gpio:2.0"

# RFSoC-MTS: real samples, with the mixers bypassed.
MTS_WORDS = 2**15  # in each memory, of two samples each
MTS_FACTOR = 16
MTS_BOARD = replace(
    RFSOC4X2,
    lmk_mhz=500.0,
    reference_mhz=500.0,
    converter_mhz=4000.0,
    decimation=1,
    sysref_divider=None,
    adcs=(Port("ADC_B", 2, 0), Port("ADC_C", 0, 1), Port("ADC_D", 0, 0)),
)
MTS_POLARITY = (1, 1, -1)  # AMD's notebook negates ADC_D
MTS_TILES = (0, 2)
MTS_CAPTURES = tuple(
    Block(f"hier_adc{n}_cap/axi_bram_ctrl_0", BRAM, 0xB000_0000 + n * 0x2_0000, 4 * MTS_WORDS)
    for n in (2, 1, 0)
)
MTS_LOOP = Block("hier_dac_play/axi_bram_ctrl_0", BRAM, 0xB008_0000, 4 * MTS_WORDS)
MTS_CLOCK = Block("clocktreeMTS/MTSclkwiz", "xilinx.com:ip:clk_wiz:6.0", 0x8000_0000, 0x1_0000)
MTS_TRIGGER = Block("gpio_control/axi_gpio_bram_adc", _GPIO, 0x8002_0000, 0x1_0000)
MTS_ENABLE = Block("gpio_control/axi_gpio_dac", _GPIO, 0x8003_0000, 0x1_0000)
MTS_RFDC = replace(RFDC, name="usp_rf_data_converter_1", address=0x8008_0000)
GPIO_DATA, GPIO_INPUTS = 0x0, 0x4
CLOCK_RESET, CLOCK_LOCKED, CLOCK_RESET_KEY = 0x0, 0x4, 0xA
MTS = Design(
    "RFSoC-MTS",
    Capabilities(
        sample_rate=1e6 * MTS_BOARD.converter_mhz / MTS_FACTOR,
        center_frequency=500e6,
        channels=len(MTS_BOARD.adcs),
        coherent=True,
        max_capture=2 * MTS_WORDS // MTS_FACTOR - FILTER_SPAN,
        max_loop=2 * MTS_WORDS // MTS_FACTOR,
        ports=tuple(port.name for port in MTS_BOARD.adcs),
    ),
    (MTS_LOOP, *MTS_CAPTURES, MTS_CLOCK, MTS_TRIGGER, MTS_ENABLE, MTS_RFDC),
)


@dataclass(frozen=True)
class Receiver:
    """The blocks behind one input of the base overlay."""

    imag: Block
    real: Block
    packets: Block


def _receiver(port: Port) -> Receiver:
    path = f"radio/receiver/channel_{port.tile}{port.block}"
    address = 0xB000_0000 + 0x3_0000 * (port.tile + port.block)
    return Receiver(
        replace(DMA, name=f"{path}/axi_dma_imag", address=address),
        replace(DMA, name=f"{path}/axi_dma_real", address=address + 0x1_0000),
        Block(f"{path}/packet_generator", "xilinx.com:ip:packet_generator:1.0", address + 0x2_0000, 0x1_0000),
    )


# The base overlay: complex samples from the mixers, and a constant into the DAC's.
BASE_BEATS, BASE_BEAT_SAMPLES = 4096, 8
BASE_FACTOR = 15
BASE_BOARD = replace(RFSOC4X2, converter_mhz=4915.2, decimation=2, sysref_divider=None)
BASE_RECEIVERS = tuple(map(_receiver, BASE_BOARD.adcs))
BASE_AMPLITUDE = Block(
    "radio/transmitter/channel_20/amplitude_controller",
    "xilinx.com:ip:amplitude_controller:1.0",
    0xB011_0000,
    0x1_0000,
)
BASE_RFDC = replace(RFDC, name="radio/rfdc", address=0xB00C_0000)
PACKET_BEATS, PACKET_TRIGGER = 0x0, 0x4
AMPLITUDE_ENABLE, AMPLITUDE_GAIN = 0x0, 0x4
BASE = Design(
    "base",
    Capabilities(
        sample_rate=163.84e6,
        center_frequency=500e6,
        channels=len(BASE_BOARD.adcs),
        coherent=False,
        max_capture=BASE_BEATS * BASE_BEAT_SAMPLES // BASE_FACTOR - FILTER_SPAN,
        max_loop=2**16,
        ports=tuple(port.name for port in BASE_BOARD.adcs),
        tones_only=True,
    ),
    (BASE_AMPLITUDE, BASE_RFDC, *(block for r in BASE_RECEIVERS for block in (r.imag, r.real, r.packets))),
)
