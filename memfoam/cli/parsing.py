"""An argument parser whose errors are one line, and the types of its values."""

import argparse
import math
import re
from pathlib import Path
from typing import Any, NoReturn

from memfoam.plots.notation import printable

USAGE_ERROR = 2
PICTURE_SUFFIXES = (".png", ".svg", ".pdf")


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)
        # Before Python 3.14, argparse takes -1e-3 for an option.
        self._negative_number_matcher = re.compile(r"-(\.?\d|inf|nan)", re.IGNORECASE)

    def error(self, message: str) -> NoReturn:
        self.exit(USAGE_ERROR, f"memfoam: {printable(message)}; see `{self.prog} --help`\n")


class Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version  # too slow to import for every command

        print(f"memfoam {version('memfoam')}")
        parser.exit()


def number(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise argparse.ArgumentTypeError(f"{text!r} is not a finite number, such as 0.5 or -1e-3")
    return value


def count(text: str) -> int:
    value = number(text)
    if value < 1 or not value.is_integer():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0, such as 64 or 1e4")
    return int(value)


def output_path(text: str) -> Path:
    if text == "-":
        raise argparse.ArgumentTypeError("only --labels can go to standard output, so name a file")
    return Path(text)


def picture_path(text: str) -> Path:
    path = output_path(text)
    if path.suffix.lower() not in PICTURE_SUFFIXES:
        raise argparse.ArgumentTypeError(f"{text!r} must end in one of {', '.join(PICTURE_SUFFIXES)}")
    return path
