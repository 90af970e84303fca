"""Radiona's ULX3S with the LFE5U-12F."""

from dataclasses import replace

from amaranth_boards.ulx3s import ULX3S_12F_Platform

from ...sw_model.build import Build
from . import ulx3s_85f

BOARD = replace(
    ulx3s_85f.BOARD,
    platform=ULX3S_12F_Platform,
    plan=lambda design, lanes: Build(design, fold=32, sweep_fold=32, lanes=lanes),
    clock_mhz=lambda _: 100,
    floorplan=lambda _: {},
)
