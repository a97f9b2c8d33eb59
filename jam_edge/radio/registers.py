"""The register map of our core, for the driver, the emulator, the gateware and the docs.

Registers are 32 bits wide, on AXI4-Lite, and all but ID and VERSION reset to 0. Unused bits and addresses
read as 0. The bus and both timers run from the processor's clock, so they keep working with no RF clock.

A sample is one word: I in bits 0 to 15 and Q in bits 16 to 31, signed, with the ADC's 14 bits at the top.
A beat of the capture stream is one such word for each channel, channel 0 lowest. TLAST marks the last beat.
"""

from dataclasses import dataclass
from enum import IntFlag
from typing import Literal

from .design import CAPABILITIES
from .fixed_point import WEIGHT_BITS, WEIGHT_FRACTION_BITS

CORE_ID = int.from_bytes(b"JAME", "big")
MAP_VERSION = 2  # raised by any change that a driver could notice


class Command(IntFlag):
    """Written to a block's COMMAND register. STOP wins over START."""

    START = 1
    STOP = 2


class PlayerStatus(IntFlag):
    PLAYING = 1
    STARVED = 2  # the watchdog stopped the player; any command clears it


class CaptureStatus(IntFlag):
    BUSY = 1
    OVERFLOW = 2  # the FIFO was full, so the packet has a gap; any command clears it


class BlockStatus(IntFlag):
    BUSY = 1


@dataclass(frozen=True)
class Register:
    """One word. Writing a ``pulse`` register acts once, and it reads as 0."""

    name: str
    offset: int
    access: Literal["read", "read-write", "pulse"]
    bits: int
    meaning: str
    flags: type[IntFlag] | None = None


@dataclass(frozen=True)
class Region:
    """A range of the core's addresses, in bytes."""

    name: str
    offset: int
    size: int


_LOOP_BITS = CAPABILITIES.max_loop.bit_length()
_CAPTURE_BITS = CAPABILITIES.max_capture.bit_length()

# fmt: off
REGISTERS = (
    ID := Register("ID", 0x000, "read", 32, "The letters JAME"),
    VERSION := Register("VERSION", 0x004, "read", 16, "The version of this map"),
    PLAYER_COMMAND := Register("PLAYER_COMMAND", 0x100, "pulse", 2,
        "START loops from sample 0. After STOP the DAC gets zeros", Command),
    PLAYER_STATUS := Register("PLAYER_STATUS", 0x104, "read", 2,
        "STARVED means that the watchdog stopped the player. A command clears it", PlayerStatus),
    PLAYER_LENGTH := Register("PLAYER_LENGTH", 0x108, "read-write", _LOOP_BITS,
        "Samples in the loop, taken at START"),
    PLAYER_TIME := Register("PLAYER_TIME", 0x10C, "read-write", 20,
        "Milliseconds to play for, taken at START"),
    WATCHDOG := Register("WATCHDOG", 0x110, "read-write", 12,
        "The player stops this many milliseconds after the last write here. A write never restarts it"),
    CAPTURE_COMMAND := Register("CAPTURE_COMMAND", 0x200, "pulse", 2,
        "START streams one packet, all channels from the same clock edge. STOP empties the FIFO", Command),
    CAPTURE_STATUS := Register("CAPTURE_STATUS", 0x204, "read", 2,
        "OVERFLOW means that the packet has a gap. A command clears it", CaptureStatus),
    CAPTURE_LENGTH := Register("CAPTURE_LENGTH", 0x208, "read-write", _CAPTURE_BITS,
        "Beats in the packet, taken at START"),
    CAPTURE_COMBINED := Register("CAPTURE_COMBINED", 0x20C, "read-write", 1,
        "If 1 at START, channel 0 carries the combiner's output and the others carry zeros"),
    COVARIANCE_COMMAND := Register("COVARIANCE_COMMAND", 0x400, "pulse", 1,
        "START clears the sums, and adds up the next samples"),
    COVARIANCE_STATUS := Register("COVARIANCE_STATUS", 0x404, "read", 1,
        "BUSY from START until the sums are whole. They read as 0 meanwhile", BlockStatus),
    COVARIANCE_LENGTH := Register("COVARIANCE_LENGTH", 0x408, "read-write", _CAPTURE_BITS,
        "Samples to add up, taken at START"),
    COMBINER_COMMAND := Register("COMBINER_COMMAND", 0x800, "pulse", 1,
        "START takes all the weights, and swaps them in between one sample and the next"),
    COMBINER_STATUS := Register("COMBINER_STATUS", 0x804, "read", 1,
        "BUSY from START until the new weights are in use", BlockStatus),
    *(WEIGHTS := tuple(
        Register(f"WEIGHT_{channel}_{part}", 0x900 + 8 * channel + 4 * index, "read-write", WEIGHT_BITS,
            f"Signed, with {WEIGHT_FRACTION_BITS} fraction bits")
        for channel in range(CAPABILITIES.channels) for index, part in enumerate(("REAL", "IMAG"))
    )),
)
# fmt: on

REGIONS = (
    Region("identity", 0x000, 0x100),
    Region("player", 0x100, 0x100),
    Region("capture", 0x200, 0x100),
    Region("covariance", 0x400, 0x100),
    SUMS := Region("sums", 0x500, 8 * CAPABILITIES.channels**2),  # read-only: covariance_sums, little-endian
    Region("combiner", 0x800, 0x400),
    LOOP_MEMORY := Region("loop memory", 0x4_0000, 4 * CAPABILITIES.max_loop),  # write-only
)
