"""The frames' CRC-32, a bit at a time."""

from typing import Any

from amaranth import Module
from amaranth.lib.crc.catalog import CRC32_ISO_HDLC


def serial_crc(m: Module, *, clear: Any, advance: Any, bit: Any, unloading: Any) -> Any:
    """Take in `bit` on each `advance`. While `unloading`, the value returned runs through the CRC's bits."""
    m.submodules.crc = crc = CRC32_ISO_HDLC(data_width=1).create()
    # The CRC is the register's complement, and a register that is fed its own oldest bit only shifts.
    m.d.comb += [crc.start.eq(clear), crc.valid.eq(advance), crc.data.eq(bit ^ unloading)]
    return crc.crc[0]
