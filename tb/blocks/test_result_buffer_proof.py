"""An unbounded proof, by induction, that the result buffer neither loses, repeats nor reorders."""

import pytest
from amaranth import Cat, Module, Signal
from amaranth.hdl import Assert, Assume, Cover
from amaranth.lib import wiring
from amaranth.lib.wiring import In

from memfoam.gateware.pipeline import pulses
from memfoam.gateware.result_buffer import DEPTH, OVERRUN, ResultBuffer
from tb.blocks.insides import with_locals
from tb.formal import prove

NUMBER_BITS = DEPTH.bit_length()
INTAKE_CLOCKS = 2  #: From `room` to the reservation that it allows.


class Checked(wiring.Component):
    """Items are numbered as they are pushed. The buffer never looks at one, so that covers any data.

    The output offers the next number exactly while one is held, and room returns once none is owed.
    """

    reserve: In(1)
    push: In(1)
    ready: In(1)

    def __init__(self, sparse):
        self._sparse = sparse
        super().__init__()

    def elaborate(self, platform):
        m = Module()
        dut = ResultBuffer(NUMBER_BITS, self._sparse)
        m.submodules.dut, inner = with_locals(dut)
        pushed, taken, unpushed = (Signal(NUMBER_BITS, name=name) for name in ("pushed", "taken", "unpushed"))
        held, most = (pushed - taken)[:NUMBER_BITS], 1 if self._sparse else DEPTH
        m.d.comb += [dut.reserve.eq(self.reserve), dut.push.eq(self.push), dut.item.eq(pushed)]
        m.d.comb += dut.o.ready.eq(self.ready)
        m.d.sync += [pushed.eq(pushed + self.push), taken.eq(taken + (dut.o.valid & self.ready))]
        m.d.sync += unpushed.eq(unpushed + self.reserve - self.push)

        m.d.comb += Assume(~self.reserve | Cat(pulses(m, dut.room, INTAKE_CLOCKS)).any())
        m.d.comb += Assume(~self.push | unpushed.any())
        if self._sparse:
            m.d.comb += Assume(~self.reserve | ~Cat(pulses(m, self.reserve, OVERRUN + 1)[1:]).any())

        owed = held + unpushed
        m.d.comb += [Assert(dut.o.valid == held.any()), Assert(~dut.o.valid | (dut.o.payload == taken))]
        m.d.comb += [Assert(owed <= most), Assert(dut.room | ~Cat(pulses(m, owed == 0, OVERRUN)).all())]
        m.d.comb += [Cover(held == most), Cover(taken == 2)]

        m.d.comb += Assert(owed == inner["owed"] + inner["reserved"] - inner["taken"])
        if not self._sparse:
            self._check_queue(m, inner, pushed, (taken + dut.o.valid)[:NUMBER_BITS], held)
        return m

    def _check_queue(self, m, inner, pushed, first, held):
        place = len(inner["head"])
        m.d.comb += [Assert(inner["tail"] == pushed[:place]), Assert(inner["head"] == first[:place])]
        m.d.comb += [Assert(inner["after"] == (first + 1)[:place]), Assert(inner["queued"] == (held > 1))]
        for slot in range(DEPTH):
            reader, behind = inner["queue"].read_port(domain="comb"), (slot - first)[:place]
            m.d.comb += reader.addr.eq(slot)
            m.d.comb += Assert((behind + 1 >= held) | (reader.data == (first + behind)[:NUMBER_BITS]))


@pytest.mark.parametrize("sparse", [False, True])
def test_the_result_buffer_neither_loses_repeats_nor_reorders(sparse):
    prove(Checked(sparse), depth=7, cover_depth=DEPTH + 4)
