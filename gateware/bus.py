"""The register bus."""

from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..sw_model.formats import ADDRESS_BITS, WORD_BITS

#: One access at a time, seen from the side that asks. It raises `request` for one clock, and holds `address`,
#: `write` and `data` from then until `done`, which is high for one clock with `answer` valid. An access may
#: take as long as the core needs to finish a map.
Bus = wiring.Signature(
    {
        "request": Out(1),
        "write": Out(1),
        "address": Out(ADDRESS_BITS),
        "data": Out(WORD_BITS),
        "done": In(1),
        "answer": In(WORD_BITS),
    }
)

#: The bus's view of one RAM, while the core is idle. `write` is a pulse; `answer` follows `address` within
#: `WINDOW_DELAY` clocks.
Window = wiring.Signature(
    {"address": Out(ADDRESS_BITS), "data": Out(WORD_BITS), "write": Out(1), "answer": In(WORD_BITS)}
)
WINDOW_DELAY = 4
