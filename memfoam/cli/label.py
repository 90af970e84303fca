"""`memfoam label`."""

import argparse
from contextlib import ExitStack
from dataclasses import replace

from memfoam import Learner
from memfoam.cli.inputs import open_input, places_of
from memfoam.cli.paths import check_outputs
from memfoam.cli.printing import Printing
from memfoam.cli.progress import ProgressBar
from memfoam.cli.resuming import check_dims
from memfoam.cli.streaming import Streaming


def run(args: argparse.Namespace) -> int:
    printing = Printing(args)
    recording = open_input(args)
    check_outputs(printing.outputs, [args.state, *places_of(recording)])
    with ExitStack() as cleanup:
        bar = cleanup.enter_context(ProgressBar(hidden=printing.labels_on_screen))
        learner = cleanup.enter_context(Learner.load(args.state, args.device, freeze=True))
        check_dims(args.state, learner, recording)
        before = learner.report()
        streaming = Streaming(learner, recording)
        cleanup.enter_context(streaming.interrupts.deferred())
        labels = printing.labels_writer(cleanup, learner, recording)
        bar.begin("Labelling", recording.rows)
        streaming.run([bar, labels])
        summary = streaming.summary()
        if labels:
            labels.finish(bar)

    after = summary.report
    summary.report = replace(
        after,
        samples=after.samples - before.samples,
        outside=after.outside - before.outside,
        skipped=after.skipped - before.skipped,
    )
    printing.show(summary, streaming.reader_left)
    return streaming.status
