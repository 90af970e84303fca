"""An unbounded proof, by induction, that the frame receiver does what the protocol says for any input."""

import pytest
from amaranth import Cat, Const, Module, Mux, Signal
from amaranth.hdl import Assert, Assume, Cover
from amaranth.lib import wiring
from amaranth.lib.wiring import In

from memfoam.gateware import link_receiver
from memfoam.gateware.link_buffer import TURNS
from memfoam.gateware.pipeline import delayed
from memfoam.sw_model import frames
from tb.formal import opened, prove

GAP = 9
POLYNOMIAL = 0xEDB88320
HUNT, BODY, CRC = range(3)


class Checked(wiring.Component):
    """The protocol, restated with no pipelining, beside the receiver.

    Each word of a frame is stored once, in order, in the slot of the frame that is expected. That number
    advances, and a poll or a replay is announced, exactly when an undamaged frame calls for it.
    """

    valid: In(1)
    bit: In(1)
    done: In(1)

    def elaborate(self, platform):
        m = Module()
        dut = link_receiver.FrameReceiver()
        m.submodules.dut, inner = opened(dut)
        buffer, arrivals = dut.buffer, dut.arrivals

        # The UART leaves a gap after each byte, and the buffer answers within its round.
        in_byte, gap, waited = Signal(3), Signal(range(GAP + 1)), Signal(range(TURNS + 2))
        last, settled = self.valid & (in_byte == 7), gap == 0
        m.d.sync += [in_byte.eq(in_byte + self.valid), gap.eq(Mux(last, GAP, gap - ~settled))]
        m.d.sync += waited.eq(Mux(buffer.request & ~self.done, waited + 1, 0))
        m.d.comb += [Assume(settled | ~self.valid), Assume(~self.done | (waited != 0))]
        m.d.comb += Assume(self.done | (waited != TURNS))
        m.d.comb += [dut.i.valid.eq(self.valid), dut.i.bit.eq(self.bit), dut.i.last.eq(last)]
        m.d.comb += buffer.done.eq(self.done)

        phase, octets, heard, crc = Signal(2), Signal(2), Signal(32), Signal(32)
        header, at_header, left = Signal(16), Signal(), Signal(frames.COUNT_BITS)
        expected = Signal(frames.NUMBER_BITS)
        store_due, store_index = Signal(), Signal(frames.COUNT_BITS)
        due = {name: Signal(name=f"{name}_due") for name in ("poll", "replay", "damaged")}
        now_heard = Cat(heard[1:], self.bit)
        with m.If(self.valid):
            m.d.sync += heard.eq(now_heard)
            with m.If(phase == BODY):
                m.d.sync += crc.eq(crc >> 1 ^ Mux(crc[0] ^ self.bit, POLYNOMIAL, 0))
        with m.If(last):
            m.d.sync += octets.eq(octets + 1)
            with m.If(phase == HUNT):
                m.d.sync += [octets.eq(0), crc.eq(-1), at_header.eq(1), left.eq(0)]
                with m.If(now_heard[16:] == frames.REQUEST_SYNC):
                    m.d.sync += phase.eq(BODY)
            with m.Elif((phase == BODY) & (octets == 1)):
                now_left = Mux(at_header, now_heard[16:][frames.COUNT], (left - 1)[: frames.COUNT_BITS])
                m.d.sync += [octets.eq(0), at_header.eq(0), left.eq(now_left)]
                m.d.sync += [store_due.eq(1), store_index.eq(left), phase.eq(Mux(now_left == 0, CRC, BODY))]
                with m.If(at_header):
                    m.d.sync += header.eq(now_heard[16:])
            with m.Elif((phase == CRC) & (octets == 3)):
                m.d.sync += [phase.eq(HUNT), heard.eq(0)]
                with m.If(now_heard != ~crc):
                    m.d.sync += due["damaged"].eq(1)
                with m.Elif(header[frames.CONTROL]):
                    m.d.sync += [due["poll"].eq(~header[frames.FLAG]), due["replay"].eq(header[frames.FLAG])]
                with m.Elif(header[frames.NUMBER] == expected):
                    m.d.sync += expected.eq(expected + 1)

        # Nothing happens that is not due, it happens once, and all of it happens before the next bit.
        with m.If(buffer.request):
            m.d.comb += Assert(store_due & (buffer.data == heard[16:]) & (buffer.index == store_index))
            m.d.comb += Assert(buffer.slot == expected[: frames.SLOT_BITS])
            with m.If(self.done):
                m.d.sync += store_due.eq(0)
        for name, pulse in {"poll": arrivals.poll, "replay": arrivals.replay, "damaged": dut.damaged}.items():
            with m.If(pulse):
                m.d.comb += Assert(due[name] & (arrivals.number == header[frames.NUMBER]))
                m.d.sync += due[name].eq(0)
        expected_before = delayed(m, arrivals.expected)
        with m.If(arrivals.expected != expected):
            m.d.comb += Assert(~settled & (arrivals.expected == expected_before))
        with m.If(settled):
            m.d.comb += Assert(~store_due & ~Cat(due.values()).any())
        m.d.comb += Cover(buffer.request & self.done)

        # For the induction: between bytes, the receiver's state follows from the protocol's.
        m.d.comb += Assert((gap <= GAP) & (phase <= CRC) & (settled | (in_byte == 0)))
        m.d.comb += Assert((phase != BODY) | (octets <= 1) & (at_header == (left == 0)))
        with m.If(settled):
            steps = {
                "in_hunt": phase == HUNT,
                "in_collect": phase == BODY,
                "in_crc_low": (phase == CRC) & ~octets[1],
                "in_crc_high": (phase == CRC) & octets[1],
            }
            for name in (name for name in inner if name.startswith("in_")):
                m.d.comb += Assert(inner[name] == steps.get(name, 0))
            m.d.comb += Assert((inner["word"] == heard[16:]) & (inner["checking"] == (phase == CRC)))
            with m.If(phase != HUNT):
                m.d.comb += Assert((inner["high_byte"] == octets[0]) & (inner["index"] == left))
                m.d.comb += Assert(inner["at_header"] == at_header)
                with m.If(~at_header):
                    held = Cat(inner["number"], inner["control"], inner["flag"])
                    m.d.comb += Assert(held == Cat(header[: frames.CONTROL + 1], header[frames.FLAG]))
            with m.If(phase == BODY):
                m.d.comb += Assert((inner["crc.crc"] == ~crc) & ~inner["wrong"])
            with m.If(phase == CRC):
                m.d.comb += Assert(~at_header)
                with m.Switch(Cat(in_byte, octets)):
                    for seen in range(32):
                        with m.Case(seen):
                            right = heard[32 - seen :] == ~crc[:seen] if seen else Const(1)
                            m.d.comb += Assert(inner["wrong"] == ~right)
                            m.d.comb += Assert(~right | (inner["crc.crc"][: 32 - seen] == ~crc[seen:]))
        return m


def test_the_receiver_neither_loses_repeats_nor_reorders():
    prove(Checked(), depth=12, cover_depth=70)


def test_the_proof_fails_for_a_receiver_that_skips_the_crc(monkeypatch, tmp_path):
    real = link_receiver.serial_crc

    def always_right(m, **inputs):
        real(m, **inputs)
        return inputs["bit"]

    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(link_receiver, "serial_crc", always_right)
    with pytest.raises(pytest.fail.Exception, match="failed assertion"):
        prove(Checked(), depth=12)
