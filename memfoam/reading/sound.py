"""WAV and FLAC files."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import soundfile
from numpy.typing import NDArray

from memfoam.reading.columns import Column, choose
from memfoam.reading.recording import Recording
from memfoam.reading.source import BLOCK_BYTES, Source
from memfoam.sw_model.errors import MemfoamError

# Recorders that cannot seek back state a length of at least this.
_UNKNOWN_LENGTH = 0x7FFF0000


class SoundRecording(Recording):
    def __init__(self, source: Source, wanted: Sequence[str]) -> None:
        if not source.rereadable:
            raise MemfoamError(
                "a sound file cannot be piped; give its name, or pipe raw samples with --dtype"
            )
        with _opened(source) as sound:
            # libsndfile reads a truncated file without complaint, except in its log.
            stated = re.search(r"^data : (\d+) \(should be", sound.extra_info, re.MULTILINE)
            if stated and int(stated[1]) < _UNKNOWN_LENGTH:
                raise MemfoamError(f"it is cut short after {sound.frames} samples; copy or save it again")
            if not sound.frames:
                raise MemfoamError("it holds no samples; check what wrote it")
            names = [("left",), ("right",)] if sound.channels == 2 else [()] * sound.channels
            columns = [Column(index, name, np.empty(0)) for index, name in enumerate(names)]
            chosen = choose(columns, wanted, pair=True)
            self._channels = [column.index for column in chosen]
            super().__init__(source, [column.name for column in chosen], sound.frames)

    def _read(self) -> Iterator[NDArray[Any]]:
        with _opened(self.source) as sound:
            dtype = "float64" if sound.subtype in ("PCM_32", "DOUBLE") else "float32"
            while len(block := sound.read(BLOCK_BYTES // 4 // sound.channels, dtype, always_2d=True)):
                yield block.take(self._channels, axis=1)


@contextmanager
def _opened(source: Source) -> Iterator[Any]:
    try:
        with soundfile.SoundFile(source.name) as sound:
            yield sound
    except soundfile.LibsndfileError as error:
        raise MemfoamError(f"it is damaged ({error.error_string}); copy or save it again") from error
