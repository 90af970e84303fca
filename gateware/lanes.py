"""Many samples a clock: each lane counts its codes for an epoch, and labels from its own copy of the map."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, signed
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ..sw_model import formats as f
from ..sw_model.build import LANE_BITS, Build
from .conditioner import Conditioner
from .mapper import painting
from .pipeline import count, delayed, either, gated, held, pulses, register
from .primitives import Ram
from .recurrence import WORD

CODES = 1 << LANE_BITS
#: A read misses the writes of this many samples before it, so their counts are forwarded.
HAZARD = Ram.delay + 1


class Histogram(wiring.Component):
    """Counts a code every clock in bank `bank`, while the other bank is read and cleared.

    `count` follows `drained` by `delay` clocks. With `wiping`, both banks are cleared.
    """

    delay = Ram.delay + 1

    def __init__(self, most: int) -> None:
        flags = {name: In(1) for name in ("valid", "bank", "draining", "wiping")}
        super().__init__(
            flags | {"code": In(LANE_BITS), "drained": In(LANE_BITS), "count": Out(range(most + 1))}
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        banks = [Ram(self.count.shape(), CODES) for _ in range(2)]
        key, counted = Cat(self.code, self.bank), register(self.count.shape(), "counted")
        # A count may come from far across the chip, so its source is chosen a clock before it arrives.
        bank = delayed(m, self.bank, Ram.delay - 1)
        latest, *earlier = (
            delayed(m, delayed(m, self.valid, age) & (key == delayed(m, key, age)), Ram.delay - 1)
            for age in range(1, HAZARD + 1)
        )
        forwarded, missed = Const(0), latest | Cat(earlier).any()
        for age, same in reversed(list(enumerate(earlier))):
            forwarded = Mux(same, delayed(m, counted, age), forwarded)
        sources = [
            delayed(m, gated(forwarded, ~latest)),
            gated(counted, delayed(m, latest)),
            *(gated(ram.read_data, delayed(m, ~missed & (bank == n))) for n, ram in enumerate(banks)),
        ]
        m.d.sync += counted.eq(either(sources) + 1)
        m.d.comb += self.count.eq(delayed(m, Mux(delayed(m, bank), banks[0].read_data, banks[1].read_data)))

        valid, code, written = (delayed(m, value, HAZARD) for value in (self.valid, self.code, self.bank))
        clearing, cleared = delayed(m, self.draining), delayed(m, self.drained)
        for number, ram in enumerate(banks):
            m.submodules[f"bank_{number}"] = ram
            counts = valid & (written == number)
            m.d.comb += ram.read_address.eq(Mux(self.bank == number, self.code, self.drained))
            clears = clearing & ((self.bank != number) | self.wiping)
            m.d.comb += ram.write(Mux(counts, code, cleared), Mux(counts, counted, 0), counts | clears)
        return m


class Lanes(wiring.Component):
    """`results` follow `codes` by `latency` clocks. `learn`, `label` and `flush` come a clock after `codes`.

    A flush streams every code through the core's conditioner as a `sample`, with how many `copies` the lanes
    counted, and takes at most `clocks`. The rounded terms of a code are the same however often it comes, so
    the sums are exactly those of one lane. A flush that `closes` no epoch also notes each code's `cell`.
    """

    latency = 2

    def __init__(self, build: Build) -> None:
        self._build = build
        self.clocks = CODES * build.fold + build.fold + 16
        flags = {
            name: In(1) for name in ("learn", "label", "flush", "closes", "turn", "bank", "wiping", "on_map")
        }
        super().__init__(
            flags
            | {
                "codes": In(data.ArrayLayout(signed(LANE_BITS), build.lanes)),
                "results": Out(data.ArrayLayout(f.WORD_BITS, build.lanes)),
                "answered": Out(1),
                "paint": In(painting(build.design)),
                "sample": Out(WORD),
                "draining": Out(1),  # these two come a clock after `sample`, like the intake's
                "drained": Out(1),
                "copies": Out(range(f.MAX_REFRESH + 1)),  # this comes with the conditioner's outputs
                "cell": In(build.design.grid.bits),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        build = self._build
        filling, waiting = Signal(), Signal()
        # Wait for the last counts to be written, then for a turn.
        flushed = pulses(m, self.flush, HAZARD + 2)[-1]
        m.d.sync += [filling.eq(filling ^ self.flush), waiting.eq(flushed | (waiting & ~self.turn))]
        code, draining, _ = count(m, waiting & self.turn, 0, CODES - 1, LANE_BITS, build.fold)

        # The counts take longer to add up than a sample takes to be conditioned, by a whole number of turns.
        levels = exact_log2(build.lanes)
        summed = 1 + Histogram.delay + levels
        lag = -(-max(summed - Conditioner.delay, 0) // build.fold) * build.fold
        at = pulses(m, draining, lag + Conditioner.delay + 1)
        m.d.comb += self.sample.eq(delayed(m, code, lag) << f.WORD_BITS - LANE_BITS)
        m.d.comb += [
            self.draining.eq(at[lag + 1]),
            self.drained.eq(at[lag + 1] & delayed(m, code.all(), lag + 1)),
        ]
        cell = delayed(m, self.cell, Conditioner.delay - Conditioner.cell_delay)
        # Only while no sample can come, since a read of a word that is being written is undefined.
        noting = at[-1] & held(m, ~self.closes, self.flush)
        place = delayed(m, Cat(cell, ~self.on_map)), delayed(m, code, len(at) - 1), noting

        paint = [delayed(m, value) for value in (self.paint.address, self.paint.result, self.paint.write)]
        counts = []
        for lane, (own, result) in enumerate(zip(self.codes, self.results, strict=True)):
            m.submodules[f"histogram_{lane}"] = histogram = Histogram(f.MAX_REFRESH // build.lanes)
            m.d.comb += [
                histogram.valid.eq(self.learn),
                histogram.code.eq(delayed(m, own)),
                histogram.bank.eq(filling),
            ]
            m.d.comb += [histogram.draining.eq(at[1]), histogram.drained.eq(delayed(m, code))]
            m.d.comb += histogram.wiping.eq(delayed(m, self.wiping))
            counts.append(histogram.count)

            # A code that is off the map points into a half of the RAM that is never written, and so reads 0.
            m.submodules[f"cells_{lane}"] = cells = Ram(len(place[0]), CODES, hasty=True)
            m.submodules[f"map_{lane}"] = copy = Ram(f.WORD_BITS, 4 * build.design.cells, hasty=True)
            m.d.comb += [
                *cells.write(place[1], place[0], place[2]),
                *copy.write(*paint),
                cells.read_address.eq(own),
            ]
            m.d.comb += copy.read_address.eq(Cat(cells.read_data[:-1], self.bank, cells.read_data[-1]))
            m.d.comb += result.eq(copy.read_data)
        for _ in range(levels):
            counts = [delayed(m, one + other) for one, other in zip(counts[::2], counts[1::2], strict=True)]
        m.d.comb += self.copies.eq(delayed(m, counts[0], lag + Conditioner.delay - summed))
        m.d.sync += self.answered.eq(self.label)
        return m
