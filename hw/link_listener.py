"""Waiting for a board's frames: when to ask again, and when to give up."""

from ..sw_model import frames
from ..sw_model.errors import MemfoamError
from ..sw_model.frames import Decoder, Frame, Status
from .link_port import Port

DEAD_SECONDS = 3.0
_FIRST_PROBE_SECONDS = 0.05
_SLOWEST_PROBE_SECONDS = 0.4
#: A longer step of the clock is this process being held up, which says nothing about the board.
_LONGEST_STEP_SECONDS = 0.25
_STRAY_BYTES = 4096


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

    def listen(self) -> tuple[list[Frame], bytes | None]:
        """The frames that have arrived and, if it is time to poll a quiet board, the padding to send first."""
        data, now = self._port.read(), self._port.now()
        self.seconds += min(now - self._last_read, _LONGEST_STEP_SECONDS)
        self._last_read = now
        arrived, padding = self._decoder.feed(data), None
        self.stray = (self.stray + data)[-_STRAY_BYTES:]
        patience = min(_FIRST_PROBE_SECONDS * 2**self._probes, _SLOWEST_PROBE_SECONDS)
        if data and self.seconds_unheard < _SLOWEST_PROBE_SECONDS:
            self._last_activity = self.seconds
        elif not arrived and self.seconds - self._last_activity >= patience:
            arrived = self._decoder.flush()
            # Padding is slow on a slow simulator, so the first probe does without.
            padding = frames.PADDING if self._probes else b""
            self._last_activity, self._probes = self.seconds, self._probes + 1
        if arrived:
            self.stray = b""
            self.restart()
        return arrived, padding

    def status(self, frame: Frame) -> Status:
        version = frame.payload[0] if frame.payload else 0
        if version != frames.VERSION or len(frame.payload) != len(Status._fields):
            raise MemfoamError(
                f"the board on {self._port.name} speaks protocol version {version} and this memfoam version "
                f"{frames.VERSION}: program it again with `memfoam build --program`"
            )
        return Status(*frame.payload)
