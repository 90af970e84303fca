"""Radiona's ULX3S with the LFE5U-85F."""

from amaranth_boards.ulx3s import ULX3S_85F_Platform

from ...sw_model.build import Build
from ...sw_model.design import Design
from .. import plls
from ..board import Board


def plan(design: Design, lanes: int) -> tuple[Build, int]:
    mhz = 100 if lanes > 1 else 150 if design.dims == 1 and design.series == "mehler" else 120
    return Build.fastest(design, lanes), mhz


BOARD = Board(ULX3S_85F_Platform, plls.ecp5, plan, loader="ulx3s", leds=tuple(("led", n) for n in range(4)))
