"""When a stream leaves the window, and where the window goes then."""

from typing import NamedTuple


class Stray(NamedTuple):
    """A sample near or beyond the edge of the window."""

    at: int  #: Its number in the stream.
    place: tuple[float, ...]  #: On the warped scale.
