"""The register map. The gateware, the driver, the C header and the table in the docs all derive from it."""

from enum import IntEnum, IntFlag
from typing import Literal, NamedTuple

from .device import Conditioning, Settings
from .formats import WORD_BITS, WORD_MASK

MAGIC = 0x4D46
VERSION = 1
MOMENT_STRIDE = 8  #: Addresses from one moment to the next.
MAP_STRIDE = 0x1000
SCRATCH_MAP = 2  #: After the two maps of a snapshot.


class Register(NamedTuple):
    address: int
    access: Literal["read", "write", "both"]
    meaning: str
    bits: int = WORD_BITS


class Command(IntEnum):
    CLEAR = 1
    SURVEY = 2
    DEPTH = 4
    SLOPE_X = 8
    SLOPE_Y = 16


class Status(IntFlag):
    BUSY = 1
    CROWDED = 2


def _axis(name: str, address: int) -> dict[str, Register]:
    meanings = (
        "Subtracted from each sample.",
        "Then multiplies it, in 256ths. This sets the width.",
        "The lowest sample that is accepted.",
        "The highest sample that is accepted.",
    )
    return {
        f"{field}_{name}": Register(address + offset, "both", meaning)
        for offset, (field, meaning) in enumerate(zip(Conditioning._fields, meanings, strict=True))
    }


CORE = {
    "magic": Register(0x00, "read", f"{MAGIC:#06x}."),
    "version": Register(0x01, "read", f"Of this map: {VERSION}."),
    "series": Register(0x02, "read", "0 for mehler, 1 for gram-charlier, 2 for legendre."),
    "terms": Register(0x03, "read", "Along each axis."),
    "dims": Register(0x04, "read", "1 or 2."),
    "lanes": Register(0x05, "read", "Samples taken at once."),
    "period": Register(0x06, "read", "Clocks between samples at full rate."),
    "min_refresh": Register(0x07, "read", "The least refresh, less one, at which the core never stalls."),
    "status": Register(0x08, "read", "Bit 0: drawing a map. Bit 1: the last one had more wells than labels."),
    "events": Register(0x09, "read", "Births and deaths since `clear`, modulo 65,536."),
    "shift": Register(0x0A, "read", "The power of two that scales `answer`."),
    "answer_low": Register(0x0C, "read", "From the last `depth` or `slope` command: 32 bits, signed."),
    "answer_high": Register(0x0D, "read", "Its upper half."),
    "command": Register(0x0F, "write", "One of the commands. The write ends when the command has."),
    **_axis("x", 0x10),
    **_axis("y", 0x14),
    "refresh": Register(0x18, "both", "Samples in an epoch, less one. A write starts the count afresh."),
    "forgetting_low": Register(0x19, "both", "The share of the moments lost each epoch, over 2^32."),
    "forgetting_high": Register(0x1A, "both", "Its upper half."),
    "freeze": Register(0x1B, "both", "1: label and count, but learn nothing.", bits=1),
    "evidence": Register(0x1C, "both", "The height of the shallowest well that can stand alone."),
    "dip": Register(0x1D, "both", "How far any saddle must lie below a well, in steps of height."),
    "floor": Register(0x1E, "both", "How far a well may lie below the deepest."),
    "hysteresis": Register(0x1F, "both", "Comes off `evidence` for a well that stands already."),
    "probe_x": Register(0x20, "write", "The point for `depth` and `slope`, after conditioning."),
    "probe_y": Register(0x21, "write", "Its second axis."),
    "left": Register(0x22, "both", "Samples left in the epoch, less one. Write it to resume in mid-epoch."),
    "last_label": Register(0x23, "both", "The label last given out afresh.", bits=6),
    "wide": Register(
        0x24, "both", "1: take samples from the lanes. Clear or survey before changing it.", bits=1
    ),
}

#: Boards add these, around the core.
BOARD = {
    "clock_mhz": Register(0x40, "read", "The core's clock; 0 in simulation."),
    "test_blocks": Register(
        0x41, "both", "Write n to offer the core n × 1,024 turns of stimulus. Reads 1 until done."
    ),
    "test_clocks_low": Register(0x42, "read", "Clocks from the first sample offered to the last one taken."),
    "test_clocks_high": Register(0x43, "read", "Its upper half."),
    "test_sum_low": Register(0x44, "read", "A checksum of every result."),
    "test_sum_high": Register(0x45, "read", "Its upper half."),
}


class Region(NamedTuple):
    address: int
    size: int
    meaning: str


REGIONS = {
    "log": Region(0x0100, 0x100, "The last 256 events: bit 15 for a birth, a label, then 9 bits of epoch."),
    "ids": Region(0x0200, 0x40, "For each label: its home cell, bit 13 if used, bit 14 if alive."),
    "maps": Region(
        0x1000, 0x3000, "A result a cell, 4,096 apart: this epoch's map, the next's, the survey's."
    ),
    "moments": Region(0x4000, 0x4000, "Four tallies, then the moments: 6 words of every 8, low word first."),
}


def settings_words(settings: Settings) -> dict[str, int]:
    """What each register holds under `settings`."""
    words = {
        "refresh": settings.refresh - 1,
        "forgetting_low": settings.forgetting,
        "forgetting_high": settings.forgetting >> WORD_BITS,
        "freeze": int(settings.freeze),
        **settings.rule._asdict(),
    }
    for name, axis in zip("xy", settings.axes, strict=False):
        words |= {f"{field}_{name}": value for field, value in axis._asdict().items()}
    return {name: value & WORD_MASK for name, value in words.items()}
