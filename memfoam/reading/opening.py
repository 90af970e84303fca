"""Tell the formats apart. Each reader is imported only when it is used, to keep start-up short."""

from collections.abc import Sequence
from pathlib import Path

from memfoam.reading.recording import Recording
from memfoam.reading.source import Source
from memfoam.sw_model.errors import MemfoamError

NPY = (b"\x93NUMPY",)
SOUND = (b"RIFF", b"RIFX", b"RF64", b"fLaC")
SIGMF_SUFFIXES = (".sigmf", ".sigmf-meta", ".sigmf-data")
REFUSED = {
    b"PK\x03\x04": "this is a spreadsheet workbook, .npz or zip archive; save the samples as CSV or .npy",
    b"\xd0\xcf\x11\xe0": "this is a spreadsheet workbook; save the sheet as CSV",
    b"\x1f\x8b": "this is compressed; unpack it, or pipe it in through zcat",
}


def open_recording(
    source: str | Path, *, columns: Sequence[str] = (), dtype: str | None = None, decimal: str | None = None
) -> Recording:
    """Open a file, or standard input for "-". Opening a pipe waits for its first rows.

    `columns` are names or numbers from 1, `dtype` is the NumPy type of raw binary, and `decimal` is the
    decimal mark of text that leaves it in doubt.
    """
    if len(columns) > 2:
        raise MemfoamError(f"{len(columns)} columns were chosen; give --column once, or twice for 2-D")
    if decimal not in (None, ".", ","):
        raise MemfoamError(f"{decimal!r} is not a decimal mark; give --decimal . or --decimal ,")
    opened = Source(source)
    with opened.named_errors():
        return _open(opened, columns, dtype, decimal)


def _open(source: Source, columns: Sequence[str], dtype: str | None, decimal: str | None) -> Recording:
    if not source.peek(0, 1):
        raise MemfoamError("it is empty; check what wrote it")
    is_npy, is_sound = _starts_with(source, NPY), _starts_with(source, SOUND)
    is_sigmf = source.name.lower().endswith(SIGMF_SUFFIXES)
    if dtype is not None:
        if is_npy or is_sound or source.name.endswith(SIGMF_SUFFIXES[:2]):
            raise MemfoamError("it states its own sample type; leave out --dtype")
        from memfoam.reading.arrays import open_raw

        return open_raw(source, columns, dtype)
    if is_npy:
        from memfoam.reading.arrays import open_npy

        return open_npy(source, columns)
    if is_sigmf:
        from memfoam.reading.radio import open_sigmf

        return open_sigmf(source, columns)
    if is_sound:
        from memfoam.reading.sound import SoundRecording

        return SoundRecording(source, columns)
    for magic, message in REFUSED.items():
        if _starts_with(source, [magic]):
            raise MemfoamError(message)
    from memfoam.reading.text import TextRecording

    return TextRecording(source, columns, decimal)


def _starts_with(source: Source, magics: Sequence[bytes]) -> bool:
    # Byte by byte, since a slow pipe's first row may be shorter than the magic number.
    return any(all(source.peek(i, 1) == magic[i : i + 1] for i in range(len(magic))) for magic in magics)
