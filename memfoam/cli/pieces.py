"""Cut a stream into calls short enough for progress to move and for Ctrl-C to be answered."""

import time
from collections.abc import Callable, Iterable, Iterator

from memfoam.samples import Samples

SHORTEST, LONGEST = 1 << 11, 1 << 17
SECONDS = 0.25


def pieces(chunks: Iterable[Samples], next_cut: Callable[[int], int] | None = None) -> Iterator[Samples]:
    """Each piece takes about `SECONDS` on any device. None crosses the `next_cut` after its start."""
    size, done = SHORTEST, 0
    for chunk in chunks:
        while len(chunk):
            length = min(size, next_cut(done) - done) if next_cut else size
            piece, chunk = chunk[:length], chunk[length:]
            done += len(piece)
            start = time.monotonic()
            yield piece
            pace = len(piece) / max(time.monotonic() - start, 1e-6)
            size = max(SHORTEST, min(int(pace * SECONDS), 2 * size, LONGEST))
