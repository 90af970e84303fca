"""The real driver on a simulated line, for runs that are too long for cocotb."""

from contextlib import contextmanager
from random import Random

from memfoam.hw.driver import Driver
from memfoam.hw.link import Link
from memfoam.hw.simulated_line import SimulatedLine
from memfoam.hw.simulation import instrument
from tb.core.scenarios import Twin


def line_to(build, **options):
    """It shares its compiled simulator with `--device sim`."""
    return SimulatedLine(str(build), lambda: instrument(build), **options)


def driver_on(port):
    return Driver(Link(port, Random(0)))


@contextmanager
def twin_of(build):
    with line_to(build, delay=0) as line:
        yield Twin(driver_on(line))
