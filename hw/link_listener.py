"""Waiting for a board's frames: when to ask again, and when to give up."""

from collections.abc import Callable
from typing import NamedTuple

from ..sw_model import frames
from ..sw_model.errors import MemfoamError
from ..sw_model.frames import Decoder, Frame, Status
from .link_port import Port

DEAD_SECONDS = 3.0
#: A longer step of the clock is this process being held up, which says nothing about the board.
_LONGEST_STEP_SECONDS = 0.25
_STRAY_BYTES = 4096


class _Probe(NamedTuple):
    after_seconds: float
    padding: bytes
    copies: int


# Short at first, to spare a slow simulator. The last draws enough statuses to outlast a burst of noise.
_PROBES = (_Probe(0.05, b"", 1), _Probe(0.1, frames.PADDING, 1), _Probe(0.3, frames.PADDING, 32))


class Listener:
    """Reads a port, and keeps the time that the board has been left to answer in."""

    def __init__(self, port: Port) -> None:
        self._port = port
        self._decoder = Decoder()
        self._last_read = port.now()
        #: All the time spent listening.
        self.seconds = 0.0
        #: The last bytes to have arrived since the last frame.
        self.stray = b""
        self.restart()

    def restart(self) -> None:
        self._last_frame = self._last_activity = self.seconds
        self._probes = 0

    @property
    def seconds_unheard(self) -> float:
        return self.seconds - self._last_frame

    def listen(self, poll: Callable[[], bytes]) -> list[Frame]:
        """The frames that have arrived. A board that has gone quiet is probed with `poll()`."""
        data, now = self._port.read(), self._port.now()
        self.seconds += min(now - self._last_read, _LONGEST_STEP_SECONDS)
        self._last_read = now
        arrived = self._decoder.feed(data)
        self.stray = (self.stray + data)[-_STRAY_BYTES:]
        probe = _PROBES[min(self._probes, len(_PROBES) - 1)]
        # Bytes are most likely a frame on its way, but endless noise must not put the probes off.
        if data and self.seconds_unheard < _PROBES[-1].after_seconds:
            self._last_activity = self.seconds
        elif not arrived and self.seconds - self._last_activity >= probe.after_seconds:
            arrived = self._decoder.flush()
            self._port.write(probe.padding + poll() * probe.copies)
            self._last_activity, self._probes = self.seconds, self._probes + 1
        if arrived:
            self.stray = b""
            self.restart()
        return arrived

    def status(self, frame: Frame) -> Status:
        version = frame.payload[0] if frame.payload else 0
        if version != frames.VERSION or len(frame.payload) != len(Status._fields):
            raise MemfoamError(
                f"the board on {self._port.name} speaks protocol version {version} and this memfoam version "
                f"{frames.VERSION}: program it again with `memfoam build --program`"
            )
        return Status(*frame.payload)
