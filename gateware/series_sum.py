"""Coefficients times terms, summed along the stages of a recurrence."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..sw_model.build import STAGE_CLOCKS
from ..sw_model.formats import PRODUCT_DROPPED_BITS, SUM_BITS, WORD_BITS
from .pipeline import delayed, held, register
from .primitives import Multiplier, Ram, delay_line, multiply
from .recurrence import TERM_DELAY, WORD, orders

SUM = signed(SUM_BITS)


class SeriesSum(wiring.Component):
    """Evaluates one of `banks` series at every point that passes the taps.

    Coefficients are loaded in order, bank after bank, starting at the `bank` given with `rewind`. A `sum`
    follows its last term by `delay` clocks.

    With `copies_bits`, a tap that is not `evaluating` has its term multiplied by its `copies` instead, which
    lends the multipliers to the lanes.
    """

    delay = Multiplier.delay + 1

    def __init__(self, terms: int, fold: int, banks: int, copies_bits: int = 0) -> None:
        self._orders, self._fold, self._banks = orders(terms, fold), fold, banks
        tap = {"evaluating": 1, "last": 1, "lap": range(fold), "bank": range(banks), "copies": copies_bits}
        taps = wiring.Signature({name: Out(shape) for name, shape in (tap | {"term": WORD}).items()})
        super().__init__(
            {
                "taps": In(taps).array(len(self._orders)),
                "products": Out(signed(2 * WORD_BITS)).array(len(self._orders)),
                "rewind": In(1),
                "bank": In(range(banks)),
                "load": In(1),
                "coefficient": In(WORD),
                "valid": Out(1),
                "last": Out(1),
                "sum": Out(SUM),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        stage, lap = register(range(len(self._orders)), "stage"), register(range(self._fold), "lap")
        bank = register(range(self._banks), "bank")
        with m.If(self.rewind):
            m.d.sync += [stage.eq(0), lap.eq(0), bank.eq(self.bank)]
        with m.Elif(self.load):
            m.d.sync += lap.eq(lap + 1)
            with m.If((stage == len(self._orders) - 1) & (lap == len(self._orders[-1]) - 1)):
                m.d.sync += [stage.eq(0), lap.eq(0), bank.eq(bank + 1)]
            with m.Elif(lap == self._fold - 1):
                m.d.sync += [stage.eq(stage + 1), lap.eq(0)]

        loading = [self.load, stage, Cat(lap, bank), self.coefficient]
        onward = Const(0, SUM)
        for number, tap in enumerate(self.taps):
            load, target, address, coefficient = loading
            if number < len(self.taps) - 1:
                loading = [delayed(m, value) for value in loading]
            if len(address):
                ram = Ram(WORD, self._banks << len(lap))
                m.submodules[f"coefficients_{number}"] = ram
                m.d.comb += ram.write(address, coefficient, load & (target == number))
                m.d.comb += ram.read_address.eq(delayed(m, Cat(tap.lap, tap.bank), TERM_DELAY - Ram.delay))
                factor = ram.read_data
            else:
                # The loading chain strays from the multipliers, so the enable has a clock to reach them.
                factor = held(m, delayed(m, coefficient), delayed(m, load & (target == number)))
            if len(tap.copies):
                evaluating, copies = (delayed(m, value, TERM_DELAY) for value in (tap.evaluating, tap.copies))
                factor = Mux(evaluating, factor, copies)
            product = multiply(m, f"weigh_{number}", factor, tap.term)
            m.d.comb += self.products[number].eq(product)

            # The partial sum goes round with its point, and on to the next stage after the last lap.
            total, around = register(SUM, "total"), register(SUM, "around")
            first_lap = delayed(m, tap.lap == 0, TERM_DELAY + Multiplier.delay - 1) if len(lap) else 1
            m.d.sync += total.eq(around + (product >> PRODUCT_DROPPED_BITS))
            later = delay_line(m, total, STAGE_CLOCKS - 2)
            m.d.sync += around.eq(Mux(first_lap, onward, later))
            onward = later

        whole = tap.evaluating & (tap.lap == len(self._orders[-1]) - 1)
        m.d.comb += [
            self.sum.eq(total),
            self.valid.eq(delayed(m, whole, TERM_DELAY + self.delay)),
            self.last.eq(delayed(m, whole & tap.last, TERM_DELAY + self.delay)),
        ]
        return m
