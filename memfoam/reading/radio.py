"""SigMF recordings."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sigmf import sigmffile

from memfoam.reading.arrays import ArrayRecording
from memfoam.reading.recording import Recording
from memfoam.reading.source import Source
from memfoam.sw_model.errors import MemfoamError


def open_sigmf(source: Source, wanted: Sequence[str]) -> Recording:
    """The library locates the samples. They are then read as an array, since it would map the whole file."""
    path = Path(source.name)
    is_archive = path.suffix.lower() == ".sigmf"
    meta = path if is_archive else path.with_suffix(".sigmf-meta")
    if not meta.is_file():
        raise MemfoamError(f"{meta.name} is missing; put it beside the data, or give --dtype")
    try:
        with warnings.catch_warnings(action="ignore"):
            signal = sigmffile.fromfile(meta, skip_checksum=True)
        sample = sigmffile.dtype_info(signal.get_global_field("core:datatype"))
    except Exception as error:  # The library lets JSON, tar, schema and NumPy errors through.
        cause = str(error).partition("\n")[0]
        raise MemfoamError(f"it is damaged or not SigMF ({cause}); copy or save it again") from error
    data = path if is_archive else signal.data_file
    if data is None:
        raise MemfoamError(f"{path.with_suffix('.sigmf-data').name} is missing; put it beside the metadata")
    if any(capture.get("core:header_bytes") for capture in signal.get_captures()[1:]):
        raise MemfoamError("it has headers between its captures; save it as a conforming SigMF dataset")

    part = sample["component_dtype"]
    record = np.dtype([("I", part), ("Q", part)]) if sample["is_complex"] else part
    channels = signal.get_global_field("core:num_channels", 1)
    if channels > 1:
        record = np.dtype((record, (channels,)))
    recording = ArrayRecording(Source(data), wanted, record, signal.data_offset, signal.sample_count)
    recording.paths = tuple(dict.fromkeys([meta, Path(data)]))
    return recording
