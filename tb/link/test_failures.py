"""Each failure is named, in one line, within five simulated seconds."""

from contextlib import contextmanager
from random import Random

import pytest

from memfoam.hw import link as host
from memfoam.hw.link import Accesses, Link
from memfoam.sw_model import frames
from memfoam.sw_model.errors import MemfoamError
from tb.link.faults import Damage, Tampered
from tb.link.stand_in import STALL, line_to, samples


@pytest.fixture
def line():
    with line_to() as line:
        yield line


@contextmanager
def named(line, message):
    start = line.now()
    with pytest.raises(MemfoamError, match=message) as raised:
        yield
    assert line.now() - start < 5
    assert "\n" not in str(raised.value)


def nothing(_data):
    return b""


@pytest.mark.parametrize("reads", [0, 3, 40, 130])
@pytest.mark.parametrize("earlier_frames", [0, 127])
def test_a_reset_mid_run(line, reads, earlier_frames):
    """After 127 frames and the claim, the next number is 0: the one that a fresh board accepts."""
    port = Tampered(line)
    link = Link(port, Random(0))
    link.exchange([samples(earlier_frames, per_frame=1)])
    countdown = iter(range(reads, -(10**9), -1))

    def resetting(data):
        if next(countdown) == 1:
            line.reset_board()
        return data

    port.inbound = resetting
    if not reads:
        line.reset_board()
    with named(line, "was reset"):
        link.exchange([samples(20_000)])
    with named(line, "earlier exchange"):
        link.exchange([samples(1)])


@pytest.mark.parametrize("direction", ["inbound", "outbound"])
def test_a_cut_wire(line, direction):
    port = Tampered(line)
    link = Link(port, Random(0))
    setattr(port, direction, nothing)
    with named(line, "stopped answering"):
        link.exchange([samples(5000)])


def test_a_hopeless_line(line):
    port = Tampered(line)
    link = Link(port, Random(0))
    port.outbound = Damage(1, rate=0.04, faults=["flip"])
    with named(line, "almost no frame gets through"):
        link.exchange([samples(5000)])


def test_a_core_that_never_finishes(line, monkeypatch):
    monkeypatch.setattr(host, "STUCK_SECONDS", 0.2)
    link = Link(line, Random(0))
    with named(line, "finished nothing"):
        link.exchange([Accesses([(STALL, 0xFFFF)]), samples(100)])


@pytest.mark.parametrize(
    ("board", "asked"), [(3_000_000, 115_200), (3_000_000, 2_000_000), (1_000_000, 2_000_000)]
)
def test_the_wrong_baud_rate(board, asked):
    with line_to(baud=board) as line:
        line.set_baud(asked)
        with named(line, f"talks at {board} baud, not {asked}"):
            Link(line, Random(0))


def test_a_silent_port(line):
    with named(line, "does not answer"):
        Link(Tampered(line, outbound=nothing), Random(0))


def test_a_design_that_chatters(line):
    with named(line, "not memfoam's.*another design"):
        Link(Tampered(line, nothing, lambda _: b"Hello, world\r\n"), Random(0))


def test_a_design_that_echoes(line):
    wire = []
    port = Tampered(line, lambda data: wire.append(data) or b"", lambda _: wire.pop(0) if wire else b"")
    with named(line, "echoes.*another design"):
        Link(port, Random(0))


def test_another_protocol_version(line, monkeypatch):
    monkeypatch.setattr(frames, "VERSION", 2)
    with named(line, "version 1 and this memfoam version 2"):
        Link(line, Random(0))
