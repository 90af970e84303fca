"""LambdaConcept's ECPIX-5 with the LFE5UM5G-85F."""

from dataclasses import replace

from amaranth_boards.ecpix5 import ECPIX585Platform

from . import ulx3s_85f

BOARD = replace(
    ulx3s_85f.BOARD,
    platform=ECPIX585Platform,
    loader="ecpix5",
    leds=[("rgb_led", number) for number in range(4)],
)
