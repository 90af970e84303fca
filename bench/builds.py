"""Post-route figures. A build whose design has not changed since `memfoam build` made it is not repeated."""

import json
import subprocess
import sys
from collections.abc import Iterator

from memfoam.boards.bitstream import SEEDS

BUILDS = [
    "ulx3s-85f",
    "ulx3s-85f --lanes 16",
    "ulx3s-85f --dims 2",
    "ulx3s-85f --series gram-charlier --terms 41",
    "ecpix5-85f",
    "ecpix5-85f --lanes 16",
    "ulx3s-12f",
    "icebreaker",
]


def _build(options: str, *, check: bool) -> bytes:
    command = [sys.executable, "-m", "memfoam", "build", "--json", "--board", *options.split()]
    return subprocess.run(command, check=check, stdout=subprocess.PIPE).stdout


def table() -> Iterator[list[str]]:
    yield [
        "`--board`",
        "MHz",
        "Meets",
        "M samples/s",
        "Latency, ns",
        "Least refresh",
        "LUTs",
        "Multipliers",
        "RAMs",
    ]
    for options in BUILDS:
        report = json.loads(_build(options, check=True))
        mhz = report["clock_mhz"]
        yield [
            f"`{options}`",
            str(mhz),
            f"{report['fmax_mhz']:.1f}",
            f"{mhz * report['samples_per_clock']:.4g}",
            f"{1e3 * report['label_latency_clocks'] / mhz:.0f}",
            *(f"{report[key]:,}" for key in ("min_refresh", "luts", "multipliers", "block_rams")),
        ]


def seeds() -> Iterator[list[str]]:
    """The first build at each placement seed. One that fails prints its reason, and no report."""
    yield ["Seed", *map(str, SEEDS)]
    reports = (_build(f"{BUILDS[0]} --seed {seed} --out build/seed-{seed}", check=False) for seed in SEEDS)
    yield ["Meets, MHz", *(f"{json.loads(it)['fmax_mhz']:.1f}" if it else "fails" for it in reports)]
