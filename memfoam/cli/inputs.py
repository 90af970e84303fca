"""The recording that a command reads."""

import argparse
from collections.abc import Iterator

from memfoam.cli.paths import STANDARD_INPUT, Place
from memfoam.reading import Recording, open_recording
from memfoam.samples import Samples
from memfoam.sw_model.errors import MemfoamError


class InputError(MemfoamError):
    """The recording broke off, and the device is sound."""


def open_input(args: argparse.Namespace) -> Recording:
    return open_recording(args.file, columns=args.column, dtype=args.dtype, decimal=args.decimal)


def places_of(recording: Recording) -> list[Place]:
    return [*recording.paths] or [STANDARD_INPUT]


def chunks_of(recording: Recording) -> Iterator[Samples]:
    try:
        yield from recording.chunks()
    except MemfoamError as error:
        raise InputError(str(error)) from error
