"""Finding out where a board has got to, or why there is none."""

from random import Random

from ..sw_model import frames
from ..sw_model.errors import MemfoamError
from ..sw_model.frames import Kind, Status
from .link_listener import DEAD_SECONDS, Listener
from .link_port import Port, in_use
from .link_window import WORK_TAGS

#: The longest that a board that answers polls may take over one frame.
STUCK_SECONDS = 600.0
_ROUNDS = 5
_COMMON_BAUDS = (3_000_000, 2_000_000, 1_000_000, 921_600, 460_800, 115_200)
_SECONDS_PER_BAUD = 0.15


def greet(port: Port, listener: Listener, rng: Random) -> Status:
    """The board's status, once it has finished and sent everything that an earlier host asked for.

    That host's statuses may still be on their way. They cannot match several random tags in turn.
    """
    port.write(frames.PADDING)
    for tag in rng.sample(range(WORK_TAGS, frames.NUMBERS), _ROUNDS):
        status = _idle_status(port, listener, tag)
    return status


def stuck(port: Port) -> MemfoamError:
    return MemfoamError(
        f"the board on {port.name} answers but has finished nothing for {STUCK_SECONDS:.0f} s: reset it"
    )


def _idle_status(port: Port, listener: Listener, tag: int) -> Status:
    poll = frames.request(Kind.POLL, tag)
    port.write(poll)
    last_reply = listener.seconds
    while True:
        for frame in listener.listen(lambda: poll):
            if not frame.control:
                last_reply = listener.seconds
            elif (status := listener.status(frame)).tag == tag and status.expected == frame.number:
                return status
        if frames.IN_USE in listener.stray:
            raise in_use(port.name)
        if listener.seconds_unheard > DEAD_SECONDS:
            raise _why_no_board(port, listener.stray, poll)
        if listener.seconds - last_reply > STUCK_SECONDS:
            raise stuck(port)


def _why_no_board(port: Port, stray: bytes, poll: bytes) -> MemfoamError:
    program = "program it with `memfoam build --program`"
    if poll in stray:
        return MemfoamError(f"{port.name} echoes what it is sent, so it runs another design: {program}")
    asked = port.baud
    for baud in _COMMON_BAUDS:
        if baud != asked and _answers_at(port, baud, poll):
            return MemfoamError(
                f"the board on {port.name} talks at {baud} baud, not {asked}: name it {port.name}@{baud}"
            )
    if stray:
        return MemfoamError(
            f"{port.name} sends data that are not memfoam's, so it runs another design: {program}"
        )
    return MemfoamError(f"{port.name} does not answer: check that the board is powered, and {program}")


def _answers_at(port: Port, baud: int, poll: bytes) -> bool:
    port.set_baud(baud)
    port.write(frames.PADDING + poll)
    listener = Listener(port)
    while listener.seconds < _SECONDS_PER_BAUD:
        if listener.listen(lambda: poll):
            return True
    return False
