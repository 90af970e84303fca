"""Ctrl-C and SIGTERM as a request to finish, which never cuts a call to the learner short."""

import signal
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import TypeVar

Item = TypeVar("Item")

SIGNALS = (signal.SIGINT, signal.SIGTERM)
ECHO_SECONDS = 0.5  #: Wrappers such as `timeout` deliver one signal twice.


class Interrupts:
    """The first signal ends `until_stopped` at once, and otherwise waits. A second is a KeyboardInterrupt."""

    def __init__(self) -> None:
        self.received: int | None = None
        self._received_at = 0.0
        self._waiting = False

    @contextmanager
    def deferred(self) -> Iterator[None]:
        previous = {number: signal.signal(number, self._receive) for number in SIGNALS}
        try:
            yield
        finally:
            for number, handler in previous.items():
                signal.signal(number, handler)

    def until_stopped(self, items: Iterable[Item]) -> Iterator[Item]:
        """The items, up to the first signal, even if that comes during a wait for the next one."""
        source = iter(items)
        while True:
            try:
                self._waiting = True
                if self.received:
                    return
                item = next(source)
                self._waiting = False
            except (StopIteration, _Stopped):
                return
            finally:
                self._waiting = False
            yield item

    def _receive(self, number: int, _: FrameType | None) -> None:
        if not self.received:
            self.received, self._received_at = number, time.monotonic()
            if self._waiting:
                raise _Stopped
        elif time.monotonic() > self._received_at + ECHO_SECONDS:
            raise KeyboardInterrupt


class _Stopped(BaseException):
    """Breaks a wait for input. No reader catches it by mistake, since it is not an Exception."""
