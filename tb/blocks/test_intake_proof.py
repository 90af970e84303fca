"""An unbounded proof, by induction, that the intake learns and labels each sample exactly once."""

from amaranth import Module, Signal
from amaranth.hdl import Assert, Assume, Cover
from amaranth.lib import wiring
from amaranth.lib.wiring import In

from memfoam.gateware.intake import Intake
from memfoam.gateware.pipeline import pulses
from tb.blocks.insides import with_locals
from tb.formal import prove


class Checked(wiring.Component):
    """The source keeps offering a sample until it is taken. Every other input may do anything at any time."""

    def __init__(self):
        self._dut = Intake()
        super().__init__({name: it for name, it in self._dut.signature.members.items() if it.flow == In})

    def elaborate(self, platform):
        m = Module()
        dut = self._dut
        m.submodules.dut, inner = with_locals(dut)
        m.d.comb += [getattr(dut, name).eq(getattr(self, name)) for name in self.signature.members]

        def before(value, clocks=1):
            return pulses(m, value, clocks)[-1]

        m.d.comb += Assume(dut.valid | ~before(dut.valid & ~dut.ready))

        # Between a sample's `learn` and its `label`, which may also come together.
        waiting = Signal()
        unlabelled = (waiting | dut.learn) & ~dut.label
        m.d.sync += waiting.eq(unlabelled)
        m.d.comb += [
            Assert(dut.label == before(dut.valid & dut.ready)),
            Assert(~dut.label | waiting | dut.learn),
            Assert(~dut.learn | (before(dut.valid) & ~waiting)),
            Assert(~(dut.learn | dut.label) | before(dut.turn & dut.room & ~dut.locked, 2)),
            # An epoch closes on a sample, with a flush, and never while the last map is being drawn.
            Assert(~dut.closes | (dut.learn & dut.flush & dut.busy & ~before(dut.busy))),
            Assert(unlabelled == inner["learned"]),
            Cover(dut.label & waiting),
            Cover(dut.label & dut.closes),
        ]
        return m


def test_each_sample_is_learned_and_labelled_once():
    prove(Checked(), depth=4, cover_depth=10)
