"""1BitSquared's iCEBreaker, with the iCE40UP5K."""

from amaranth_boards.icebreaker import ICEBreakerPlatform

from ...sw_model.build import Build
from .. import plls
from ..board import Board

BOARD = Board(
    platform=ICEBreakerPlatform,
    pll=plls.ice40,
    plan=lambda design, lanes: Build(design, fold=64, sweep_fold=None, lanes=lanes),
    clock_mhz=lambda _: 24,
    loader="ice40_generic",
    leds=[("led_g", 0), ("led_r", 0)],
)
