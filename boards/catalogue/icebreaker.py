"""1BitSquared's iCEBreaker, with the iCE40UP5K."""

from amaranth_boards.icebreaker import ICEBreakerPlatform

from ...sw_model.build import STEADY_CLOCKS, Build
from ...sw_model.design import Design
from .. import plls
from ..board import Board


def plan(design: Design, lanes: int) -> Build:
    """One stage, with a fold no longer than its terms need."""
    fold = min(64, max(STEADY_CLOCKS, 1 << (design.terms - 1).bit_length()))
    return Build(design, fold, sweep_fold=None, lanes=lanes)


BOARD = Board(
    platform=ICEBreakerPlatform,
    pll=plls.ice40,
    plan=plan,
    clock_mhz=lambda _: 24,
    loader="ice40_generic",
    leds=[("led_g", 0), ("led_r", 0)],
)
