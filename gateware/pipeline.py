"""Small tools for writing deep pipelines that close timing.

Those that make registers must be called outside any `m.If`, or the registers would load only under it.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from operator import or_
from typing import Any

from amaranth import Const, Module, Mux, Signal, Value


def register(shape: Any, name: str | None = None) -> Any:
    """A data register. It has no reset, which keeps the reset net small: only control state needs one."""
    return Signal(shape, reset_less=True, name=name, src_loc_at=1)


def delayed(m: Module, value: Any, clocks: int = 1, shape: Any = None) -> Any:
    """`value` as it was `clocks` clocks ago, cut to `shape` if one is given."""
    for _ in range(clocks):
        later = Signal(value.shape() if shape is None else shape, reset_less=True, name="delayed")
        m.d.sync += later.eq(value)
        value = later
    return value


def aligned(m: Module, value: Any, clocks: int = 1, *, steady: bool) -> Any:
    """`value`, for use `clocks` clocks later. A `steady` one is still there, and needs no registers."""
    return value if steady else delayed(m, value, clocks)


def held(m: Module, value: Any, when: Any, shape: Any = None) -> Any:
    """`value` as it was on the latest clock with `when` high."""
    kept = Signal(value.shape() if shape is None else shape, reset_less=True, name="held")
    with m.If(when):
        m.d.sync += kept.eq(value)
    return kept


def pulses(m: Module, first: Any, clocks: int) -> list[Any]:
    """`first`, then the same after each of `clocks` clocks. Unlike `delayed`, a reset clears them."""
    chain = [first]
    for _ in range(clocks):
        chain.append(Signal(name="pulse"))
        m.d.sync += chain[-1].eq(chain[-2])
    return chain


def count(m: Module, start: Any, first: Any, last: Any, shape: Any, pace: int = 1) -> tuple[Any, Any, Any]:
    """After `start`, count from `first` to `last`, holding each value for `pace` clocks.

    Returns the count, a pulse on the first clock of each value, and a pulse on the last clock of all.
    """
    value, beat = Signal(shape, reset_less=True, name="count"), Signal(name="beat")
    advance = pulses(m, beat, pace - 1)[-1]
    at_last = value == last
    m.d.sync += beat.eq(start | (advance & ~at_last))
    with m.If(start):
        m.d.sync += value.eq(first)
    with m.Elif(advance):
        m.d.sync += value.eq(value + 1)
    return value, beat, advance & at_last


def every(m: Module, clocks: int) -> Any:
    """A pulse every `clocks` clocks."""
    if clocks == 1:
        return Const(1)
    left, pulse = Signal(range(clocks)), Signal()
    m.d.sync += [left.eq(Mux(pulse, 0, left + 1)), pulse.eq(left == clocks - 2)]
    return pulse


def gated(value: Any, enable: Any) -> Any:
    """`value` if `enable`, otherwise zero."""
    bits = Value.cast(value)
    mask = enable.replicate(len(bits))
    return bits & (mask.as_signed() if bits.shape().signed else mask)


def either(values: Sequence[Any]) -> Any:
    """Bitwise OR: with `gated`, a multiplexer that has no priority chain."""
    return reduce(or_, values, Const(0, 0))


def lookup(m: Module, index: Any, table: Sequence[int], shape: Any) -> Any:
    """`table[index]` in logic, with no latency; a constant if all its entries are alike."""
    if len(set(table)) == 1:
        return Const(table[0], shape)
    entry = Signal(shape)
    with m.Switch(index):
        for position, value in enumerate(table):
            with m.Case(position):
                m.d.comb += entry.eq(value)
    return entry


class Steps:
    """A one-hot state machine, written like `m.FSM`. The first step is the one after reset.

    Yosys does not recode a state register that has an initial value, so `m.FSM` stays binary and its
    decoding lands on the critical path.
    """

    def __init__(self, m: Module) -> None:
        self._m = m
        self._active: dict[str, Any] = {}
        self._declared: list[str] = []
        self._moves: list[tuple[str, str, int, Any]] = []

    def __enter__(self) -> "Steps":
        return self

    def __getitem__(self, name: str) -> Any:
        """High while the machine is in that step."""
        if name not in self._active:
            self._active[name] = Signal(init=not self._active, name=f"in_{name}")
        return self._active[name]

    @contextmanager
    def step(self, name: str) -> Iterator[None]:
        self._declared.append(name)
        with self._m.If(self[name]):
            yield

    def go(self, name: str, after: int = 0) -> None:
        """Move to `name`, resting in no step for `after` clocks on the way. Moves must exclude each other."""
        taken = Signal(name=f"to_{name}")
        self._m.d.comb += taken.eq(1)
        self._moves.append((self._declared[-1], name, after, taken))

    def __exit__(self, failure: object, *_: object) -> None:
        if failure:
            return
        m = self._m
        entering: dict[str, list[Any]] = {name: [] for name in self._declared}
        for _source, target, after, taken in self._moves:
            entering[target].append(pulses(m, taken, after)[-1])
        for name in self._declared:
            leaving = either([taken for source, _, _, taken in self._moves if source == name])
            m.d.sync += self[name].eq(either(entering[name]) | (self[name] & ~leaving.any()))
