import json
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

CENTRES = np.array([[-3.0, 0.0], [0.0, 3.0], [4.0, -1.0]])


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert (self.status, self.err) == (0, "")
        return json.loads(self.out, parse_constant=_not_strict)

    @property
    def error(self):
        assert self.status != 0
        assert self.out == ""
        assert self.err.startswith("memfoam: ")
        assert self.err.count("\n") == 1
        return self.err


def _not_strict(constant):
    raise AssertionError(f"{constant} is not JSON")


def clusters(count=3000, dims=1, seed=0):
    random = np.random.default_rng(seed)
    return CENTRES[random.integers(3, size=count), :dims] + random.normal(0, 0.3, (count, dims))


def recorded(name="x.npy", **options):
    np.save(name, samples := clusters(**options))
    return samples


def as_text(samples):
    return "".join(",".join(map(repr, row)) + "\n" for row in samples.tolist())


def table(path):
    return np.genfromtxt(path, delimiter=",", names=True)


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


@contextmanager
def process(line, **streams):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE) | streams
    with subprocess.Popen([sys.executable, "-m", "memfoam", *line.split()], **pipes) as child:
        try:
            yield child
        finally:
            child.kill()
