"""Describes our overlay in the .hwh format that Vivado writes and pynq reads."""

from collections.abc import Mapping
from xml.etree.ElementTree import Element, SubElement, tostring

from ..design import CAPABILITIES, CORE, DMA, RFDC

_DMA_PARAMETERS = {
    "c_include_mm2s": 0,
    "c_include_s2mm": 1,
    "c_include_sg": 0,
    "c_sg_length_width": 26,
    "c_m_axi_s2mm_data_width": 32 * CAPABILITIES.channels,
}
_MASTER = "M_AXI_HPM0_FPD"


def hardware_handoff() -> str:
    """Return the XML: the processor, its clocks, and our blocks on its bus."""
    system = Element("EDKSYSTEM")
    SubElement(system, "SYSTEMINFO", NAME="jam_edge", ARCH="zynquplusRFSOC")
    SubElement(system, "EXTERNALPORTS")
    modules = SubElement(system, "MODULES")
    processor = _module(modules, "ps", "xilinx.com:ip:zynq_ultra_ps_e:3.4", _clocks(), _MASTER, "MASTER")
    processor.set("IS_PL", "FALSE")
    memory_map = SubElement(processor, "MEMORYMAP")
    for block in (CORE, DMA, RFDC):
        _module(modules, block.name, block.vlnv, _DMA_PARAMETERS if block is DMA else {}, "S_AXI", "SLAVE")
        SubElement(
            memory_map,
            "MEMRANGE",
            INSTANCE=block.name,
            ADDRESSBLOCK="Reg",
            MEMTYPE="REGISTER",
            BASEVALUE=hex(block.address),
            HIGHVALUE=hex(block.address + block.size - 1),
            MASTERBUSINTERFACE=_MASTER,
            SLAVEBUSINTERFACE="S_AXI",
        )
    return tostring(system, encoding="unicode")


def _clocks() -> dict[str, object]:
    """One fabric clock of 100 MHz, and three that are off."""
    settings = {"SRCSEL": "IOPLL", "DIVISOR0": 15, "DIVISOR1": 1, "ACT_FREQMHZ": 100}
    enables: dict[str, object] = {f"PSU__FPGA_PL{n}_ENABLE": int(n == 0) for n in range(4)}
    return enables | {f"PSU__CRL_APB__PL{n}_REF_CTRL__{k}": v for n in range(4) for k, v in settings.items()}


def _module(
    modules: Element, name: str, vlnv: str, parameters: Mapping[str, object], bus: str, role: str
) -> Element:
    module = SubElement(modules, "MODULE", INSTANCE=name, FULLNAME=f"/{name}", VLNV=vlnv)
    module.set("MODTYPE", vlnv.split(":")[2])
    listed = SubElement(module, "PARAMETERS")
    for key, value in parameters.items():
        SubElement(listed, "PARAMETER", NAME=key, VALUE=str(value))
    interfaces = SubElement(module, "BUSINTERFACES")
    SubElement(interfaces, "BUSINTERFACE", NAME=bus, TYPE=role, VLNV="xilinx.com:interface:aximm:1.0")
    return module
