"""Refuse outputs that cannot be written, or that would destroy another file of the run."""

import errno
import os
import stat
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from memfoam.sw_model.errors import MemfoamError

STANDARD_INPUT, STANDARD_OUTPUT = 0, 1
Place = Path | int  #: A path, or a file descriptor.


def check_outputs(outputs: Mapping[str, Place | None], inputs: Iterable[Place]) -> None:
    """`outputs` go by their options' names."""
    taken = {_identity(place): "an input" for place in inputs}
    for option, place in outputs.items():
        if place is None:
            continue
        if isinstance(place, Path):
            _check_writable(place)
        identity = _identity(place)
        if identity is not None and identity in taken:
            name = f"{option} {place}" if isinstance(place, Path) else option
            raise MemfoamError(f"{name} would overwrite {taken[identity]}; choose another file")
        taken[identity] = f"the output of {option}"


def same_file(first: Place, second: Place) -> bool:
    return _identity(first) is not None and _identity(first) == _identity(second)


def folder_of(output: Path) -> Path | None:
    """Where its bytes will lie, or None for a pipe or a device."""
    return None if output.exists() and not output.is_file() else Path(os.path.realpath(output)).parent


def _identity(place: Place) -> object:
    """Equal for every link to a file and every spelling of it. None for the likes of /dev/null."""
    try:
        status = os.stat(place)  # noqa: PTH116 (it may be a descriptor)
    except OSError:
        return os.path.realpath(place) if isinstance(place, Path) else None
    return None if stat.S_ISCHR(status.st_mode) or stat.S_ISSOCK(status.st_mode) else status[1:3]


def _check_writable(path: Path) -> None:
    try:
        if path.is_dir():
            raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
        if path.exists() and not os.access(path, os.W_OK):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        if folder := folder_of(path):
            tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise MemfoamError(
            f"cannot write {path}: {error.strerror}; name a file in a writable folder"
        ) from error
