"""Radiona's ULX3S with the LFE5U-85F."""

from amaranth_boards.ulx3s import ULX3S_85F_Platform

from ...sw_model.build import Build
from .. import floorplan, plls
from ..board import Board


def clock_mhz(build: Build) -> int:
    if build.lanes > 1:
        return 105
    if build.design.dims == 2:
        return 115
    return 150 if build.design.series == "mehler" else 120


BOARD = Board(
    platform=ULX3S_85F_Platform,
    pll=plls.ecp5,
    plan=Build.fastest,
    clock_mhz=clock_mhz,
    loader="ulx3s",
    leds=[("led", number) for number in range(4)],
    floorplan=floorplan.ecp5_85f,
)
