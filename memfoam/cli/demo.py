"""`memfoam demo`."""

import argparse
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memfoam import Learner, MemfoamError
from memfoam.cli.events import EventLog
from memfoam.cli.paths import STANDARD_OUTPUT, check_outputs
from memfoam.cli.pieces import pieces
from memfoam.cli.progress import ProgressBar
from memfoam.cli.streaming import Watcher
from memfoam.cli.summary import Summary
from memfoam.plots.notation import printable
from memfoam.plots.picture import save_picture
from memfoam.plots.story import Recorder
from memfoam.samples import Samples
from memfoam.state import State
from memfoam.sw_model.formats import TALLIES

SAMPLES, MEMORY, REFRESH = 20_000, 1_500, 128
NAMES = ["level"]
Bits = dict[str, NDArray[Any]]


def stimulus() -> Samples:
    """A signal that hops between noisy levels. Three drift, and a fourth appears half-way."""
    random, time = np.random.default_rng(0), np.linspace(0, 1, SAMPLES)
    sway = np.sin(2 * np.pi * time)
    levels = np.array(
        [-2.4 - 0.25 * sway, -0.3 - 0.6 * time + 0.2 * sway, 1.3 - 0.7 * time, 2.4 + 0.1 * sway]
    )
    chosen = random.choice(4, SAMPLES, p=[0.25, 0.4, 0.23, 0.12])
    chosen[(chosen == 3) & (time < 0.45)] = 2
    return (levels[chosen, np.arange(SAMPLES)] + random.normal(0, 0.2, SAMPLES))[:, None]


def run(args: argparse.Namespace) -> None:
    check_outputs({"standard output": STANDARD_OUTPUT, "--plot": args.plot}, [])
    samples, events = stimulus(), EventLog()
    name = {"sim": "the simulated board", "model": "the model"}.get(args.device, printable(args.device))
    print(
        f"Streaming {SAMPLES:,} samples through {name}, and checking each answer against the model.\n",
        flush=True,
    )
    with (
        ProgressBar() as bar,
        _calibrated(args.device, samples) as learner,
        _calibrated("model", samples) as model,
    ):
        bar.begin("Learning", SAMPLES)
        answered = _stream(learner, pieces([samples]), [bar, events])
        report = learner.report()
        # The model draws the same picture, and can afford many more maps for it.
        recorder = Recorder(model, 1, SAMPLES)
        check_equal(name, answered, _stream(model, pieces([samples], recorder.next_frame), [recorder]))
        bar.begin("Drawing")
        save_picture(args.plot, recorder.story("A drifting signal", NAMES))
    Summary(report, NAMES, events).show()
    print(
        f"\nEvery bit equals the model's: {SAMPLES:,} labels, {SAMPLES:,} densities and "
        f"{len(answered['moment'])} moments.\nThe picture is in {printable(str(args.plot))}."
    )


def check_equal(name: str, answered: Bits, predicted: Bits) -> None:
    for kind, values in answered.items():
        if len(wrong := np.argwhere(values != predicted[kind])):
            raise MemfoamError(
                f"{name} differs from the model, first at {kind} {wrong[0, 0]:,}; "
                "rebuild its gateware from this version of memfoam, and run `memfoam selftest`"
            )


def _calibrated(device: str, samples: Samples) -> Learner:
    return Learner(device=device, memory=MEMORY, refresh=REFRESH).calibrate(lambda: [samples])


def _stream(learner: Learner, chunks: Iterable[Samples], watchers: list[Watcher]) -> Bits:
    results = []
    for samples, result in learner.follow(chunks):
        results.append(result)
        for watcher in watchers:
            watcher.add(samples, result)
    with tempfile.TemporaryDirectory() as folder:
        learner.save(path := Path(folder, "state"))
        moments = State.load(path).snapshot.moments
    return {
        "label": np.concatenate([result.label for result in results]),
        "density": np.concatenate([result.density for result in results]),
        "moment": moments[TALLIES:],
        "tally": moments[:TALLIES],
    }
