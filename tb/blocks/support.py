"""Several blocks in one simulator, and driving them clock by clock."""

import numpy as np
from amaranth import Module
from amaranth.lib import wiring
from amaranth.lib.wiring import Out
from cocotb.triggers import RisingEdge


class Together(wiring.Component):
    """Unconnected blocks that share one compilation. Their ports are `<block>__<member>`."""

    def __init__(self, blocks):
        self._blocks = blocks
        super().__init__({name: Out(block.signature) for name, block in blocks.items()})

    def elaborate(self, platform):
        m = Module()
        for name, block in self._blocks.items():
            m.submodules[name] = block
            ports = (block.signature.flatten(side) for side in (getattr(self, name), block))
            for (_, member, outer), (_, _, inner) in zip(*ports, strict=True):
                m.d.comb += outer.eq(inner) if member.flow == Out else inner.eq(outer)
        return m


class Ports:
    """One block of a `Together`, inside a bench."""

    def __init__(self, dut, block):
        self._dut, self._block, self.edge = dut, block, RisingEdge(dut.clk)

    def __getitem__(self, name):
        return self._dut[f"{self._block}__{name}"]

    def set(self, **values):
        for name, value in values.items():
            self[name].value = int(value) % (1 << len(self[name]))

    async def play(self, inputs, delays=None, signed=()):
        """Give each input its values, one a clock and then zero. Returns each output, less its delay."""
        delays = delays or {}
        clocks = max(np.size(values) for values in inputs.values())
        columns = {name: np.broadcast_to(values, clocks).tolist() for name, values in inputs.items()}
        outputs, seen = {name: self[name] for name in delays}, {name: [] for name in delays}
        for clock in range(clocks + max(delays.values(), default=0)):
            if clock < clocks:
                self.set(**{name: values[clock] for name, values in columns.items()})
            await self.edge
            if clock == clocks - 1:
                self.set(**dict.fromkeys(inputs, 0))
            for name, output in outputs.items():
                if 0 <= clock - delays[name] < clocks:
                    seen[name].append(output.value.to_signed() if name in signed else int(output.value))
        return {name: np.array(values) for name, values in seen.items()}

    async def fill(self, window, addresses, words):
        """Write through a `Window` of the register bus."""
        await self.play({f"{window}__address": addresses, f"{window}__data": words, f"{window}__write": 1})
