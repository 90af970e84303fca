"""The model and the simulated board, through each way in that users call."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from memfoam import Learner
from memfoam.hw.driver import Driver
from memfoam.hw.link import Link
from memfoam.hw.simulated_line import SimulatedLine
from memfoam.hw.simulation import instrument
from memfoam.sw_model.build import Build
from memfoam.sw_model.formats import BAUD

from .workload import best_of, constellation, levels, rate

BITS_PER_SAMPLE = 20  #: Two bytes, each with its start and stop bit.


def _python() -> Iterator[tuple[str, int, float]]:
    for name, samples, refresh in [
        ("1-D", levels(1000)[0], None),
        ("1-D, refresh 1,024", levels(10**7)[0], 1024),
        ("2-D, refresh 16,384", constellation(5 * 10**6), 16384),
    ]:
        seconds, _ = best_of(5, lambda x=samples, refresh=refresh: Learner(refresh=refresh).learn(x))  # type: ignore[misc]
        yield f"`Learner.learn`, {name}", len(samples), seconds


def _command_line(folder: Path) -> Iterator[tuple[str, int, float]]:
    for file, count, options in [
        ("small.csv", 2000, []),
        ("large.csv", 10**7, []),
        ("large.npy", 10**8, []),
        ("large.npy", 10**7, ["--labels", "labels.csv"]),
        ("small.npy", 20_000, ["--device", "sim"]),
    ]:
        samples = levels(count)[0].astype(np.float32)
        if file.endswith(".npy"):
            np.save(folder / file, samples)
        else:
            samples.tofile(folder / file, "\n", "%.5f")
        command = [sys.executable, "-m", "memfoam", "learn", file, *options]
        seconds, _ = best_of(3, partial(subprocess.run, command, cwd=folder, check=True, capture_output=True))
        yield f"`memfoam {' '.join(command[3:])}`", count, seconds


def _line() -> tuple[str, int, float]:
    """In simulated time: 3 Mbaud, with a bridge that holds replies for 16 ms."""
    build, samples = Build(), (levels(200_000)[0][:, None] * 4000).astype(np.int16)
    with SimulatedLine(str(build), partial(instrument, build)) as line:
        driver = Driver(Link(line))
        start = line.now()
        driver.learn(samples)
        seconds = line.now() - start
    filled = len(samples) * BITS_PER_SAMPLE / BAUD / seconds
    return f"UART at 3 Mbaud, simulated: samples fill {filled:.1%} of the line", len(samples), seconds


def table() -> Iterator[list[str]]:
    yield ["Interface", "Samples", "Seconds", "M samples/s"]
    with TemporaryDirectory() as folder:
        for name, count, seconds in [*_python(), *_command_line(Path(folder)), _line()]:
            yield [name, f"{count:,}", f"{seconds:.3g}", rate(count, seconds)]
