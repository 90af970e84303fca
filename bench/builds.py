"""Post-route figures. A build whose design has not changed since `memfoam build` made it is not repeated."""

import json
import subprocess
import sys
from collections.abc import Iterator

BUILDS = [
    "ulx3s-85f",
    "ulx3s-85f --lanes 16",
    "ulx3s-85f --dims 2",
    "ulx3s-85f --series gram-charlier --terms 41",
    "ecpix5-85f",
    "ulx3s-12f",
    "icebreaker",
]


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
        command = [sys.executable, "-m", "memfoam", "build", "--json", "--board", *options.split()]
        report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
        mhz = report["clock_mhz"]
        yield [
            f"`{options}`",
            str(mhz),
            f"{report['fmax_mhz']:.1f}",
            f"{mhz * report['samples_per_clock']:.4g}",
            f"{1e3 * report['label_latency_clocks'] / mhz:.0f}",
            *(f"{report[key]:,}" for key in ("min_refresh", "luts", "multipliers", "block_rams")),
        ]
