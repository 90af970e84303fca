"""A bounded cache of build products that several processes can share."""

import hashlib
import os
import shutil
import time
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from ..sw_model.errors import MemfoamError

LIMIT_BYTES = 1 << 30
_IN_USE_SECONDS = 600
_FINISHED = ".finished"


def cache_root() -> Path:
    return Path(os.environ.get("MEMFOAM_CACHE") or user_cache_path("memfoam")).absolute()


def digest(*parts: str | bytes) -> str:
    total = hashlib.sha256()
    for part in parts:
        total.update(hashlib.sha256(part.encode() if isinstance(part, str) else part).digest())
    return total.hexdigest()[:24]


def made_once(folder: Path, make: Callable[[Path], None]) -> Path:
    """`folder`, filled by `make` unless that has been done. What an interrupted `make` left is discarded."""
    finished = folder / _FINISHED
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with _lock(folder):
            if not finished.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                make(folder)
            finished.touch()
    except OSError as error:
        raise MemfoamError(
            f"cannot build in {folder.parent} ({error.strerror or error}): "
            "set MEMFOAM_CACHE to a writable folder with free space"
        ) from error
    return folder


def cached_build(key: str, make: Callable[[Path], None]) -> Path:
    """The folder that `make` filled for `key`. Making one evicts the least recently used beyond the limit."""

    def evict_and_make(folder: Path) -> None:
        _evict(folder.parent)
        make(folder)

    return made_once(cache_root() / "builds" / key, evict_and_make)


def _lock(folder: Path) -> FileLock:
    return FileLock(folder.with_name(f"{folder.name}.lock"))


def _evict(builds: Path) -> None:
    entries = []
    for folder in filter(Path.is_dir, builds.iterdir()):
        try:
            size = sum(file.stat().st_size for file in folder.rglob("*"))
            entries.append(
                (max(path.stat().st_mtime for path in (folder, *folder.glob(_FINISHED))), size, folder)
            )
        except FileNotFoundError:  # Another process is building or evicting it.
            continue
    total = 0
    for last_used, size, folder in sorted(entries, reverse=True):
        total += size
        if total > LIMIT_BYTES and time.time() - last_used > _IN_USE_SECONDS:
            try:
                with _lock(folder).acquire(blocking=False):
                    (folder / _FINISHED).unlink(missing_ok=True)
                    shutil.rmtree(folder, ignore_errors=True)
            except Timeout:
                continue
