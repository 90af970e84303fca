"""`--landscape`: the density at each point that the device evaluated."""

from pathlib import Path

import numpy as np

from memfoam.atomic import atomic_write
from memfoam.results import Landscape


def write_landscape(path: Path, landscape: Landscape) -> None:
    table = np.column_stack([landscape.x, landscape.density])
    header = [*"xy"[: table.shape[1] - 1], "density"]
    with atomic_write(path) as file:
        file.write("".join(",".join(map(str, row)) + "\n" for row in [header, *table.tolist()]).encode())
