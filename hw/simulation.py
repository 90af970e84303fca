"""The board's own design, as a virtual board."""

from typing import Any

from ..sw_model.build import Build
from ..sw_model.formats import BAUD
from .virtual_board import CLOCKS_PER_BIT, VirtualBoard


def instrument(build: Build) -> Any:
    """With its clock slowed to four a bit, so that the simulator spends none waiting for the line."""
    from ..gateware.instrument import Instrument

    return Instrument(build, CLOCKS_PER_BIT * BAUD // 10**6, CLOCKS_PER_BIT)


def simulated_board(build: Build, listen: str | None = None) -> VirtualBoard:
    return VirtualBoard(str(build), lambda: instrument(build), listen)
