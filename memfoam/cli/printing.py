"""Where the labels and the report go."""

import argparse
import sys
from contextlib import ExitStack
from pathlib import Path

from memfoam import Learner, MemfoamError
from memfoam.cli.labels_file import FinalLabels, LiveLabels
from memfoam.cli.paths import STANDARD_OUTPUT, Place, same_file
from memfoam.cli.summary import Summary
from memfoam.reading import Recording


class Printing:
    """Who gets standard output: the report, unless the labels want it."""

    def __init__(self, args: argparse.Namespace) -> None:
        self.json: bool = args.json
        self.labels = None if args.labels is None else Path(args.labels)
        self.labels_printed = args.labels == "-" or bool(
            self.labels and same_file(self.labels, STANDARD_OUTPUT)
        )
        if self.labels_printed:
            self.labels = None
            if self.json:
                raise MemfoamError(
                    "--json and --labels cannot share standard output; name a file for --labels"
                )

    @property
    def labels_on_screen(self) -> bool:
        return self.labels_printed and sys.stdout.isatty()

    @property
    def outputs(self) -> dict[str, Place | None]:
        return {"standard output": STANDARD_OUTPUT, "--labels": self.labels}

    def labels_writer(
        self, cleanup: ExitStack, learner: Learner, recording: Recording
    ) -> LiveLabels | FinalLabels | None:
        if not self.labels and not self.labels_printed:
            return None
        if recording.rereadable:
            return FinalLabels(self.labels, cleanup, learner, recording)
        return LiveLabels(self.labels, cleanup)

    def show(self, summary: Summary, reader_left: bool) -> None:
        if not (self.labels_printed and reader_left):
            summary.show(self.json, stderr=self.labels_printed)
