"""`memfoam build`."""

import argparse
import json
import sys
from dataclasses import asdict
from pathlib import Path

from memfoam.boards.bitstream import SEEDS, Project, find_loader, load_board
from memfoam.cli.builds import chosen_build
from memfoam.sw_model.formats import MAX_REFRESH


def run(args: argparse.Namespace) -> None:
    board = load_board(args.board)
    build = chosen_build(args, board.plan)
    if args.program:
        find_loader()  # before the long wait, rather than after it
    design = build.design
    name = f"{args.board}-{design.series}{design.terms}-{design.dims}d-lanes{build.lanes}-fold{build.fold}"
    clock_mhz = board.clock_mhz(build) if args.clock is None else args.clock
    project = Project(board, build, clock_mhz, (args.out or Path("build", name)).absolute())
    report = project.build(
        SEEDS if args.seed is None else [args.seed], lambda news: print(news, file=sys.stderr)
    )
    if args.json:
        print(json.dumps(asdict(report)))
    else:
        refresh = f"a refresh of {report.min_refresh:,} or more"
        if report.min_refresh > MAX_REFRESH:
            refresh = "the longest refresh, and with stalls"
        print(
            f"{report.bitstream}\n"
            f"clock    {report.clock_mhz} MHz; post-route it meets {report.fmax_mhz:.1f}\n"
            f"rate     {report.clock_mhz * report.samples_per_clock:.4g} M samples/s, at {refresh}\n"
            f"latency  {report.label_latency_clocks} clocks, "
            f"{1e3 * report.label_latency_clocks / report.clock_mhz:.1f} ns\n"
            f"area     {report.luts:,} LUTs, {report.multipliers} multipliers, {report.block_rams} block RAMs"
        )
    if args.program:
        project.program()
