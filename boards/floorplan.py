"""Where the multipliers and the lanes' RAMs go on an ECP5-85F.

nextpnr's placer tangles a chain of dozens of stages, and the crossings cost half the clock rate. With one
multiplier of each stage pinned in order, it gathers the rest of the stage around it. It also parts RAMs that
feed each other, when they all want the same few sites.
"""

from ..gateware.recurrence import orders
from ..sw_model.build import Build

_GROUPS = (4, 13, 22, 31, 40, 49, 58, 69, 78, 87, 96, 105, 114)  #: Columns where four hard blocks start.
_SHORTEST_CHAIN = 24  #: The placer needs no help with fewer.
_LANE_ROWS = (82, 70)
_CORE = "instrument.core"


def ecp5_85f(build: Build) -> dict[str, str]:
    return _chain(build) | (_lanes(build.lanes) if build.lanes > 1 else {})


def _snake(rows: tuple[int, ...]) -> list[str]:
    sites: list[str] = []
    for turn, row in enumerate(rows):
        line = [f"X{group + slot}/Y{row}/MULT18_{slot}" for group in _GROUPS for slot in (0, 1, 4, 5)]
        sites += line[::-1] if turn % 2 else line
    return sites


def _chain(build: Build) -> dict[str, str]:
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
        f"{_CORE}.engine.datapath.{name}.dsp": sites[place * (len(sites) - 1) // (len(chain) - 1)]
        for place, name in enumerate(chain)
    }


def _lanes(lanes: int) -> dict[str, str]:
    """Each lane's four RAMs side by side, in the bottom left corner. `U$0` is a RAM's first block."""
    sites = {}
    for lane in range(lanes):
        group, row = _GROUPS[lane // len(_LANE_ROWS)], _LANE_ROWS[lane % len(_LANE_ROWS)]
        rams = f"cells_{lane}", f"map_{lane}", f"histogram_{lane}.bank_0", f"histogram_{lane}.bank_1"
        for slot, ram in enumerate(rams):
            sites[f"{_CORE}.lanes.{ram}.U$0"] = f"X{group + 2 * slot}/Y{row}/EBR{slot}"
    return sites
