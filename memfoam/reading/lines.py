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


def line_blocks(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Blocks of valid UTF-8 in which each row is one line, ended by a line feed."""
    return _join_quoted(_whole_lines(blocks))


def line_ends(block: bytes) -> NDArray[np.intp]:
    return np.flatnonzero(np.frombuffer(block, np.uint8) == ord("\n"))


def _whole_lines(blocks: Iterable[bytes]) -> Iterator[bytes]:
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder("utf-8-sig")("replace"), True)
    rest = ""
    for block in blocks:
        lines, end, rest = (rest + decoder.decode(block)).rpartition("\n")
        if end:
            yield (lines + end).encode()
        if len(rest) > BLOCK_BYTES:
            raise MemfoamError("a line is megabytes long; put one sample on each, or give --dtype for binary")
    if rest := rest + decoder.decode(b"", final=True):
        yield (rest.removesuffix("\n") + "\n").encode()


def _join_quoted(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Put a row with line breaks in a quoted cell on one line. Blank lines after it keep the numbering."""
    held: list[bytes] = []
    for block in blocks:
        if not held and _quotes_pair_up(block):
            yield block
            continue
        lines = []
        for line in block.split(b"\n")[:-1]:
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
    quotes = np.flatnonzero(np.frombuffer(block, np.uint8) == ord('"'))
    return not (np.searchsorted(quotes, line_ends(block)) & 1).any()
