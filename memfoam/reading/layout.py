"""Decide from a text's first lines how to read all of it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from statistics import mode

import numpy as np

from memfoam.reading.cells import (
    COMMENT,
    DATE,
    EMPTY,
    MISSING,
    NUMBER,
    UNSPLIT,
    WORDS,
    decimal_mark,
    kind,
    number,
    quantity,
)
from memfoam.reading.columns import TREND_ROWS, Column, choose
from memfoam.reading.table import Table, find_table
from memfoam.sw_model.errors import MemfoamError

_SAMPLE_LINES, _SAMPLE_CHARACTERS = 1000, 1 << 16
_LABELLED_ROWS, _PATIENT_ROWS = 8, 32
# The start of any word but NA, NaN, NaT and inf. RE2 has no look-ahead.
_WORD_BUT_NO_GAP = "[a-hj-mo-z][a-z]|n[b-z]|na[a-mo-su-z]|i[a-mo-z]|in[a-eg-z]"
_TOTALS = "total|totals|sum|summe|grand total"
_STATISTICS = r"mean|average|avg|median|min|minimum|max|maximum|count|std|stdev|std\.? dev"


@dataclass(frozen=True)
class Layout:
    delimiter: str
    decimal: str | None  # None until a number shows it
    first_line: int
    width: int  # cells in a typical row
    named_width: int
    shape: str
    columns: list[Column]
    units: list[str]
    notes: str  # a regular expression for the lines among or below the data that are not data


def file_layout(lines: Iterable[str], wanted: Sequence[str], decimal: str | None) -> Layout:
    return _layout(find_table(list(_sample(lines)), decimal), wanted, decimal)


def pipe_layout(lines: Iterable[str], wanted: Sequence[str], decimal: str | None) -> Layout:
    """Decide at the first line that settles it. Only the text counts, never the timing of its arrival."""
    seen: list[str] = []
    previous, alike, with_digits = "", 0, 0
    for line in _sample(lines):
        seen.append(line)
        form = re.sub(
            r"(?i)(?<![\w.])[-+]?(?:\.?\d[\d.]*(?:e[-+]?\d+)?|nan|inf)(?:t\d+|z)?", "0", line.strip(" ")
        )
        if "0" not in form or re.match(COMMENT, line):
            continue
        form = re.sub(" +", " ", form)
        previous, alike = form, alike + 1 if form == previous else 1
        with_digits += 1
        if alike >= _PATIENT_ROWS or with_digits >= 8 * _PATIENT_ROWS:
            break
        if alike >= _rows_needed(line, form):
            with suppress(MemfoamError):  # More rows may clear it up.
                return _layout(find_table(seen, decimal, ends_in_body=True), wanted, decimal)
    return file_layout(seen, wanted, decimal)


def _rows_needed(line: str, form: str) -> int:
    if any(map(str.isalpha, form)):
        return _LABELLED_ROWS  # It may be a setting.
    # With a gap in the row, an index could pass for the signal. And 1,5 may be one number or two.
    has_gap = not all(re.fullmatch(r'"?0[-0:/. ]*"?', cell.strip()) for cell in re.split(r"[,;|\t]", form))
    return TREND_ROWS if has_gap or ("," in line and kind(line.strip()) == NUMBER) else 1


def _sample(lines: Iterable[str]) -> Iterator[str]:
    characters = controls = 0
    for count, line in enumerate(lines):
        characters += len(line) + 1
        controls += len(re.findall(r"[\0-\x08\x0e-\x19]", line))
        if controls > 4 + characters / 50:
            raise MemfoamError("it is not UTF-8 text; save it as that, or give --dtype for raw binary")
        yield line
        if count >= _SAMPLE_LINES or (characters > _SAMPLE_CHARACTERS and count >= _PATIENT_ROWS):
            return


def _layout(table: Table, wanted: Sequence[str], decimal: str | None) -> Layout:
    width = table.width
    named_width = max([width, *(len(row.shape) for row in table.header)])
    columns = [column for index in range(named_width) if (column := _column(table, index, bool(wanted)))]
    could_be_decimals = table.delimiter == "," and all(kind(row.text) == NUMBER for row in table.body)
    hint = "; if the commas are decimal marks, give --decimal ," if could_be_decimals else ""
    chosen = choose(columns, wanted, pair=False, hint=hint)
    leads_with_time = (
        len(columns) > 1 and columns[0].index == 0 and (table.shape[0] == DATE or columns[0].is_time())
    )
    cells = [(row.line, row.cell(column.index)) for row in table.body for column in chosen]
    return Layout(
        table.delimiter,
        decimal or decimal_mark(cells, table.delimiter),
        table.body[0].line,
        max(width, *(column.index + 1 for column in chosen)),
        named_width,
        table.shape,
        chosen,
        [_unit(table, column.index) for column in chosen],
        _notes(table, leads_with_time),
    )


def _column(table: Table, index: int, asked_for: bool) -> Column | None:
    names = [row.cell(index) for row in table.header if row.cell(index)]
    cells = [row.cell(index) for row in table.body]
    kinds = [kind(cell) for cell in cells if cell]
    if not names and not kinds:
        return None
    # A few numbers with no name are settings beside the data.
    numbers, gaps = kinds.count(NUMBER), kinds.count(MISSING)
    others = len(kinds) - numbers - gaps + (0 if names else len(cells) - len(kinds))
    numeric = numbers > others or table.shape[index : index + 1] == NUMBER
    if asked_for:
        numeric |= numbers > 0 or len(kinds) == gaps
        if index:  # Scopes name their channels among the settings.
            names += [row.cell(index) for row in table.settings if names and row.kind(index) == WORDS]
    mark = "," if any("," in cell and number(cell, ".") is None for cell in cells) else "."
    return Column(index, tuple(names), np.array([number(cell, mark) for cell in cells], float), numeric)


def _unit(table: Table, index: int) -> str:
    return mode(
        [quantity(row.cell(index))[1] for row in table.body[::-1] if row.kind(index) == NUMBER] or [""]
    )


def _notes(table: Table, leads_with_time: bool) -> str:
    """Comments, summary rows, and the header again. The syntax suits both Python and RE2."""
    first = next(row for row in table.body if row.shape == table.shape)
    leads_with_value = table.shape.lstrip(EMPTY)[0] in (NUMBER, DATE)
    labels = f"{_TOTALS}|{_STATISTICS}" if leads_with_value else _TOTALS
    patterns = [rf"{COMMENT}.*", rf'[ \t",;|]*(?i:{labels})\b.*\d.*']
    patterns += [
        re.sub(r"([^\w\s\x80-\U0010ffff])", r"\\\1", row.text) for row in table.header + table.settings
    ]
    if leads_with_time:
        # A word where the time should be, but not a remark on one, as in "about 5".
        label = rf"(?:{_WORD_BUT_NO_GAP})\d*(?:[^\d\n]|[a-z]\d+)*"
        patterns.append(rf'[ "]*(?i:{label})(?:[\t{table.delimiter}].*)?')
    if table.delimiter == UNSPLIT:
        patterns.append(r'"?(?:[-=*\[< ]*(?i:end|eof)\b|[A-Za-z][A-Za-z ]*[:=]).*')
    return "(?m)^(?:{})$".format("|".join(each for each in patterns if not re.fullmatch(each, first.text)))
