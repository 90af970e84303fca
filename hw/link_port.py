"""What the link needs of a serial port, and pyserial's ports in that form."""

import errno
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Protocol

import serial

from ..sw_model.errors import MemfoamError

_READ_SECONDS = 0.002
_WRITE_SECONDS = 1.5


class Port(Protocol):
    name: str
    baud: int

    def write(self, data: bytes) -> None: ...

    def read(self) -> bytes:
        """Whatever arrives within a few milliseconds."""

    def now(self) -> float:
        """The time in seconds, as it passes on this line."""

    def set_baud(self, baud: int) -> None: ...

    def close(self) -> None: ...


class SerialPort:
    """A device path or a pyserial URL, held exclusively."""

    def __init__(self, name: str, baud: int) -> None:
        self.name, self.baud = name, baud
        try:
            self._serial = serial.serial_for_url(
                name, baud, timeout=_READ_SECONDS, write_timeout=_WRITE_SECONDS, exclusive=True
            )
        except (OSError, ValueError) as error:
            raise _cannot_open(name, error) from error
        # Only some Linux drivers have it; the window hides the bridge's delay without it.
        with suppress(AttributeError, NotImplementedError, OSError, ValueError):
            self._serial.set_low_latency_mode(True)

    def write(self, data: bytes) -> None:
        with self._naming_failure():
            self._serial.write(data)

    def read(self) -> bytes:
        with self._naming_failure():
            return self._serial.read(1 << 16)

    def now(self) -> float:
        return time.monotonic()

    def set_baud(self, baud: int) -> None:
        self.baud = baud
        with suppress(OSError, ValueError):  # A rate that the bridge lacks is one at which nothing answers.
            self._serial.baudrate = baud

    def close(self) -> None:
        with suppress(OSError):
            self._serial.close()

    @contextmanager
    def _naming_failure(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise MemfoamError(
                f"lost the connection to {self.name} ({error}): check the cable and the board's power"
            ) from error


def in_use(name: str) -> MemfoamError:
    return MemfoamError(f"port {name} is in use by another program: close that, or wait for it to finish")


def _cannot_open(name: str, error: Exception) -> MemfoamError:
    cause = error.__context__ or error
    code = getattr(cause, "errno", None)
    if code in (errno.EAGAIN, errno.EBUSY):
        return in_use(name)
    cures: dict[int | None, str] = {
        errno.ENOENT: "plug the board in; `python -m serial.tools.list_ports` lists the ports",
        errno.EACCES: "join the group that owns it (often dialout) and log in again",
        errno.ECONNREFUSED: "start `memfoam board --listen` at that address",
    }
    cure = cures.get(code, "give a serial port or a pyserial URL, and a baud rate that it supports")
    return MemfoamError(f"cannot open {name} ({getattr(cause, 'strerror', None) or error}): {cure}")
