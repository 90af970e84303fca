"""A serial line to a simulated board on which time is counted in bits, so that runs repeat exactly."""

import struct
import subprocess
from collections import deque
from collections.abc import Sequence
from random import Random
from typing import Self

from ..sw_model.formats import BAUD
from .link import Link, Request, Samples
from .virtual_board import CLOCKS_PER_BIT, Design, board_simulator

#: How long an FTDI bridge holds back a short reply.
BRIDGE_SECONDS = 0.016
_BITS_PER_BYTE = 10
_STEP_SECONDS = 0.0005
_STEP = struct.Struct("=dIII4x")
_COUNT = struct.Struct("=I")


class SimulatedLine:
    """A `Port` on which the board runs only while the host reads or pauses.

    The board talks at `baud`, and all that it sends reaches the host `delay` seconds later.
    """

    name = "the simulated line"

    def __init__(
        self,
        description: str,
        design: Design,
        baud: int = BAUD,
        delay: float = BRIDGE_SECONDS,
        clocks_per_bit: float = CLOCKS_PER_BIT,
    ) -> None:
        self.baud, self._delay, self._clock_hz = baud, delay, baud * clocks_per_bit
        self._seconds, self._unsent, self._resetting = 0.0, b"", False
        self._in_bridge: deque[tuple[float, bytes]] = deque()
        command = [str(board_simulator(description, design)), "lockstep", str(clocks_per_bit)]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def write(self, data: bytes) -> None:
        self._unsent += data

    def read(self) -> bytes:
        self._step()
        data = b""
        while self._in_bridge and self._in_bridge[0][0] <= self._seconds:
            data += self._in_bridge.popleft()[1]
        return data

    def now(self) -> float:
        return self._seconds

    def set_baud(self, baud: int) -> None:
        """Change the host's rate; the board keeps its own."""
        self.baud = baud

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()

    def pause(self, seconds: float) -> None:
        """Let time pass while the host does nothing."""
        end = self._seconds + seconds
        while self._seconds < end:
            self._step()

    def reset_board(self) -> None:
        self._resetting = True

    def _step(self) -> None:
        commands, answers = self._process.stdin, self._process.stdout
        assert commands is not None
        assert answers is not None
        byte_times = max(1, round(_STEP_SECONDS * self.baud / _BITS_PER_BYTE))
        step = _STEP.pack(self._clock_hz / self.baud, byte_times, len(self._unsent), self._resetting)
        commands.write(step + self._unsent)
        commands.flush()
        self._unsent, self._resetting = b"", False
        self._seconds += byte_times * _BITS_PER_BYTE / self.baud
        (length,) = _COUNT.unpack(answers.read(_COUNT.size))
        if length:
            self._in_bridge.append((self._seconds + self._delay, answers.read(length)))


def line_efficiency(line: SimulatedLine, samples: Samples, setup: Sequence[Request] = ()) -> float:
    """The share of the line's bit times that `samples` fill, from the first sent to the last result back.

    `setup` is exchanged beforehand, untimed. One round trip is included, so send 200,000 words or more.
    """
    link = Link(line, Random(0))
    link.exchange(setup)
    start = line.now()
    link.exchange([samples])
    return samples.codes.nbytes * _BITS_PER_BYTE / line.baud / (line.now() - start)
