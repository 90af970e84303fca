"""Laying the long chain of multipliers out along the rows of an ECP5-85F.

nextpnr's placer tangles a chain of dozens of stages, and the crossings cost half the clock rate. With one
multiplier of each stage pinned in order, it gathers the rest of the stage around it.
"""

import json
import re
from pathlib import Path
from typing import Any

from ..sw_model.build import Build

_GROUPS = (4, 13, 22, 31, 40, 49, 58, 69, 78, 87, 96, 105, 114)  #: Columns where four multipliers start.
_SHORTEST_CHAIN = 24  #: The placer needs no help with fewer.


def _snake(rows: tuple[int, ...]) -> list[str]:
    sites: list[str] = []
    for turn, row in enumerate(rows):
        line = [f"X{group + slot}/Y{row}/MULT18_{slot}" for group in _GROUPS for slot in (0, 1, 4, 5)]
        sites += line[::-1] if turn % 2 else line
    return sites


def _numbered(cells: dict[str, Any], pattern: str) -> list[Any]:
    """The multipliers whose names match, in order of the number that the pattern finds."""
    found = {
        int(match[1]): cell
        for name, cell in cells.items()
        if cell["type"] == "MULT18X18D" and (match := re.search(pattern, name))
    }
    return [found[number] for number in sorted(found)]


def ecp5_85f(netlist: Path, build: Build) -> None:
    """Pin the multipliers in Yosys's JSON. The chain ends near its start, leaving the bottom to the rest."""
    rows: tuple[int, ...]
    if build.design.dims == 2:
        patterns, rows = [r"\.accumulator_0\.U\$(\d+)\.dsp"], (34, 10)
    elif build.shared:
        # So few sites are left that a stage's second multiplier must be given the one beside its first.
        patterns, rows = [r"\.sweep\.stage_(\d+)\.", r"\.sum\$\d+\.U\$(\d+)\.dsp"], (58, 34, 10)
    else:
        patterns, rows = [r"\.press\.stage_(\d+)\."], (34, 10)
    design = json.loads(netlist.read_text())
    cells = design["modules"]["top"]["cells"]
    chain = [
        cell for stage in zip(*(_numbered(cells, it) for it in patterns), strict=False) for cell in stage
    ]
    sites = _snake(rows)
    if not _SHORTEST_CHAIN <= len(chain) <= len(sites):
        return
    for place, cell in enumerate(chain):
        cell["attributes"]["BEL"] = sites[place * (len(sites) - 1) // (len(chain) - 1)]
    netlist.write_text(json.dumps(design))
