"""What every format is read as."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memfoam.reading.source import Source
from memfoam.sw_model.errors import MemfoamError

if TYPE_CHECKING:
    from numpy.typing import NDArray


class Recording(ABC):
    """One or two columns of samples, read a chunk at a time."""

    def __init__(self, source: Source, names: Sequence[str], rows: int | None) -> None:
        self.source = source
        self.names = tuple(names)
        self.dims = len(names)
        self.rows = rows
        self.rereadable = source.rereadable
        self.paths: tuple[Path, ...] = (source.path,) if source.path else ()
        self.unreadable = 0
        self.first_unreadable: str | None = None
        self._started = False

    def chunks(self) -> Iterator[NDArray[Any]]:
        """Make one pass, in float arrays of shape (n, dims). An unreadable or empty cell is NaN."""
        if self._started and not self.rereadable:
            raise MemfoamError(f"{self.source.name} can be read only once; save it to a file")
        self._started, self.unreadable, self.first_unreadable = True, 0, None
        with self.source.named_errors():
            yield from (chunk for chunk in self._read() if len(chunk))

    @abstractmethod
    def _read(self) -> Iterator[NDArray[Any]]: ...

    def _count_unreadable(self, description: str, cells: int = 1) -> None:
        self.unreadable += cells
        self.first_unreadable = self.first_unreadable or description
