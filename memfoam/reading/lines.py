"""Cut bytes into blocks of whole lines."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from memfoam.reading.source import BLOCK_BYTES
from memfoam.sw_model.errors import MemfoamError

_OPEN_QUOTE = re.compile(rb'(?:^|[,;\t])"(?:[^"]|"")*$')
_QUOTED_LINES = 20
_ALL_BUT_QUOTES_AND_LINE_ENDS = bytes(set(range(256)) - set(b'"\r\n'))


def line_blocks(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Blocks of whole rows, one to a line."""
    return _join_quoted(_whole_lines(blocks))


def normalised(block: bytes) -> bytes:
    """As valid UTF-8, with line feeds alone."""
    return io.TextIOWrapper(io.BytesIO(block), "utf-8", "replace").read().encode()


def line_ends(block: bytes) -> NDArray[np.intp]:
    return np.flatnonzero(np.frombuffer(block, np.uint8) == ord("\n"))


def count_lines(block: bytes) -> int:
    text = np.frombuffer(block, np.uint8)
    ends = text == ord("\n")
    if b"\r" in block:
        ends[:-1] |= (text[:-1] == ord("\r")) & ~ends[1:]
    return int(np.count_nonzero(ends))


def _whole_lines(blocks: Iterable[bytes]) -> Iterator[bytes]:
    rest, mark = b"", codecs.BOM_UTF8
    for block in blocks:
        text = rest + block
        # A final carriage return waits, since a line feed may follow it.
        end = max(text.rfind(b"\n"), text.rfind(b"\r", 0, -1)) + 1
        if end:
            yield text[:end].removeprefix(mark) + b"\n" * text.endswith(b"\r", 0, end)
            mark = b""
        rest = text[end:]
        if len(rest) > BLOCK_BYTES:
            raise MemfoamError("a line is over 1 MB long; put one sample on each, or give --dtype for binary")
    if rest:
        yield rest.removeprefix(mark) + b"\n"


def _join_quoted(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Put a row with line breaks in a quoted cell on one line. Blank lines after it keep the numbering."""
    held: list[bytes] = []
    for block in blocks:
        if not held and _quotes_pair_up(block):
            yield block
            continue
        lines = []
        for line in block.splitlines():
            held.append(line)
            row = b" ".join(held)
            if not (row.count(b'"') % 2 and _OPEN_QUOTE.search(row)):
                lines.append(row + b"\n" * len(held))
                held = []
            elif len(held) == _QUOTED_LINES:
                lines.append(_unquoted(held))
                held = []
        if lines:
            yield b"".join(lines)
    if held:
        yield _unquoted(held)


def _unquoted(lines: list[bytes]) -> bytes:
    return b"\n".join(lines).replace(b'"', b"") + b"\n"


def _quotes_pair_up(block: bytes) -> bool:
    if b'"' not in block:
        return True
    marks = np.frombuffer(block.translate(None, _ALL_BUT_QUOTES_AND_LINE_ENDS), np.uint8) == ord('"')
    return bool(marks[np.logical_xor.accumulate(marks)].all())
