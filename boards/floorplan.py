"""Laying the long chain of multipliers out along the rows of an ECP5-85F.

nextpnr's placer tangles a chain of dozens of stages, and the crossings cost half the clock rate. With one
multiplier of each stage pinned in order, it gathers the rest of the stage around it.
"""

from ..gateware.recurrence import orders
from ..sw_model.build import Build

_GROUPS = (4, 13, 22, 31, 40, 49, 58, 69, 78, 87, 96, 105, 114)  #: Columns where four multipliers start.
_SHORTEST_CHAIN = 24  #: The placer needs no help with fewer.
_DATAPATH = "instrument.core.engine.datapath"


def _snake(rows: tuple[int, ...]) -> list[str]:
    sites: list[str] = []
    for turn, row in enumerate(rows):
        line = [f"X{group + slot}/Y{row}/MULT18_{slot}" for group in _GROUPS for slot in (0, 1, 4, 5)]
        sites += line[::-1] if turn % 2 else line
    return sites


def ecp5_85f(build: Build) -> dict[str, str]:
    """A site for each multiplier of the chain. It ends near its start, leaving the bottom to the rest."""
    rows: tuple[int, ...] = (34, 10)
    # The last stage has no term to hand on, so it may have no multiplier.
    last = len(orders(build.design.terms, build.fold)) - 1
    if build.design.dims == 2:
        chain = [f"plane.cross_{number}" for number in range(build.design.terms * (last + 1))]
    elif build.shared:
        # So few sites are left that a stage's second multiplier must be given the one beside its first.
        chain = [name for n in range(last) for name in (f"sweep.stage_{n}.step", f"series.weigh_{n}")]
        chain, rows = [*chain, f"series.weigh_{last}"], (58, *rows)
    else:
        chain = [f"press.stage_{number}.step" for number in range(last)]
    sites = _snake(rows)
    if not _SHORTEST_CHAIN <= len(chain) <= len(sites):
        return {}
    return {
        f"{_DATAPATH}.{name}.dsp": sites[place * (len(sites) - 1) // (len(chain) - 1)]
        for place, name in enumerate(chain)
    }
