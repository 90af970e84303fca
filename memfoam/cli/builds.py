"""The options that describe a build."""

import argparse
from collections.abc import Callable
from dataclasses import replace

from memfoam.sw_model.build import Build
from memfoam.sw_model.design import DEFAULT_TERMS, Design


def names_a_design(args: argparse.Namespace) -> bool:
    return any(option is not None for option in (args.series, args.terms, args.dims))


def design_and_lanes(args: argparse.Namespace) -> tuple[Design, int]:
    dims = 1 if args.dims is None else args.dims
    terms = DEFAULT_TERMS.get(dims, 0) if args.terms is None else args.terms
    return Design(args.series or Design.series, terms, dims), 1 if args.lanes is None else args.lanes


def chosen_build(args: argparse.Namespace, plan: Callable[[Design, int], Build] = Build.fastest) -> Build:
    build = plan(*design_and_lanes(args))
    if args.fold is None:
        return build
    return replace(build, fold=args.fold, sweep_fold=build.sweep_fold and max(build.sweep_fold, args.fold))
