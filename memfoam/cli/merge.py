"""`memfoam merge`."""

import argparse

from memfoam import merge
from memfoam.cli.paths import STANDARD_OUTPUT, check_outputs
from memfoam.cli.summary import Summary


def run(args: argparse.Namespace) -> None:
    check_outputs({"standard output": STANDARD_OUTPUT, "--save": args.save}, args.states)
    with merge(args.states) as learner:
        learner.save(args.save)
        Summary(learner.report()).show(args.json)
