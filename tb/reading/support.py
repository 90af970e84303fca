"""Ways to read a recording to its end."""

import os
import threading
from contextlib import contextmanager, suppress

import numpy as np

from memfoam.reading import open_recording


def samples(recording):
    return np.concatenate(list(recording.chunks()))


def read(source, **options):
    return samples(open_recording(source, **options))


@contextmanager
def pipe(produce):
    """The path of a pipe, to which `produce(write)` writes in the background."""
    outlet, inlet = os.pipe()

    def run():
        with suppress(BrokenPipeError), os.fdopen(inlet, "wb", buffering=0) as file:
            produce(file.write)

    threading.Thread(target=run, daemon=True).start()
    try:
        yield f"/dev/fd/{outlet}"
    finally:
        os.close(outlet)


def piped(data):
    return pipe(lambda write: write(data))
