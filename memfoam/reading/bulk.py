"""Parse the regular rows of a block of text at pyarrow's speed."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import csv

from memfoam.reading.cells import WHITESPACE
from memfoam.reading.layout import Layout

# The default pool keeps tens of megabytes a thread.
_POOL = pa.system_memory_pool()


def without_notes(block: bytes, layout: Layout) -> bytes:
    """Blank the lines that are not data, since one such as `Total,12` would parse."""
    has_words = (np.frombuffer(block, np.uint8) | 0x20).max() > ord("e")
    if not has_words and not any(mark in block for mark in b"#%/`"):
        return block
    from pyarrow import compute

    offsets = pa.py_buffer(np.array([0, len(block)], np.int32))
    text = pa.Array.from_buffers(pa.string(), 1, [None, offsets, pa.py_buffer(block)])
    return (
        compute.replace_substring_regex(text, layout.notes, "", memory_pool=_POOL)[0].as_buffer().to_pybytes()
    )


def parse_clean(block: bytes, layout: Layout) -> NDArray[np.float64] | None:
    """The values, if every row is regular and every chosen cell is a plain number."""
    try:
        table = _read(block, layout, pa.float64())
    except pa.ArrowInvalid:
        return None
    values = np.empty((table.num_rows, table.num_columns))
    for axis, column in enumerate(table.columns):
        _copy(column, values[:, axis])
    return values


def parse_plain_lines(block: bytes, layout: Layout, lines: int) -> NDArray[np.float64]:
    """A row for each line, with NaN wherever it takes a closer look."""
    from pyarrow import compute

    values = np.full((lines, len(layout.columns)), np.nan)
    regular = np.ones(lines, bool)

    def skip(row: Any) -> str:
        regular[row.number - 1] = False
        return "skip"

    try:
        table = _read(block, layout, pa.string(), ignore_empty_lines=False, invalid_row_handler=skip)
    except pa.ArrowInvalid:
        return values
    if table.num_rows != regular.sum():  # Stray quotes have joined lines.
        return values
    mark = layout.decimal or "."
    rows = np.flatnonzero(regular)
    for axis, column in enumerate(table.columns):
        cells = compute.ascii_trim_whitespace(column.combine_chunks())
        is_plain = compute.match_substring_regex(cells, rf"^[-+]?\d+([{mark}]\d*)?([eE][-+]?\d+)?$")
        plain = cells.filter(is_plain)
        if mark == ",":
            plain = compute.replace_substring(plain, ",", ".")
        if len(plain):
            values[rows[np.from_dlpack(compute.indices_nonzero(is_plain))], axis] = np.from_dlpack(
                plain.cast(pa.float64())
            )
    return values


def _read(block: bytes, layout: Layout, cell_type: Any, **parse_options: Any) -> Any:
    chosen = [str(column.index) for column in layout.columns]
    return csv.read_csv(
        pa.BufferReader(_single_spaced(block) if layout.delimiter == WHITESPACE else block),
        csv.ReadOptions(
            column_names=[str(index) for index in range(layout.width)],
            block_size=1 << 18,
            use_threads=not parse_options,  # Threads lose the numbers of irregular rows.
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


def _copy(column: Any, out: NDArray[np.float64]) -> None:
    # Through DLPack, because to_numpy imports pandas.
    np.concatenate([out[:0], *(np.from_dlpack(chunk) for chunk in column.chunks if len(chunk))], out=out)


def _single_spaced(block: bytes) -> bytes:
    text = np.frombuffer(block.replace(b"\t", b" "), np.uint8)
    keep = text != ord(" ")
    keep[1:] |= keep[:-1] & (text[:-1] != ord("\n"))
    return text[keep].tobytes().replace(b" \n", b"\n")
