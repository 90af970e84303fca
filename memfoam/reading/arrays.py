"""Binary samples of a NumPy type: raw, or in a .npy file."""

import io
from collections.abc import Iterator, Sequence
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from memfoam.reading.columns import Column, choose
from memfoam.reading.recording import Recording
from memfoam.reading.source import BLOCK_BYTES, Source
from memfoam.sw_model.errors import MemfoamError

CHUNK_ROWS = 1 << 20
_PEEK_ROWS, _PIPE_PEEK_ROWS = 1000, 8


class ArrayRecording(Recording):
    """Records of one type from `offset` on. Several `planes` lie one after another, `rows` records each."""

    def __init__(
        self,
        source: Source,
        wanted: Sequence[str],
        record: np.dtype[Any],
        offset: int = 0,
        rows: int | None = None,
        planes: int = 1,
    ) -> None:
        self._record = record
        plane_bytes = (rows or 0) * record.itemsize
        self._offsets = [offset + plane * plane_bytes for plane in range(planes)]
        size = source.size()
        if rows == 0 or not record.itemsize:
            raise MemfoamError("it holds no samples; check what wrote it")
        if size is not None and size < offset + planes * plane_bytes:
            raise MemfoamError(f"it is cut short of its {rows} samples; copy or save it again")
        if size is None and planes > 1:
            raise MemfoamError("an array stored column by column cannot be piped; give the file's name")

        fields = _fields(np.empty(0, record))
        if not any(_is_numeric(values) for _, values in fields):
            raise MemfoamError(
                f"its type, {record}, is not a number; use integers, floats or complex numbers"
            )
        self._fields_per_plane = len(fields)
        # Only a choice among real columns needs to see values, so other pipes start at once.
        could_hold_time = planes * len(fields) > 1 and record.kind != "c"
        count = (_PEEK_ROWS if source.rereadable else _PIPE_PEEK_ROWS) if could_hold_time else 0
        count = min(count, rows or count, BLOCK_BYTES // record.itemsize)
        heads = [self._records(source.peek(start, count * record.itemsize)) for start in self._offsets]
        columns = [
            Column(index, (name,) if name else (), values, _is_numeric(values))
            for index, (name, values) in enumerate(field for head in heads for field in _fields(head))
        ]
        self._chosen = choose(columns, wanted, pair=True)
        super().__init__(source, [column.name for column in self._chosen], rows)

    def _records(self, data: bytes) -> NDArray[Any]:
        return np.frombuffer(data, self._record, len(data) // self._record.itemsize)

    def _read(self) -> Iterator[NDArray[Any]]:
        exact = all(np.can_cast(column.start.dtype, np.float32) for column in self._chosen)
        places = [divmod(column.index, self._fields_per_plane) for column in self._chosen]
        planes = sorted({plane for plane, _ in places})
        for parts in zip(*(self._plane(self._offsets[plane]) for plane in planes), strict=True):
            chunk = np.empty((len(parts[0]), self.dims), np.float32 if exact else np.float64)
            for axis, (plane, field) in enumerate(places):
                chunk[:, axis] = _fields(parts[planes.index(plane)])[field][1]
            yield chunk

    def _plane(self, offset: int) -> Iterator[NDArray[Any]]:
        itemsize = self._record.itemsize
        done, rest = 0, b""
        for block in self.source.blocks(offset, max(1, BLOCK_BYTES // itemsize) * itemsize):
            data = rest + block
            records = self._records(data)[: None if self.rows is None else self.rows - done]
            rest = data[records.nbytes :]
            for start in range(0, len(records), CHUNK_ROWS):
                yield records[start : start + CHUNK_ROWS]
            done += len(records)
            if done == self.rows:
                return
        if self.rows is not None:
            raise MemfoamError(f"it is cut short of its {self.rows} samples; copy or save it again")
        if rest:  # A producer that is stopped in mid-sample must not cost the whole run.
            self._count_unreadable(f"sample {done + 1}: only {len(rest)} of its {itemsize} bytes arrived")


def _is_numeric(values: NDArray[Any]) -> bool:
    return values.dtype.kind in "biuf"


def _fields(records: NDArray[Any], name: str = "") -> list[tuple[str, NDArray[Any]]]:
    """Every column of the records, as a named view."""
    if records.ndim > 1:
        return [field for part in np.moveaxis(records, 1, 0) for field in _fields(part, name)]
    if records.dtype.names:
        return [field for key in records.dtype.names for field in _fields(records[key], key)]
    if records.dtype.kind == "c":
        return [(f"{name} I".strip(), records.real), (f"{name} Q".strip(), records.imag)]
    return [(name, records)]


def open_raw(source: Source, wanted: Sequence[str], dtype: str) -> Recording:
    try:
        record = np.dtype(dtype)
    except (TypeError, ValueError, SyntaxError):
        record = np.dtype(object)
    if record.hasobject or not record.itemsize:
        raise MemfoamError(f"{dtype!r} is not a sample type; give --dtype as int16, '>i2', complex64, ...")
    size = source.size()
    if size is not None and size % record.itemsize:
        raise MemfoamError(f"its {size} bytes are not a whole number of {dtype} samples; check --dtype")
    return ArrayRecording(source, wanted, record, rows=None if size is None else size // record.itemsize)


def open_npy(source: Source, wanted: Sequence[str]) -> Recording:
    first_version = source.peek(len(npy.MAGIC_PREFIX), 1) == b"\x01"
    length = source.peek(npy.MAGIC_LEN, 2 if first_version else 4)
    header = source.peek(npy.MAGIC_LEN, len(length) + min(int.from_bytes(length, "little"), BLOCK_BYTES))
    read_header = npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0
    try:
        shape, fortran_order, dtype = read_header(io.BytesIO(header))
    except (ValueError, SyntaxError, TokenError) as error:
        raise MemfoamError("its .npy header is damaged or cut short; copy or save it again") from error
    if dtype.hasobject:
        raise MemfoamError("it holds pickled Python objects; save a numeric array, as with astype(float)")
    axes = [length for length in shape if length != 1] if len(shape) != 2 or shape[1] > 2 else list(shape)
    if len(axes) > 2:
        raise MemfoamError(f"its shape is {shape}; save an array of shape (samples,) or (samples, columns)")
    rows, width = (*axes, 1, 1)[:2]
    if rows == 2 < width:  # np.array([x, y])
        rows, width, fortran_order = width, rows, not fortran_order
    offset = npy.MAGIC_LEN + len(header)
    if fortran_order and width:
        return ArrayRecording(source, wanted, dtype, offset, rows, planes=width)
    return ArrayRecording(source, wanted, dtype if width == 1 else np.dtype((dtype, (width,))), offset, rows)
