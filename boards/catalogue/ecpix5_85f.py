"""LambdaConcept's ECPIX-5 with the LFE5UM5G-85F."""

from amaranth_boards.ecpix5 import ECPIX585Platform

from .. import plls
from ..board import Board
from .ulx3s_85f import plan

BOARD = Board(
    ECPIX585Platform, plls.ecp5, plan, loader="ecpix5", leds=tuple(("rgb_led", n) for n in range(4))
)
