"""`memfoam export`."""

import argparse

from memfoam.boards.export import export
from memfoam.cli.builds import chosen_build


def run(args: argparse.Namespace) -> None:
    print(*export(chosen_build(args), args.out, args.family), sep="\n")
