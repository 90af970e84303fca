"""CSV, TSV and space-separated text."""

import io
import os
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from memfoam.reading import bulk
from memfoam.reading.cells import DATE, NUMBER, WHITESPACE, WORDS, decimal_mark, kind, number, split
from memfoam.reading.layout import file_layout, pipe_layout
from memfoam.reading.lines import count_lines, line_blocks, line_ends, normalised
from memfoam.reading.recording import Recording
from memfoam.reading.source import Source

_BLOCKS_AHEAD = min(4, os.cpu_count() or 1)


class TextRecording(Recording):
    """Clean blocks are parsed in bulk. In other blocks, only the odd lines are read one by one."""

    def __init__(self, source: Source, wanted: Sequence[str], decimal: str | None) -> None:
        self._unread = line_blocks(source.blocks())
        self._sampled: list[bytes] = []
        find_layout = file_layout if source.rereadable else pipe_layout
        self._first_layout = self._layout = find_layout(self._sample(), wanted, decimal)
        if source.rereadable:
            self._unread, self._sampled = iter(()), []
        super().__init__(source, [column.name for column in self._layout.columns], None)

    def _sample(self) -> Iterator[str]:
        for block in self._unread:
            self._sampled.append(block)
            yield from (line[:-1].decode() for line in io.BytesIO(normalised(block)))

    def _read(self) -> Iterator[NDArray[np.float64]]:
        self._layout = self._first_layout
        # Parsing ahead keeps the cores busy, but on a pipe it would hold rows back.
        ahead = _BLOCKS_AHEAD if self.rereadable else 0
        pending: deque[tuple[Future[list[bulk.Parsed]], int]] = deque()
        with ThreadPoolExecutor(_BLOCKS_AHEAD) as pool:
            for block, line in self._body():
                pending.append((pool.submit(bulk.parse, block, self._layout), line))
                while len(pending) > ahead:
                    yield from self._finish(pending[0][0].result(), pending.popleft()[1])
            for future, line in pending:
                yield from self._finish(future.result(), line)

    def _body(self) -> Iterator[tuple[bytes, int]]:
        """The blocks below the header, each with the number of its first line."""
        line = 1
        for block in (
            line_blocks(self.source.blocks()) if self.rereadable else chain(self._sampled, self._unread)
        ):
            if line < self._layout.first_line:
                *above, block = normalised(block).split(b"\n", self._layout.first_line - line)
                line += len(above)
            if block:
                yield block, line
                line += count_lines(block)

    def _finish(self, pieces: list[bulk.Parsed], line: int) -> Iterator[NDArray[np.float64]]:
        for piece in pieces:
            if piece.layout is not self._layout:
                yield from self._finish(bulk.parse(piece.text, self._layout), line)
            elif piece.complete:
                yield piece.values
            else:
                yield from self._read_odd_lines(piece.text, piece.values, line)
            line += count_lines(piece.text) if piece is not pieces[-1] else 0

    def _read_odd_lines(
        self, block: bytes, values: NDArray[np.float64], first_line: int
    ) -> Iterator[NDArray[np.float64]]:
        starts = np.concatenate([[0], line_ends(block) + 1])
        is_row = np.diff(starts) > 1
        for index in map(int, np.flatnonzero(is_row & np.isnan(values).any(axis=1))):
            text, line = block[starts[index] : starts[index + 1] - 1].decode(), first_line + index
            cells = split(text, self._layout.delimiter)
            if self._layout.decimal is None and self._learn_decimal_mark(cells, line):
                yield values[:index][is_row[:index]]
                yield from self._finish(bulk.parse(block[starts[index] :], self._layout), line)
                return
            if self._is_data(text, cells):
                values[index] = self._values(text, cells, line)
            else:
                is_row[index] = False
        yield values[is_row]

    def _chosen(self, cells: list[str]) -> list[str]:
        return [cells[column.index] if column.index < len(cells) else "" for column in self._layout.columns]

    def _learn_decimal_mark(self, cells: list[str], line: int) -> bool:
        """After a start of whole numbers, points are assumed until a number with a comma comes."""
        with_commas = [(line, cell) for cell in self._chosen(cells) if "," in cell]
        if mark := decimal_mark(with_commas, self._layout.delimiter):
            self._layout = replace(self._layout, decimal=mark)
        return mark is not None

    def _is_data(self, text: str, cells: list[str]) -> bool:
        if not any(cells):
            return text == '""'  # how a lone column's empty cell is written
        shape = self._layout.shape
        if len(shape) == 1 or any(kind(cell) == NUMBER for cell in self._chosen(cells)):
            return True
        # A footer has words where the table has a number or date, and none of the table's values.
        found = [kind(cell) for cell, usual in zip(cells, shape, strict=False) if usual in (NUMBER, DATE)]
        if NUMBER in found or DATE in found:
            return kind(cells[0]) != WORDS or shape[0] == WORDS or len(cells) == self._layout.width
        fills_the_row = len(cells) == self._layout.width and all(self._chosen(cells))
        return fills_the_row or (bool(found) and WORDS not in found)

    def _values(self, text: str, cells: list[str], line: int) -> list[float]:
        layout = self._layout
        # With a number too many, or too few between spaces, any cell may be in the wrong column.
        overflows = len(cells) > layout.named_width and cells[layout.named_width][:1].isdigit()
        if overflows or (layout.delimiter == WHITESPACE and len(cells) <= layout.shape.rindex(NUMBER)):
            self._count_unreadable(
                f"line {line}: {text[:60]!r} does not have {layout.width} cells", self.dims
            )
            return [np.nan] * self.dims
        values = []
        for cell, unit in zip(self._chosen(cells), layout.units, strict=True):
            value = number(cell, layout.decimal or ".", unit)
            if value is None:
                self._count_unreadable(
                    f"line {line}: {cell[:60]!r}" if cell else f"line {line}: an empty cell"
                )
            values.append(np.nan if value is None else value)
        return values
