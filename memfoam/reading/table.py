"""Find the table among a text's first lines: its delimiter, first row and header."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mode

import numpy as np

from memfoam.reading.cells import (
    COMMENT,
    DATE,
    EMPTY,
    JUNK,
    NUMBER,
    UNSPLIT,
    WHITESPACE,
    WORDS,
    kind,
    number,
    split,
)
from memfoam.reading.columns import TIME_NAME, rises_evenly
from memfoam.sw_model.errors import MemfoamError

_DELIMITERS = ("\t", ";", "|", ",", UNSPLIT, WHITESPACE)  # a tie goes to the earlier
# Settings lead with a label, and a wrong delimiter leaves junk, so such rows say little about the table.
_WEAK_VOTE = 0.05


@dataclass(frozen=True)
class Row:
    line: int  # from 1
    text: str
    cells: list[str]
    shape: str

    def cell(self, index: int) -> str:
        return self.cells[index] if index < len(self.cells) else ""

    def kind(self, index: int) -> str:
        return self.shape[index : index + 1] or EMPTY


@dataclass(frozen=True)
class Table:
    delimiter: str
    shape: str  # of a typical row
    body: list[Row]
    header: list[Row]  # the rows that adjoin the body, the one with the best names first
    settings: list[Row]  # the rows above those

    @property
    def width(self) -> int:
        return mode(len(row.cells) for row in self.body if row.shape == self.shape)


def find_table(lines: Sequence[str], decimal: str | None, *, ends_in_body: bool = False) -> Table:
    rows = {
        delimiter: _rows(lines, delimiter)
        for delimiter in _DELIMITERS
        if delimiter == UNSPLIT or any(delimiter in line for line in lines)
    }
    votes = {key: _vote(rows[key][-1:] if ends_in_body else rows[key], key) for key in rows}
    most = max(weight for weight, _ in votes.values())
    if not most:
        example = next((f" (line {row.line} is {row.text[:60]!r})" for row in rows[UNSPLIT][-1:]), "")
        raise MemfoamError(f"it holds no rows of numbers{example}; export the samples as plain numbers")

    def table(delimiter: str) -> Table:
        return _table(lines, rows[delimiter], delimiter, votes[delimiter][1])

    found = table(next(key for key, (weight, _) in votes.items() if weight > most / 2))
    if found.delimiter == "," and votes[UNSPLIT][0] >= 0.9 * most:
        lone = table(UNSPLIT)
        if _commas_are_within_numbers(found, lone, decimal):
            return lone
    return found


def _rows(lines: Sequence[str], delimiter: str) -> list[Row]:
    split_lines = ((n, text, split(text, delimiter)) for n, text in enumerate(lines, 1))
    return [
        Row(n, text, cells, "".join(map(kind, cells)).rstrip(EMPTY))
        for n, text, cells in split_lines
        if (any(cells) or text == '""') and not re.match(COMMENT, text)
    ]


def _vote(rows: Sequence[Row], delimiter: str) -> tuple[float, str]:
    """How well the delimiter finds numbers, and the commonest shape of the rows that hold them."""
    shapes: dict[str, float] = defaultdict(float)
    for row in rows:
        if NUMBER in row.shape and (len(row.cells) > 1 or delimiter == UNSPLIT):
            shapes[row.shape] += _WEAK_VOTE if row.shape[0] == WORDS or JUNK in row.shape else 1
    return sum(shapes.values()), max(shapes, key=shapes.__getitem__, default="")


def _commas_are_within_numbers(pairs: Table, lone: Table, decimal: str | None) -> bool:
    """Whether rows such as 1,5 are one number each."""
    if pairs.header and len(pairs.header[0].shape) > 1:
        return False
    if decimal == ",":
        return True
    if rises_evenly(np.array([number(row.cell(0), ".") for row in pairs.body], float)):
        return False
    unlike_two_integers = re.compile(r"[-+]?\d+$|-0,|.*,0\d|.*,\d+[eE]")
    return bool(lone.header) or any(unlike_two_integers.match(row.text.strip()) for row in lone.body)


def _table(lines: Sequence[str], rows: list[Row], delimiter: str, shape: str) -> Table:
    start = _first_data_row(rows, shape)
    above = rows[:start]
    line_above = rows[start].line - 1
    if line_above and re.match(COMMENT, lines[line_above - 1]) and "`" not in lines[line_above - 1]:
        commented = _rows([""] * (line_above - 1) + [lines[line_above - 1].lstrip("#%/ ")], delimiter)
        if not (above and _could_be_header(above[-1], shape)):
            above += [row for row in commented if len(row.shape) > 1]  # as numpy.savetxt writes it
    if delimiter == WHITESPACE:
        above = [_regrouped(row, len(shape)) for row in above]

    header: list[Row] = []
    while above and _could_be_header(above[-1], shape):
        if header and above[-1].line < header[0].line - 1:
            break
        header.insert(0, above.pop())
    if not header and above and delimiter == ",":
        _refuse_split_numbers(above[-1], rows[start:])
    header = [row for row in header if any(map(str.isalnum, row.text))]
    # Names tell more columns apart than units or group titles do.
    header.sort(key=lambda row: -len(set(row.cells[: len(shape)]) - {""}))
    return Table(delimiter, shape, rows[start:], header, above)


def _first_data_row(rows: list[Row], shape: str) -> int:
    typical = [index for index, row in enumerate(rows) if row.shape == shape]
    start = typical[0]
    # Settings can have the shape of data. Then a new header follows them.
    headers = [index for index, row in enumerate(rows) if len(shape) > 1 and row.shape == WORDS * len(shape)]
    for index in headers:
        before = bisect(typical, index)
        is_first = index == headers[0]
        is_new = is_first or (rows[index].text != rows[headers[0]].text and before <= len(typical) / 2)
        is_set_apart = is_first or rows[index - 1].line < rows[index].line - 1
        if before < len(typical) and is_new and (is_set_apart if shape[0] == WORDS else before == 1):
            start = typical[before]
    while start and _could_be_data(rows[start - 1], shape):
        start -= 1
    return start


def _could_be_data(row: Row, shape: str) -> bool:
    """Whether an untypical row just above the typical ones is data with a gap."""
    if row.cells == ["", *map(str, range(len(shape) - 1))] and len(shape) > 1:
        return False  # the header that pandas gives to unnamed columns
    if len(row.cells) < len(shape.rstrip(WORDS)) or set("".join(row.cells)) == {"-"}:
        return False  # Dashes are a rule under the header, or stand for no unit.
    values = [(row.kind(index), usual) for index, usual in enumerate(shape) if usual in (NUMBER, DATE)]
    kinds = {found for found, _ in values}
    if values[0][0] == values[0][1] or (DATE, DATE) in values:
        return shape[0] != WORDS or WORDS not in kinds
    return WORDS not in kinds and DATE not in kinds and (kinds != {EMPTY} or row.text == '""')


def _could_be_header(row: Row, shape: str) -> bool:
    if len(row.cells) <= shape.rindex(NUMBER) or DATE in row.shape or re.search(r"[:=]( |$)", row.cells[0]):
        return False
    # A label and numbers are a setting, unless they number the channels.
    rest = row.cells[1 : len(shape)]
    if not rest or not all(re.fullmatch(r"[-+.,]*\d[-+.,\deE]*", cell) for cell in rest):
        return True
    counts_up = len(rest) > 1 and rest == [str(channel + 1) for channel in range(len(rest))]
    return counts_up or not row.cells[0] or bool(TIME_NAME.fullmatch(row.cells[0]))


def _regrouped(row: Row, width: int) -> Row:
    """Names in a space-separated header may hold spaces. Names that do not line up are dropped."""
    text = row.text.strip()
    options = (row.cells, re.split(r"\s+(?![\s(\[])", text), re.split(r"\s{2,}", text))
    cells = next((cells for cells in options if len(cells) == width), [""])
    return Row(row.line, row.text, cells, "".join(map(kind, cells)))


def _refuse_split_numbers(names: Row, body: list[Row]) -> None:
    if len(names.cells) > 1 and set(names.shape) == {WORDS} and names.line == body[0].line - 1:
        for row in body:
            if any(map(str.isdigit, row.cells[len(names.cells) :])):
                raise MemfoamError(
                    f"line {row.line}: {row.text[:60]!r} has more cells than the header; "
                    "if the numbers hold commas, save the file with semicolons or tabs between cells"
                )
