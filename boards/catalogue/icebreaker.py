"""1BitSquared's iCEBreaker, with the iCE40UP5K."""

from amaranth_boards.icebreaker import ICEBreakerPlatform

from ...sw_model.build import Build
from ...sw_model.design import Design
from .. import plls
from ..board import Board


def plan(design: Design, lanes: int) -> tuple[Build, int]:
    return Build(design, fold=64, sweep_fold=None, lanes=lanes), 24


BOARD = Board(ICEBreakerPlatform, plls.ice40, plan, loader="ice40_generic", leds=(("led_g", 0), ("led_r", 0)))
