"""The work that a host can ask of a board, and how it is cut into frames."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..sw_model.formats import ADDRESS_BITS, WORD_BITS
from ..sw_model.frames import MOST_WORDS, WRITE, Kind


class Piece(NamedTuple):
    """One frame of a request, and the words of its reply that hold answers."""

    kind: Kind
    payload: bytes
    answers: slice | list[int]


@dataclass(frozen=True)
class Samples:
    """Codes of shape (n, dims), answered by n results. `per_frame` shortens the frames for a slow core."""

    codes: NDArray[np.int16]
    per_frame: int | None = None

    def pieces(self, dims: int) -> Iterator[Piece]:
        if self.codes.dtype != np.int16 or self.codes.shape[1:] != (dims,):
            raise ValueError(f"codes must be int16 (n, {dims}), not {self.codes.dtype} {self.codes.shape}")
        if self.per_frame is not None and self.per_frame < 1:
            raise ValueError(f"per_frame must be at least 1, not {self.per_frame}")
        length = min(self.per_frame or MOST_WORDS, MOST_WORDS // dims)
        for start in range(0, len(self.codes), length):
            payload = self.codes[start : start + length].astype("<i2").tobytes()
            yield Piece(Kind.SAMPLES, payload, slice(dims - 1, None, dims))


@dataclass(frozen=True)
class Accesses:
    """Pairs of an address and a value to write, or None to read. Answered by the words read."""

    accesses: Sequence[tuple[int, int | None]]

    def pieces(self, dims: int) -> Iterator[Piece]:
        words: list[int] = []
        reads: list[int] = []
        for position, (address, value) in enumerate(self.accesses, start=1):
            if not (0 <= address < 1 << ADDRESS_BITS and 0 <= (value or 0) < 1 << WORD_BITS):
                raise ValueError(f"the access ({address}, {value}) does not fit the bus")
            if value is None:
                reads.append(len(words))
                words.append(address)
            else:
                words += [int(address) | 1 << WRITE, value]
            if len(words) + 2 > MOST_WORDS or position == len(self.accesses):
                yield Piece(Kind.BUS, np.array(words, "<u2").tobytes(), reads)
                words, reads = [], []


Request = Samples | Accesses
