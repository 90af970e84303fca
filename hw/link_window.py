"""The host's sliding window: what to send, and what each frame from the board means. It does no I/O."""

from collections.abc import Sequence
from itertools import count

from ..sw_model import frames
from ..sw_model.frames import Frame, Kind, Status
from .link_requests import Piece

#: Greetings use the other tags, so that a late answer to one is never taken for an answer here.
WORK_TAGS = frames.NUMBERS // 2
_FRAMES_PER_POLL = 4
_SMALLEST_SIZE = 2


class Window:
    """Numbers here never wrap; on the line they are taken modulo `frames.NUMBERS`."""

    def __init__(self, first_number: int) -> None:
        self.retries = 0
        #: Rises whenever the board is seen to accept or answer a frame.
        self.progress = 0
        #: Statuses since then that showed a loss or made no sense.
        self.setbacks = 0
        self._size, self._tags, self._unpolled = frames.WINDOW, count(), 0
        self._oldest = self._accepted = self._next = self._sent = self._end = first_number
        self._pieces: dict[int, Piece] = {}
        self._replies: dict[int, bytes] = {}
        self._sent_before_poll: dict[int, int] = {}
        self._outgoing = bytearray()

    @property
    def settled(self) -> bool:
        return self._oldest == self._end

    def begin(self, pieces: Sequence[Piece]) -> None:
        self._pieces, self._replies = dict(enumerate(pieces, self._end)), {}
        self._end += len(pieces)

    def replies(self) -> list[bytes]:
        return [self._replies[number] for number in self._pieces]

    def outgoing(self) -> bytes:
        """All that can be sent now."""
        while self._next < min(self._oldest + self._size, self._end):
            piece = self._pieces[self._next]
            self._outgoing += frames.request(piece.kind, self._next, piece.payload)
            self._next += 1
            self._unpolled += 1
            if self._unpolled >= min(_FRAMES_PER_POLL, self._size // 2):
                self._outgoing += self.poll()
        self._sent = max(self._sent, self._next)
        data, self._outgoing = bytes(self._outgoing), bytearray()
        return data

    def poll(self) -> bytes:
        """A poll to send after all that has been handed out so far."""
        tag = next(self._tags) % WORK_TAGS
        self._sent_before_poll.pop(tag, None)
        self._sent_before_poll[tag], self._unpolled = self._next, 0
        return frames.request(Kind.POLL, tag)

    def awaits(self, status: Status) -> bool:
        return status.tag in self._sent_before_poll

    def take_reply(self, reply: Frame) -> None:
        number = self._unwrap(reply.number)
        if not reply.flag or number >= self._sent or number in self._replies:
            return
        if len(reply.payload) == len(self._pieces[number].payload):
            self._replies[number] = reply.payload
            self._size = min(self._size + 1, frames.WINDOW)
            self._note_progress()
        while self._oldest in self._replies:
            self._oldest += 1
        self._next = max(self._next, self._oldest)

    def take_status(self, status: Status, sending: int) -> None:
        """Act on a status that the window `awaits`. `sending` is the number in its header."""
        # Polls are answered in order, so the earlier ones never will be.
        for tag in list(self._sent_before_poll):
            sent_before = self._sent_before_poll.pop(tag)
            if tag == status.tag:
                break
        accepted = self._unwrap(status.expected)
        if accepted > self._sent:
            self.setbacks += 1
            return
        if accepted > self._accepted:
            self._accepted = accepted
            self._note_progress()
        lost_request, lost_reply = accepted < sent_before, self._oldest < self._unwrap(sending) <= accepted
        if lost_request or lost_reply:
            self.retries += 1
            self.setbacks += 1
            self._size = max(self._size // 2, _SMALLEST_SIZE)
            # The answers to the polls in flight would report the same loss again.
            self._sent_before_poll.clear()
        if lost_request:
            self._next = accepted
            self._outgoing += frames.PADDING
        if lost_reply:
            self._outgoing += frames.request(Kind.REPLAY, self._oldest) + self.poll()

    def _unwrap(self, number: int) -> int:
        """The whole number that these low bits stand for. A stale one comes out beyond `_sent`."""
        return self._oldest + (number - self._oldest) % frames.NUMBERS

    def _note_progress(self) -> None:
        self.progress += 1
        self.setbacks = 0
