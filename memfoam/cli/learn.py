"""`memfoam learn`."""

import argparse
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path

from memfoam import Learner
from memfoam.cli.inputs import open_input, places_of
from memfoam.cli.landscape_file import write_landscape
from memfoam.cli.live_view import LiveView
from memfoam.cli.paths import check_outputs
from memfoam.cli.printing import Printing
from memfoam.cli.progress import ProgressBar
from memfoam.cli.resuming import check_dims, check_options
from memfoam.cli.saving import Saver
from memfoam.cli.streaming import Streaming
from memfoam.learner import OPTIONS
from memfoam.plots.story import Recorder
from memfoam.reading import Recording
from memfoam.samples import Samples


def run(args: argparse.Namespace) -> int:
    printing = Printing(args)
    given = {name: getattr(args, name) for name in OPTIONS if getattr(args, name) is not None}
    learner = Learner(device=args.device, **given)
    if args.resume:
        check_options(args.resume, given)
    recording = open_input(args)
    others = {**printing.outputs, "--landscape": args.landscape, "--plot": args.plot}
    check_outputs({**others, "--save": args.save}, places_of(recording))
    if args.resume:
        check_outputs(others, [args.resume])

    with ExitStack() as cleanup:
        bar = cleanup.enter_context(ProgressBar(hidden=printing.labels_on_screen))
        rows = recording.rows
        if args.resume:
            learner = Learner.load(args.resume, args.device)
        cleanup.enter_context(learner)
        if args.resume:
            check_dims(args.resume, learner, recording)
        elif recording.rereadable:
            rows = _calibrate(learner, recording, bar)

        streaming = Streaming(learner, recording)
        cleanup.enter_context(streaming.interrupts.deferred())
        saver = Saver(args.save, learner) if args.save else None
        recorder = Recorder(learner, recording.dims, rows) if args.plot else None
        labels = printing.labels_writer(cleanup, learner, recording)
        view = None
        if bar.shown and not recording.rereadable:
            bar.stop()
            view = cleanup.enter_context(closing(LiveView(learner, streaming.summary)))
        if saver:
            cleanup.enter_context(saver.on_failure())

        bar.begin("Learning", rows)
        streaming.run([saver, recorder, bar, view, labels], recorder.next_frame if recorder else None)
        summary = streaming.summary()
        summary.statistics = _statistics(learner)
        if saver:
            saver.finish()
        if args.landscape:
            write_landscape(args.landscape, learner.landscape())
        if recorder:
            from memfoam.plots.picture import save_picture  # Matplotlib takes half a second to import

            bar.begin("Drawing")
            save_picture(args.plot, recorder.story(Path(recording.source.name).name, recording.names))
        if labels:
            labels.finish(bar)
    printing.show(summary, streaming.reader_left)
    return streaming.status


def _calibrate(learner: Learner, recording: Recording, bar: ProgressBar) -> int:
    """Returns the number of rows, which a text file does not state."""
    rows = 0

    def chunks() -> Iterator[Samples]:
        nonlocal rows
        rows = 0
        for chunk in bar.track("Calibrating", recording.chunks(), recording.rows):
            rows += len(chunk)
            yield chunk

    learner.calibrate(chunks)
    return rows


def _statistics(learner: Learner) -> dict[str, float]:
    if learner.series == "mehler" or learner.scale != "linear":
        return {}
    return {name: float(value) for name, value in learner.shape()._asdict().items()}
