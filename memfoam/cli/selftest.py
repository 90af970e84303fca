"""`memfoam selftest`."""

import argparse
import json
from contextlib import closing
from dataclasses import asdict

from memfoam.cli.builds import chosen_build, names_a_design
from memfoam.hw import require_design
from memfoam.hw.driver import Driver
from memfoam.hw.selftest import selftest
from memfoam.sw_model.errors import MemfoamError


def run(args: argparse.Namespace) -> None:
    if args.device == "model":
        raise MemfoamError("the self-test checks gateware against the model; give --device sim or a port")
    build = chosen_build(args)
    with closing(Driver.open(args.device, build)) as driver:
        if names_a_design(args):
            require_design(args.device, driver, build.design)
        outcome = selftest(driver, args.samples)
    rate = outcome.samples_per_clock
    if args.json:
        print(json.dumps(asdict(outcome) | {"samples_per_clock": rate}))
    else:
        speed = f"{rate * outcome.clock_mhz:.4g} M samples/s at {outcome.clock_mhz} MHz"
        print(
            f"{driver.design}, refresh {outcome.refresh:,}\n"
            f"rate     {outcome.samples:,} samples in {outcome.clocks:,} clocks: {rate:.4g} a clock, "
            f"{speed if outcome.clock_mhz else 'simulated'}\n"
            f"moments  {_verdict(outcome.moments_match)}\n"
            f"labels   {_verdict(outcome.labels_match)}"
        )
    if not (outcome.moments_match and outcome.labels_match):
        raise MemfoamError(
            "the board disagrees with the model; check its power, or build for a lower --clock"
        )


def _verdict(match: bool) -> str:
    return "equal to the model's" if match else "DIFFERENT from the model's"
