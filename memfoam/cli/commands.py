"""The commands and their options."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from memfoam.boards.catalogue import NAMES as BOARDS
from memfoam.cli.parsing import Parser, Version, count, number, output_path, picture_path


def parser() -> Parser:
    top = Parser(prog="memfoam", description="Learn the categories of a stream while it runs.")
    top.add_argument("--version", action=Version, nargs=0, help="print the version and exit")
    subparsers: argparse._SubParsersAction[Any] = top.add_subparsers(metavar="COMMAND", required=True)

    def command(name: str, summary: str) -> Parser:
        added = subparsers.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        added.set_defaults(run=_lazily(name))
        return added

    learn = command("learn", "find the categories of a file or a pipe, and label its samples")
    _add_device(learn)
    _add_input(learn)
    _add_settings(learn)
    _add_outputs(learn)

    label = command("label", "label samples by a saved state, and learn nothing")
    label.add_argument("state", type=Path, metavar="STATE", help="a file written by --save")
    _add_device(label)
    _add_labels(label, required=True)
    _add_json(label)
    _add_input(label)

    merge = command("merge", "add up saved states that share their settings")
    merge.add_argument("states", type=Path, nargs="+", metavar="STATE", help="files written by --save")
    merge.add_argument("--save", type=output_path, required=True, metavar="STATE", help="write their sum")
    _add_json(merge)

    demo = command("demo", "check a device against the model, bit for bit, and draw what it learns")
    _add_device(demo, default="sim")
    demo.add_argument(
        "--plot", type=picture_path, default="demo.png", metavar="PNG", help="the picture (default: demo.png)"
    )

    reproduce = command("reproduce", "redraw the thesis's experiments, and measure its claims")
    reproduce.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder to write into")

    board = command("board", "serve the simulated board, until interrupted")
    board.add_argument("--listen", metavar="[HOST:]PORT", help="on a socket (default: on a pseudo-terminal)")
    _add_build(board)

    build = command("build", "build a bitstream that meets timing")
    build.add_argument("--board", required=True, metavar="NAME", help=", ".join(BOARDS))
    build.add_argument("--program", action="store_true", help="then load it, with openFPGALoader")
    build.add_argument("--clock", type=count, metavar="MHZ", help="default: the board's own for that build")
    build.add_argument(
        "--seed", type=count, metavar="N", help="try this placement seed alone (default: 1 to 5)"
    )
    build.add_argument("--out", type=Path, metavar="DIR", help="where to work (default: under build/)")
    _add_json(build)
    _add_build(build)

    export = command("export", "write the core as Verilog with AXI ports, for another design")
    export.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder to write into")
    export.add_argument("--family", choices=["ecp5"], help="use its primitives (default: vendor-neutral)")
    _add_build(export)

    selftest = command("selftest", "run a board at full rate on its own stimulus, and check every bit")
    selftest.add_argument("--device", default="sim", metavar="sim|PORT", help="default: sim")
    selftest.add_argument("--samples", type=count, metavar="N", help="default: six epochs")
    _add_json(selftest)
    _add_build(selftest)
    return top


def _lazily(command: str) -> Callable[[argparse.Namespace], int | None]:
    return lambda args: import_module(f"memfoam.cli.{command}").run(args)


def _add_device(command: Parser, default: str = "model") -> None:
    command.add_argument(
        "--device",
        default=default,
        metavar="model|sim|PORT",
        help=f"the bit-accurate model, the simulated board, or a serial port or URL (default: {default})",
    )


def _add_input(command: Parser) -> None:
    command.add_argument("file", metavar="FILE", help="CSV, .npy, WAV, SigMF or raw binary; - for a pipe")
    add = command.add_argument_group("reading").add_argument
    add("--column", action="append", default=[], metavar="NAME|NUMBER", help="counted from 1; twice for 2-D")
    add("--dtype", metavar="TYPE", help="read raw binary of this NumPy type, such as int16 or complex64")
    add("--decimal", metavar=".|,", help="the decimal mark of text that leaves it in doubt")


def _add_series(group: argparse._ActionsContainer) -> None:
    add = group.add_argument
    add("--series", metavar="S", help="mehler (default), gram-charlier or legendre")
    add(
        "--terms",
        type=count,
        metavar="N",
        help="keep orders 0 to N-1 (default: 64, 32 in 2-D, or the board's)",
    )


def _add_build(command: Parser) -> None:
    group = command.add_argument_group("the build")
    _add_series(group)
    add = group.add_argument
    add("--dims", type=count, metavar="1|2", help="the dimensions of a sample (default: 1)")
    add("--lanes", type=count, metavar="N", help="take this many 10-bit samples a clock (default: 1)")
    add(
        "--fold",
        type=count,
        metavar="N",
        help="terms to a multiplier: smaller and slower, with the same bits",
    )


def _add_settings(command: Parser) -> None:
    group = command.add_argument_group(
        "settings", "In the samples' own units. Whatever is left out is chosen from the samples."
    )
    _add_series(group)
    add = group.add_argument
    add("--width", type=number, action="append", help="the standard deviation of a dent; once an axis")
    add(
        "--range",
        type=number,
        nargs=2,
        action="append",
        metavar=("LO", "HI"),
        help="the samples to learn; once an axis",
    )
    add("--memory", type=number, metavar="SAMPLES", help="the time constant of forgetting (default: never)")
    add(
        "--refresh", type=count, metavar="SAMPLES", help="the length of an epoch, after which the map changes"
    )
    add("--scale", metavar="linear|asinh", help="asinh suits samples that span decades (default: linear)")
    add("--significance", type=number, metavar="Z", help="by how many standard errors a well must stand out")
    add("--floor", type=number, metavar="SHARE", help="the shallowest category, as a share of the deepest")
    add("--resume", type=Path, metavar="STATE", help="carry on from a saved state, with its settings")


def _add_outputs(command: Parser) -> None:
    group = command.add_argument_group("outputs")
    _add_labels(group)
    add = group.add_argument
    add("--landscape", type=output_path, metavar="CSV", help="write the density across the window")
    add("--plot", type=picture_path, metavar="PNG", help="draw the landscape, the stream and their history")
    add("--save", type=output_path, metavar="STATE", help="keep what is learned, as it goes and at the end")
    _add_json(group)


def _add_labels(command: argparse._ActionsContainer, required: bool = False) -> None:
    command.add_argument(
        "--labels",
        required=required,
        metavar="CSV",
        help="write a row for each sample; - for standard output",
    )


def _add_json(command: argparse._ActionsContainer) -> None:
    command.add_argument("--json", action="store_true", help="print the report as JSON")
