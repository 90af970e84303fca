"""The link's protocol, from which both of its ends are derived. `docs/protocol.md` specifies it."""

import struct
import zlib
from enum import Enum
from typing import NamedTuple

VERSION = 1
REQUEST_SYNC = 0xD2B1
REPLY_SYNC = 0xE4A7

NUMBER_BITS = 7
COUNT_BITS = 7
SLOT_BITS = 5
NUMBERS = 1 << NUMBER_BITS
MOST_WORDS = (1 << COUNT_BITS) - 1
#: One slot is always the scratch space of the frame that is arriving.
WINDOW = (1 << SLOT_BITS) - 1

# The fields of the header word.
NUMBER = slice(0, NUMBER_BITS)
CONTROL = 7
COUNT = slice(8, 8 + COUNT_BITS)
FLAG = 15

#: In the address word of an access, the bit that makes it a write.
WRITE = 15
STATUS_WORDS = 2

_HEAD = struct.Struct("<HH")
_CRC_BYTES = 4
OVERHEAD_BYTES = _HEAD.size + _CRC_BYTES
#: Outlasts any frame that the board may be in the middle of, and lets its UART find the start bit again.
PADDING = b"\xff" * (OVERHEAD_BYTES + 2 * MOST_WORDS)
#: What a server sends to a second host in place of frames.
IN_USE = b"memfoam: port in use"


class Kind(Enum):
    """The kinds of request, as the header's control bit and flag."""

    SAMPLES = (False, False)
    BUS = (False, True)
    POLL = (True, False)
    REPLAY = (True, True)


class Frame(NamedTuple):
    """In a reply, `control` marks a status and `flag` says that the board is claimed."""

    control: bool
    flag: bool
    number: int
    payload: bytes = b""

    def encode(self, sync: int) -> bytes:
        words, odd = divmod(len(self.payload), 2)
        if odd or words > MOST_WORDS:
            raise ValueError(f"a frame holds up to {MOST_WORDS} whole words, not {len(self.payload)} bytes")
        header = self.number % NUMBERS | self.control << CONTROL | words << COUNT.start | self.flag << FLAG
        frame = _HEAD.pack(sync, header) + self.payload
        return frame + zlib.crc32(frame[2:]).to_bytes(_CRC_BYTES, "little")


def request(kind: Kind, number: int, payload: bytes = b"") -> bytes:
    control, flag = kind.value
    return Frame(control, flag, number, payload).encode(REQUEST_SYNC)


class Status(NamedTuple):
    """The bytes of a status's payload. `version` comes first in every version of the protocol."""

    version: int
    dims: int
    tag: int
    expected: int


class Decoder:
    """Finds the undamaged frames in a stream of bytes, however it is cut into pieces."""

    def __init__(self, sync: int = REPLY_SYNC) -> None:
        self._sync = sync.to_bytes(2, "little")
        self._held = b""

    def feed(self, data: bytes) -> list[Frame]:
        self._held += data
        return self._scan(patient=True)

    def flush(self) -> list[Frame]:
        """For a quiet line: the frames that are held up behind a header whose count is damaged."""
        return self._scan(patient=False)

    def _scan(self, patient: bool) -> list[Frame]:
        held, frames, position = self._held, [], 0
        unfinished = None
        while (start := held.find(self._sync, position)) >= 0:
            position = start + 1
            header = int.from_bytes(held[start + 2 : start + _HEAD.size], "little")
            end = start + OVERHEAD_BYTES + 2 * (header >> COUNT.start & MOST_WORDS)
            crc = end - _CRC_BYTES
            if end > len(held):
                unfinished = start if unfinished is None else unfinished
                if patient:
                    break
            elif zlib.crc32(held[start + 2 : crc]) == int.from_bytes(held[crc:end], "little"):
                control, flag = bool(header >> CONTROL & 1), bool(header >> FLAG & 1)
                frames.append(Frame(control, flag, header % NUMBERS, held[start + _HEAD.size : crc]))
                position, unfinished = end, None
        # The last byte may be the first half of a sync word.
        self._held = held[max(position, len(held) - 1) if unfinished is None else unfinished :]
        return frames
