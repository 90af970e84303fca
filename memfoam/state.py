"""Everything that a learner knows, and the file that holds it."""

import hashlib
import json
import struct
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .atomic import PathLike, atomic_write
from .options import Options
from .sw_model import formats as f
from .sw_model.design import Design
from .sw_model.device import Conditioning, Rule, Settings, Snapshot
from .sw_model.errors import MemfoamError
from .widening import Stray
from .window import Axis, Window

MAGIC = b"\x89memfoam"
VERSION = 1
PREFIX = struct.Struct("<8sIII")  #: The magic, the version, and the lengths of the header and of the words.
CHECKSUM_BYTES = hashlib.sha256().digest_size
LARGEST_FILE = 1 << 20


@dataclass(frozen=True)
class State:
    options: Options
    window: Window
    settings: Settings
    snapshot: Snapshot
    strays: tuple[Stray, ...] | None  #: None if the window is fixed.

    def save(self, path: PathLike) -> None:
        with atomic_write(path) as file:
            file.write(self.to_bytes())

    @classmethod
    def load(cls, path: PathLike) -> "State":
        try:
            with Path(path).open("rb") as file:
                data = file.read(LARGEST_FILE)
        except OSError as error:
            raise MemfoamError(f"cannot read {path}: {error.strerror}; give a saved state file") from None
        return cls.from_bytes(data, str(path))

    def to_bytes(self) -> bytes:
        settings, snapshot = self.settings, self.snapshot
        fields = {
            "options": asdict(self.options),
            "design": asdict(self.window.design),
            "axes": [asdict(axis) for axis in self.window.axes],
            "rule": settings.rule._asdict(),
            "refresh": settings.refresh,
            "forgetting": settings.forgetting,
            "last_label": int(snapshot.last_label),
            "phase": int(snapshot.phase),
            "strays": self.strays,
        }
        header = json.dumps(fields, allow_nan=False).encode()
        arrays = snapshot.moments, snapshot.maps, snapshot.ids
        words = b"".join(array.astype("<u2").tobytes() for array in arrays)
        body = PREFIX.pack(MAGIC, VERSION, len(header), len(words)) + header + words
        return body + hashlib.sha256(body).digest()

    @classmethod
    def from_bytes(cls, data: bytes, name: str = "the state") -> "State":
        if not data or not MAGIC.startswith(data[: len(MAGIC)]):
            raise MemfoamError(f"{name} is not a memfoam state file; give a file that memfoam saved")
        truncated = MemfoamError(f"{name} is truncated; restore it from a copy, or learn again")
        if len(data) < PREFIX.size:
            raise truncated
        _, version, header_bytes, word_bytes = PREFIX.unpack_from(data)
        if version > VERSION:
            raise MemfoamError(
                f"{name} has format version {version}, newer than this memfoam's {VERSION}; upgrade memfoam"
            )
        end = PREFIX.size + header_bytes + word_bytes
        if len(data) < end + CHECKSUM_BYTES:
            raise truncated
        try:
            _require(hashlib.sha256(data[:end]).digest() == data[end:], "its checksum does not match")
            _require(version > 0, "it has no version")
            return _parse(json.loads(data[PREFIX.size : end - word_bytes]), data[end - word_bytes : end])
        except (MemfoamError, ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
            cause = str(error).split(";")[0] if isinstance(error, MemfoamError) else "its header is malformed"
            raise MemfoamError(
                f"{name} is damaged ({cause}); restore it from a copy, or learn again"
            ) from None


def _require(condition: Any, cause: str) -> None:
    if not condition:
        raise MemfoamError(cause)


def _integer(value: Any, stop: int, start: int = 0) -> int:
    _require(type(value) is int and start <= value < stop, "a setting is out of range")
    return int(value)


def _real(value: Any, least: float = -np.inf) -> float:
    _require(type(value) in (int, float) and least < value < np.inf, "a setting is out of range")
    return float(value)


def _parse(fields: Any, data: bytes) -> State:
    """Compiled code indexes with these values, so even a file with a good checksum is checked."""
    options, design = Options.checked(**fields["options"]), Design(**fields["design"])
    design = Design(design.series, _integer(design.terms, 1 << 16), _integer(design.dims, 3))
    axes = tuple(_axis(**axis) for axis in fields["axes"])
    _require(len(axes) == design.dims and options.design(design.dims) == design, "its settings disagree")
    rule = Rule(**{name: _integer(fields["rule"][name], 1 << f.WORD_BITS) for name in Rule._fields})
    refresh = _integer(fields["refresh"], f.MAX_REFRESH + 1, 1)
    forgetting = _integer(fields["forgetting"], 1 << f.FACTOR_BITS)
    settings = Settings((Conditioning(),) * design.dims, rule, refresh, forgetting)

    snapshot = Snapshot.empty(design)
    arrays = snapshot.moments, snapshot.maps, snapshot.ids
    words, stops = np.frombuffer(data, "<u2"), np.cumsum([array.size for array in arrays])
    _require(len(words) == stops[-1], f"it does not hold the moments of {design}")
    for array, part in zip(arrays, np.split(words, stops[:-1]), strict=True):
        array[...] = part.reshape(array.shape)
    _require(np.all(snapshot.ids & f.ID_HOME_MASK < design.cells), "a category lies off the map")
    snapshot.last_label = _integer(fields["last_label"], f.MAX_CATEGORIES + 1)
    snapshot.phase = _integer(fields["phase"], refresh)

    strays = fields["strays"]
    if strays is not None:
        strays = tuple(Stray(_integer(at, 1 << 80), tuple(map(_real, place))) for at, place in strays)
        _require(all(len(stray.place) == design.dims for stray in strays), "its settings disagree")
    return State(options, Window(design, axes), settings, snapshot, strays)


def _axis(centre: Any, width: Any, knee: Any, range: Any) -> Axis:
    ends = None if range is None else (_real(range[0]), _real(range[1], range[0]))
    return Axis(_real(centre), _real(width, 0), None if knee is None else _real(knee, 0), ends)
