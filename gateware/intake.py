"""When a sample may enter, and where each epoch ends."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..sw_model.formats import WORD_BITS
from .pipeline import delayed, register


class Intake(wiring.Component):
    """Admits a sample on the clock after each `turn`, and says a clock later what is to be done with it.

    An epoch's last sample waits until the previous map is drawn, so epoch e is always labelled by the map of
    epochs up to e - 2. With a refresh of 1, each sample instead goes through twice: to be learned, and then,
    once its own map is drawn, to be labelled.
    """

    valid: In(1)
    ready: Out(1)
    turn: In(1)
    room: In(1)
    locked: In(1)
    busy: Out(1)  #: From the flush of an epoch, or of a survey, until `drawn`.
    drawn: In(1)

    refresh: In(WORD_BITS)  #: Less one.
    restart: In(1)  #: Start the epoch's count afresh.
    resume: In(1)  #: Carry on with `resume_left` samples to go, less one.
    resume_left: In(WORD_BITS)
    left: Out(WORD_BITS)
    survey: In(1)  #: Flush on the next turn, but leave the epoch open.

    learn: Out(1)
    label: Out(1)
    flush: Out(1)
    closes: Out(1)  #: This flush ends the epoch.
    opens: Out(1)  #: This sample is the first of its epoch.
    eager: Out(1)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        left, last, opening = register(WORD_BITS, "left"), register(1, "last"), register(1, "opening")
        is_open, learned, surveying = Signal(), Signal(), Signal()
        m.d.sync += [is_open.eq(self.turn & self.room & ~self.locked), self.eager.eq(self.refresh == 0)]
        enters = is_open & ~(last & self.busy)
        learn = self.valid & enters & ~learned
        m.d.comb += [self.ready.eq(enters & (learned | ~self.eager)), self.left.eq(left)]
        with m.If(self.valid & enters):
            m.d.sync += learned.eq(self.eager & ~learned)

        # `left` is a clock late, so that the handshake drives only a few flags.
        with m.If(self.restart | self.resume | self.learn):
            m.d.sync += left.eq(
                Mux(self.restart | self.closes, self.refresh, Mux(self.resume, self.resume_left, left - 1))
            )
        one_to_go = Mux(self.learn, Mux(self.closes, delayed(m, self.refresh == 1), left == 2), left == 1)
        reloaded, none_to_go = delayed(m, self.restart | self.resume, 2), delayed(m, left == 0)
        with m.If(reloaded):
            m.d.sync += last.eq(none_to_go)
        with m.Elif(learn):
            m.d.sync += last.eq(Mux(last, self.eager, one_to_go))
        with m.If(self.restart | self.resume | self.learn):
            m.d.sync += opening.eq(self.restart | self.closes)
        m.d.comb += self.opens.eq(self.learn & opening)

        surveys = surveying & delayed(m, self.turn)
        m.d.sync += [
            surveying.eq(self.survey | (surveying & ~surveys)),
            self.learn.eq(learn),
            self.label.eq(self.valid & self.ready),
            self.closes.eq(learn & last),
            self.flush.eq((learn & last) | surveys),
            self.busy.eq((learn & last) | self.survey | (self.busy & ~self.drawn)),
        ]
        return m
