"""Parse the regular rows of a block of text at pyarrow's speed."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import csv

from memfoam.reading.cells import WHITESPACE
from memfoam.reading.layout import Layout
from memfoam.reading.lines import count_lines, line_ends, normalised

# The default pool keeps tens of megabytes a thread.
_POOL = pa.system_memory_pool()
_PIECE_LINES = 1 << 16


@dataclass(frozen=True)
class Parsed:
    layout: Layout
    text: bytes
    values: NDArray[np.float64]
    complete: bool  # Otherwise there is a row for each line of `text`, with NaN where it takes a closer look.


def parse(block: bytes, layout: Layout) -> list[Parsed]:
    has_words = _has_words(block)
    if not has_words and (values := _parse_clean(block, layout)) is not None:
        return [Parsed(layout, block, values, complete=True)]
    text = _without_notes(normalised(block), layout)
    if has_words and (values := _parse_clean(text, layout)) is not None:
        return [Parsed(layout, text, values, complete=True)]
    # Cells as strings take much more memory than as numbers, so go in pieces.
    cuts = [0, *(line_ends(text)[_PIECE_LINES:-1:_PIECE_LINES] + 1), len(text)]
    pieces = (text[start:end] for start, end in pairwise(cuts))
    return [Parsed(layout, piece, _parse_plain_lines(piece, layout), complete=False) for piece in pieces]


def _has_words(block: bytes) -> bool:
    """Whether there is more than numbers and ISO dates. A note such as `Total,12` would parse as data."""
    lower = np.frombuffer(block, np.uint8) | 0x20
    if lower.max() > ord("e") and ((lower > ord("e")) & (lower != ord("t")) & (lower != ord("z"))).any():
        return True
    return any(mark in block for mark in b"#%/`")


def _without_notes(block: bytes, layout: Layout) -> bytes:
    from pyarrow import compute

    offsets = pa.py_buffer(np.array([0, len(block)], np.int32))
    text = pa.Array.from_buffers(pa.string(), 1, [None, offsets, pa.py_buffer(block)])
    return (
        compute.replace_substring_regex(text, layout.notes, "", memory_pool=_POOL)[0].as_buffer().to_pybytes()
    )


def _parse_clean(block: bytes, layout: Layout) -> NDArray[np.float64] | None:
    """The values, if every row is regular and every chosen cell is a plain number."""
    table = _read(block, layout, pa.float64())
    if table is None or not table.num_rows:
        return None
    return np.stack([_to_numpy(column) for column in table.columns], axis=1)


def _parse_plain_lines(block: bytes, layout: Layout) -> NDArray[np.float64]:
    from pyarrow import compute

    values = np.full((count_lines(block), len(layout.columns)), np.nan)
    regular = np.ones(len(values), bool)

    def skip(row: Any) -> str:
        regular[row.number - 1] = False
        return "skip"

    table = _read(block, layout, pa.string(), ignore_empty_lines=False, invalid_row_handler=skip)
    if table is None or table.num_rows != regular.sum():  # Stray quotes can join lines.
        return values
    mark = layout.decimal or "."
    for axis, column in enumerate(table.columns):
        cells = compute.ascii_trim_whitespace(column, memory_pool=_POOL)
        is_plain = compute.match_substring_regex(cells, rf"^[-+]?\d+([{mark}]\d*)?([eE][-+]?\d+)?$")
        plain = compute.filter(cells, is_plain, memory_pool=_POOL)
        if mark == ",":
            plain = compute.replace_substring(plain, ",", ".", memory_pool=_POOL)
        if len(plain):
            rows = np.flatnonzero(regular)[_to_numpy(is_plain.cast(pa.uint8())).view(bool)]
            values[rows, axis] = _to_numpy(compute.cast(plain, pa.float64(), memory_pool=_POOL))
    return values


def _read(block: bytes, layout: Layout, cell_type: Any, **parse_options: Any) -> Any:
    """A table of the chosen columns, or None if pyarrow objects."""
    chosen = [str(column.index) for column in layout.columns]
    try:
        return csv.read_csv(
            pa.BufferReader(_single_spaced(block) if layout.delimiter == WHITESPACE else block),
            # A thread for each block is faster than pyarrow's own threads, which also lose row numbers.
            csv.ReadOptions(
                use_threads=False, block_size=len(block) + 1, column_names=list(map(str, range(layout.width)))
            ),
            csv.ParseOptions(delimiter=layout.delimiter, **parse_options),
            csv.ConvertOptions(
                column_types=dict.fromkeys(chosen, cell_type),
                include_columns=chosen,
                null_values=[],
                decimal_point=layout.decimal or ".",
            ),
            memory_pool=_POOL,
        )
    except pa.ArrowInvalid:
        return None


def _to_numpy(column: Any) -> NDArray[Any]:
    # Through DLPack, because pyarrow's own to_numpy imports pandas.
    return np.concatenate([np.from_dlpack(chunk) for chunk in column.chunks if len(chunk)])


def _single_spaced(block: bytes) -> bytes:
    text = np.frombuffer(block.replace(b"\t", b" ").replace(b"\r", b"\n"), np.uint8)
    keep = text != ord(" ")
    keep[1:] |= keep[:-1] & (text[:-1] != ord("\n"))
    return text[keep].tobytes().replace(b" \n", b"\n")
