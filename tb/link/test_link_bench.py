"""The gateware's end of the link at its pins, with the bench as both host and core."""

from random import Random

import cocotb
import numpy as np
import pytest
from cocotb.triggers import ClockCycles, RisingEdge

from memfoam.gateware.link import Link
from memfoam.sw_model import frames
from memfoam.sw_model.frames import Decoder, Frame, Kind, Status
from tb.link.faults import Damage
from tb.link.serial_pins import read_byte, write_bytes
from tb.simulate import parameters, receive, reset, run_bench, send, start

bench = cocotb.test(timeout_time=20, timeout_unit="ms")


def words(*values):
    return np.array(values, "<u2").tobytes()


class Surroundings:
    """The core answers with the complement of a sample's first axis, or of an access's address."""

    def __init__(self, dut):
        self.dut, self.dims, self.rng = dut, parameters()["dims"], Random(1)
        self.samples, self.accesses, self.replies, self.damaged = [], [], [], 0
        for task in (self._take_samples, self._serve_bus, self._listen, self._count_damage):
            cocotb.start_soon(task())

    async def _take_samples(self):
        while True:
            await RisingEdge(self.dut.samples__valid)
            self.samples += await receive(self.dut, "samples", 1, self.rng, stall=0.8)
            await send(self.dut, "results", [~self.samples[-1]], self.rng, idle=self.rng.choice([0, 0.99]))

    async def _serve_bus(self):
        dut = self.dut

        def access():
            return int(dut.bus__address.value), int(dut.bus__write.value), int(dut.bus__data.value)

        while True:
            await RisingEdge(dut.bus__request)
            await RisingEdge(dut.clk)
            asked = address, write, data = access()
            self.accesses.append((address, data if write else None))
            for remaining in reversed(range(self.rng.choice([1, 2, 100]))):
                dut.bus__done.value = not remaining
                dut.bus__answer.value = self.rng.getrandbits(16) if remaining else address ^ 0xFFFF
                await RisingEdge(dut.clk)
                assert (access(), dut.bus__request.value) == (asked, 0)
            dut.bus__done.value, dut.bus__answer.value = 0, 0

    async def _listen(self):
        decoder = Decoder()
        while True:
            byte = await read_byte(self.dut.tx)
            self.replies += decoder.feed(bytes([byte]))

    async def _count_damage(self):
        while True:
            await RisingEdge(self.dut.damaged)
            self.damaged += 1

    async def say(self, *data):
        """The frames that come back by the time the link falls idle."""
        self.replies = []
        await write_bytes(self.dut.rx, b"".join(data))
        idle = 0
        while idle < 3:
            await ClockCycles(self.dut.clk, 23)
            idle = 0 if self.dut.busy.value else idle + 1
        return self.replies

    def status(self, tag, number, claimed):
        return Frame(True, claimed, number, bytes(Status(frames.VERSION, self.dims, tag, number)))


async def begin(dut):
    await start(dut, clocks=4)
    return Surroundings(dut)


@bench
async def samples_pass_once_and_in_order_through_stalls(dut):
    around = await begin(dut)
    lengths = [1, frames.MOST_WORDS // around.dims, 2, 9]
    codes = [np.random.default_rng(n).integers(0, 2**16, (n, around.dims), np.uint16) for n in lengths]
    requests = [frames.request(Kind.SAMPLES, number, part.tobytes()) for number, part in enumerate(codes)]
    # One comes early and one twice.
    replies = await around.say(*(requests[number] for number in (0, 2, 1, 2, 2, 3)))
    assert around.samples == np.concatenate(codes).view(f"<u{2 * around.dims}").ravel().tolist()
    for part in codes:
        part[:, -1] = ~part[:, 0]
    assert replies == [Frame(False, False, number, part.tobytes()) for number, part in enumerate(codes)]
    assert await around.say(frames.request(Kind.REPLAY, 2)) == replies[2:]
    assert (len(around.samples), around.damaged) == (sum(lengths), 0)


@bench
async def accesses_are_carried_out_unless_cut_short(dut):
    around = await begin(dut)
    (reply,) = await around.say(frames.request(Kind.BUS, 0, words(0x7FFF, 0x8001, 0x8234, 0, 0xFFFF)))
    assert around.accesses == [(0x7FFF, None), (1, 0x8234), (0, None)]
    assert reply.payload == words(0x8000, 0x8001, 0xFFFE, 0xFFFF, 0xFFFF)
    await around.say(frames.request(Kind.SAMPLES, 1, words(1, 2, 3)))
    assert around.samples == {1: [1, 2, 3], 2: [2 << 16 | 1]}[around.dims]


@bench
async def a_reset_anywhere_in_a_frame_clears_the_claim_and_delivers_nothing(dut):
    around = await begin(dut)
    frame = frames.request(Kind.SAMPLES, 1, words(1, 2))
    for clocks in range(10, 40 * len(frame) - 20, 37):
        assert await around.say(frames.request(Kind.BUS, 0)) == [Frame(False, True, 0)]
        assert await around.say(frames.request(Kind.POLL, 5)) == [around.status(5, 1, claimed=True)]
        writing = cocotb.start_soon(write_bytes(dut.rx, frame))
        await ClockCycles(dut.clk, clocks)
        await reset(dut, clocks=4)
        await writing
        assert await around.say(b"\xff", frames.request(Kind.POLL, 6)) == [around.status(6, 0, claimed=False)]
    assert around.samples == []


@bench
async def no_damaged_frame_reaches_the_core(dut):
    around, rng = await begin(dut), Random(2)
    good = [frames.request(kind, 0, words(0x8001, 2)) for kind in (Kind.SAMPLES, Kind.BUS)]
    count = range(8 * 2 + frames.COUNT.start, 8 * 2 + frames.COUNT.stop)
    for bit in range(8 * len(good[0])):
        flipped = (int.from_bytes(good[bit % 2], "little") ^ 1 << bit).to_bytes(len(good[0]), "little")
        await write_bytes(dut.rx, flipped + frames.PADDING * (bit in count))
    assert around.damaged == 8 * (len(good[0]) - 2)
    for seed in range(100):
        frame = rng.choice(good)
        if frame not in (bad := Damage(seed, rate=0.2, length=rng.choice([1, 3]))(frame)):
            await write_bytes(dut.rx, bad + b"\xff")
    assert await around.say(frames.PADDING, frames.request(Kind.POLL, 1)) == [
        around.status(1, 0, claimed=False)
    ]
    assert around.samples == around.accesses == []


@pytest.mark.parametrize("dims", [1, 2])
def test_link(dims):
    run_bench(Link(dims), __name__, dims=dims)
