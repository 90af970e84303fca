"""LambdaConcept's ECPIX-5 with the LFE5UM5G-85F."""

from dataclasses import replace

from amaranth_boards.ecpix5 import ECPIX585Platform

from ...sw_model.build import Build
from . import ulx3s_85f


def clock_mhz(build: Build) -> int:
    """Its grade is about half as fast again as the ULX3S's."""
    if build.lanes > 1 or build.design.dims == 2:
        return 150
    return 185 if build.design.series == "mehler" else 175


BOARD = replace(
    ulx3s_85f.BOARD,
    platform=ECPIX585Platform,
    clock_mhz=clock_mhz,
    loader="ecpix5",
    leds=[("rgb_led", number) for number in range(4)],
)
