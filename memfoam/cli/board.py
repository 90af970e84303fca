"""`memfoam board`."""

import argparse
import sys
from contextlib import suppress

from memfoam.cli.builds import chosen_build
from memfoam.hw.simulation import simulated_board


def run(args: argparse.Namespace) -> None:
    build = chosen_build(args)
    with simulated_board(build, args.listen) as board, suppress(KeyboardInterrupt):
        print(board.url, flush=True)
        print(f"Simulating {build.design}. Give that to --device; Ctrl-C stops it.", file=sys.stderr)
        board.wait()
