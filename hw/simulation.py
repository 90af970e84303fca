"""The board's own design, as a virtual board."""

from typing import Any

from ..sw_model.build import Build
from .virtual_board import CLOCKS_PER_BIT, VirtualBoard


def instrument(build: Build) -> Any:
    """With four clocks a bit, so that the simulator spends few waiting for the line."""
    from ..gateware.instrument import Instrument

    return Instrument(build, clock_mhz=0, clocks_per_bit=CLOCKS_PER_BIT)


def simulated_board(build: Build, listen: str | None = None) -> VirtualBoard:
    return VirtualBoard(str(build), lambda: instrument(build), listen)
