"""The host's end of the serial link, as `docs/protocol.md` specifies it."""

from collections.abc import Iterable, Sequence
from random import Random
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..sw_model.errors import MemfoamError
from ..sw_model.formats import BAUD
from ..sw_model.frames import Frame, Kind
from .link_greeting import STUCK_SECONDS, greet, stuck
from .link_listener import DEAD_SECONDS, Listener
from .link_port import Port, SerialPort
from .link_requests import Accesses, Piece, Request, Samples
from .link_window import Window

__all__ = ["Accesses", "Link", "Request", "Samples"]

_MOST_SETBACKS = 50
_CLAIM = Piece(Kind.BUS, b"", [])


class Link:
    """Has a board carry out requests exactly once and in order, or raises a `MemfoamError` that says why not.

    `retries` counts the recoveries from lost frames, and `dims` is the board's. After a failure nobody knows
    how much the board has done, so the link refuses further work.
    """

    @classmethod
    def open(cls, port_or_url: str, baud: int = BAUD) -> Self:
        """A name that ends like "@115200" gives its own baud rate."""
        name, _, rate = port_or_url.rpartition("@")
        port = SerialPort(name, int(rate)) if name and rate.isdecimal() else SerialPort(port_or_url, baud)
        try:
            return cls(port)
        except BaseException:
            port.close()
            raise

    def __init__(self, port: Port, rng: Random | None = None) -> None:
        self._port, self._listener, self._claimed = port, Listener(port), False
        status = greet(port, self._listener, rng or Random())
        self.dims, self._window = status.dims, Window(status.expected)
        self._transfer([_CLAIM])
        self._claimed = True

    @property
    def retries(self) -> int:
        return self._window.retries

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._port.close()

    def exchange(self, requests: Iterable[Request]) -> list[NDArray[np.uint16]]:
        """The answers to each request. All are pipelined together."""
        split = [list(request.pieces(self.dims)) for request in requests]
        replies = iter(self._transfer([piece for pieces in split for piece in pieces]))
        answers = [
            [np.frombuffer(next(replies), "<u2")[piece.answers] for piece in pieces] for pieces in split
        ]
        return [np.concatenate([np.empty(0, np.uint16), *parts]) for parts in answers]

    def _transfer(self, pieces: Sequence[Piece]) -> list[bytes]:
        window, listener, name = self._window, self._listener, self._port.name
        if not window.settled:
            raise MemfoamError(f"an earlier exchange with {name} failed: connect again")
        window.begin(pieces)
        listener.restart()
        progress, progressed_at = window.progress, listener.seconds
        while not window.settled:
            if data := window.outgoing():
                self._port.write(data)
            for frame in listener.listen(window.poll):
                self._take(frame)
            if window.progress != progress:
                progress, progressed_at = window.progress, listener.seconds
            elif listener.seconds_unheard > DEAD_SECONDS:
                raise MemfoamError(
                    f"the board on {name} has stopped answering: check the cable and its power"
                )
            elif window.setbacks > _MOST_SETBACKS:
                raise MemfoamError(
                    f"almost no frame gets through to {name} and back: "
                    "try another cable, and close any other program that uses the port"
                )
            elif listener.seconds - progressed_at > STUCK_SECONDS:
                raise stuck(self._port)
        return window.replies()

    def _take(self, frame: Frame) -> None:
        if not frame.control:
            self._window.take_reply(frame)
        elif self._window.awaits(status := self._listener.status(frame)):
            if self._claimed and not frame.flag:
                raise MemfoamError(
                    f"the board on {self._port.name} was reset and has forgotten what it learnt: "
                    "check its power, then resume from saved state"
                )
            self._window.take_status(status, frame.number)
