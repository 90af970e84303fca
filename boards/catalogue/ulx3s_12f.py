"""Radiona's ULX3S with the LFE5U-12F."""

from dataclasses import replace

from amaranth_boards.ulx3s import ULX3S_12F_Platform

from ...sw_model.build import Build
from ...sw_model.design import Design
from . import ulx3s_85f


def plan(design: Design, lanes: int) -> tuple[Build, int]:
    return Build(design, fold=32, sweep_fold=32, lanes=lanes), 100


BOARD = replace(ulx3s_85f.BOARD, platform=ULX3S_12F_Platform, plan=plan)
