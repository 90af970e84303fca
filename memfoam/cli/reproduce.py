"""`memfoam reproduce`."""

import argparse
import sys

from memfoam.cli.paths import check_outputs
from memfoam.plots.notation import printable
from memfoam.reproduce import reproduce


def run(args: argparse.Namespace) -> None:
    claims = args.out / "claims.md"
    args.out.mkdir(parents=True, exist_ok=True)
    check_outputs({"--out": claims}, [])
    print("Running the thesis's experiments...", file=sys.stderr)
    reproduce(args.out)
    print(printable(f"Wrote the figures, and the table of claims in {claims}"))
