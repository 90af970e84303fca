"""The core behind a 12-bit ADC, with no host: it finds the levels that a signal rests at, and names each.

python examples/adc_level_detector.py > level_detector.v
"""

from dataclasses import replace
from typing import Any

from amaranth import Module
from amaranth.back import verilog
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from memfoam.gateware.core import Core
from memfoam.sw_model import formats
from memfoam.sw_model.build import Build
from memfoam.sw_model.design import Design
from memfoam.sw_model.device import Conditioning, Settings

ADC_BITS = 12
MID_SCALE = 1 << ADC_BITS - 1

# One multiplier serves all 16 terms, which leaves time for a conversion every BUILD.period clocks.
BUILD = Build(Design(terms=16), fold=16, sweep_fold=None)

# The gain stretches the ADC's range over the window. Each epoch forgets a sixteenth of what came before.
_BASIS = BUILD.design.basis
_GAIN = round(_BASIS.window * _BASIS.codes_per_width / MID_SCALE * 2**formats.GAIN_FRACTION_BITS)
SETTINGS = replace(
    Settings.after_reset(BUILD.design),
    axes=(Conditioning(centre=MID_SCALE, gain=_GAIN),),
    refresh=512,
    forgetting=2**formats.FACTOR_BITS // 16,
)


class LevelDetector(wiring.Component):
    """Pulse `converted` with each `code`. Its `level` comes with a pulse of `detected`, and is 0 for none."""

    code: In(ADC_BITS)
    converted: In(1)
    level: Out(formats.LABEL_BITS)
    detected: Out(1)
    overrun: Out(1)  #: A code was lost: it came too soon after another, or while a reset cleared the RAMs.

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.core = core = Core(BUILD, SETTINGS)
        assert SETTINGS.refresh >= core.min_refresh, "an ADC cannot wait for a map"

        # Each code waits here for the core's next turn.
        free = core.i.ready | ~core.i.valid
        with m.If(free):
            m.d.sync += [core.i.valid.eq(self.converted), core.i.payload.eq(self.code)]
        m.d.sync += self.overrun.eq(self.converted & ~free)

        m.d.comb += [core.o.ready.eq(1), self.detected.eq(core.o.valid)]
        m.d.comb += self.level.eq(core.o.payload[formats.DENSITY_BITS :])
        return m


if __name__ == "__main__":
    print(verilog.convert(LevelDetector(), name="level_detector", emit_src=False))
