"""Offering a core a sample on every clock, and timing its answers."""

import cocotb
import numpy as np
from cocotb.triggers import RisingEdge

from memfoam.sw_model.device import Rule
from tb.core import scenarios
from tb.simulate import send


def hardest_run(design, refresh, epochs):
    """Settings and codes. As many wells as there can be, and on the move, make the longest maps."""
    settings = scenarios.settings_for(design, refresh=refresh, forgetting=1 << 31, rule=Rule(0, 0, 0xFFFF, 0))
    places = np.linspace(-0.9, 0.9, design.terms // 5 + 1)
    return settings, scenarios.clusters(design, epochs * refresh, 1, places, spread=0.002, drift=0.1)


async def answers_on_time(dut, items, period, latency, prefix=""):
    """The answers to `items`, which must be taken every `period` clocks and answered `latency` later."""
    offered, ready, valid, payload = (
        dut[prefix + name] for name in ("i__valid", "i__ready", "o__valid", "o__payload")
    )
    dut.o__ready.value = 1
    cocotb.start_soon(send(dut, f"{prefix}i", items))
    edge, clock, taken, answered, answers = RisingEdge(dut.clk), 0, [], [], []
    while len(answers) < len(items):
        await edge
        clock += 1
        if offered.value and ready.value:
            taken.append(clock)
        if valid.value:
            answered.append(clock)
            answers.append(int(payload.value))
    assert set(np.diff(taken)) == {period}
    assert set(np.subtract(answered, taken)) == {latency}
    return answers
