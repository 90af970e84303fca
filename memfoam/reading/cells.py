"""Split a line of text into cells, and read each."""

import csv
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from memfoam.sw_model.errors import MemfoamError

WHITESPACE = " "
UNSPLIT = "\x1f"  # the delimiter of a lone column: no text holds it
COMMENT = r"[ \t]*(?:#(?:[^A-Z\n]|[A-Z][a-z]|$)|%|//|```)"  # but not a spreadsheet's #N/A

# The kinds of cell. A row's kinds, joined, are its shape.
NUMBER, DATE, MISSING, EMPTY, WORDS, JUNK = "NDM_WJ"

_QUANTITY = re.compile(
    r"([-+]?(?:(?:\d[\d.,']*?|[.,]\d+)(?:e[-+]?\d+)?|inf(?:inity)?|nan))(?:\(\w*\))??"
    r"(?:(?<=[\d.]) ?((?!e$)(?:[^\W\d]|[%°/]){1,4}))?",
    re.IGNORECASE,
)
_SPELLING = {
    mark: re.compile(
        rf"[-+]?(?:(?:\d*|[1-9]\d{{0,2}}(?:[{group}']\d{{3}})+)(?:[{mark}]\d*)?(?:e[-+]?\d+)?|[a-z]+)",
        re.IGNORECASE,
    )
    for mark, group in (".,", ",.")
}
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DAY = rf"\d+([-/.])\d\d?\1\d+|\d\d?[- ]{_MONTH}[- ]\d+|{_MONTH} \d\d?,? \d+"
_CLOCK = r"\d+:\d\d(?::\d\d)?(?:[.,]\d+)? ?(?:[ap]m|z|utc|[-+]\d\d:?\d\d)?"
_DATE = re.compile(rf"(?:{_DAY})(?:[t _]+{_CLOCK})?|{_CLOCK}", re.IGNORECASE)
_MISSING = re.compile(
    r"n/?a|null|none|missing|err(?:or)?|-?ol|ovld|over(?:load|flow|range)?|under|[-?*]+|(?-i:#[A-Z/0]+[!?]?)"
    r"|(?:ca\.?|approx\.?|about|[~≈<>]) ?[-+]?\d.*",
    re.IGNORECASE,
)


def split(line: str, delimiter: str) -> list[str]:
    if delimiter == WHITESPACE:
        line = line.replace("\t", " ").strip(" ")
    if '"' in line and len(line) < csv.field_size_limit():
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    else:
        cells = [cell for cell in line.split(delimiter) if cell or delimiter != WHITESPACE]
    return [cell.strip() for cell in cells]


def quantity(cell: str) -> tuple[str, str]:
    """The cell's numeral and unit, or two empty strings."""
    if not cell.isascii():
        # Only a typographic space groups digits: a plain one separates columns.
        cell = re.sub(r"(?<=\d)[\xa0\u2009\u202f’](?=\d)", "'", cell)
        cell = unicodedata.normalize("NFKC", cell).replace("−", "-")
    if negative := re.fullmatch(r"\(([\d.,]+)\)|([\d.,]+)-", cell):
        cell = "-" + (negative[1] or negative[2])
    match = _QUANTITY.fullmatch(cell)
    return (match[1], match[2] or "") if match else ("", "")


def number(cell: str, decimal: str, unit: str | None = None) -> float | None:
    """The cell's value. Any unit but `unit` makes it unreadable, lest mV pass for V."""
    numeral, own_unit = quantity(cell)
    if (
        not numeral
        or not _SPELLING[decimal].fullmatch(numeral)
        or (unit is not None and own_unit not in ("", unit))
    ):
        return None
    return float(re.sub(rf"[^-+\w{decimal}]", "", numeral).replace(",", "."))


@lru_cache(maxsize=4096)
def kind(cell: str) -> str:
    if not cell:
        return EMPTY
    if number(cell, ".") is not None or number(cell, ",") is not None:
        return NUMBER
    if _DATE.fullmatch(cell):
        return DATE
    if _MISSING.fullmatch(cell):
        return MISSING
    return WORDS if any(map(str.isalpha, cell)) or not any(map(str.isdigit, cell)) else JUNK


def decimal_mark(cells: Iterable[tuple[int, str]], delimiter: str) -> str | None:
    """The mark that these cells, each with its line number, show; None if they have no marks."""
    votes = {".": 0, ",": 0}
    doubtful, whole_numbers = None, False
    for line, cell in cells:
        point, comma = number(cell, "."), number(cell, ",")
        if (point is None) != (comma is None):
            votes["." if comma is None else ","] += 1
        elif "." in cell or "," in cell:
            doubtful = doubtful or (None if point is None else (line, cell))
        else:
            whole_numbers |= bool(point)
    if any(votes.values()):
        return max(votes, key=votes.__getitem__)
    if doubtful is None:
        return None
    line, cell = doubtful
    if "." in cell and not (delimiter == ";" and whole_numbers):
        return "."
    if "," in cell and delimiter == ";":
        return ","
    raise MemfoamError(
        f"line {line}: {cell!r} could be {number(cell, '.'):g} or {number(cell, ','):g}; "
        "give the decimal mark, as --decimal . or --decimal ,"
    )
