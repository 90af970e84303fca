"""A `Device` behind a link: the registers of a board or a simulation, in the host's terms."""

from collections.abc import Sequence
from contextlib import ExitStack

import numpy as np
from numpy.typing import NDArray

from ..sw_model import formats as f
from ..sw_model import registers as r
from ..sw_model.build import Build
from ..sw_model.design import Design
from ..sw_model.device import Answers, Codes, Event, Settings, Snapshot, Survey, Tallies, Words
from ..sw_model.errors import MemfoamError
from ..sw_model.series import SERIES
from .link import Accesses, Link, Samples

Access = tuple[int, int | None]
REGISTERS = r.CORE | r.BOARD
#: The log stamps an event with the low bits of its epoch, so it is read at least this often.
EPOCHS_BETWEEN_READS = 1 << f.EVENT_EPOCH_BITS - 1
#: A slow build may stall for a whole map after each epoch, and a frame must not take so long as to seem lost.
EPOCHS_IN_A_FRAME = 8
#: A busy machine can starve our own simulator, whose death closes the port and so needs no time-out to find.
SIMULATOR_PATIENCE = 20


def reads(*names: str) -> list[Access]:
    return [(REGISTERS[name].address, None) for name in names]


def writes(**values: int) -> list[Access]:
    return [(REGISTERS[name].address, value & f.WORD_MASK) for name, value in values.items()]


def _moment_addresses(count: int) -> NDArray[np.int64]:
    return (
        r.REGIONS["moments"].address + r.MOMENT_STRIDE * np.arange(count)[:, None] + np.arange(f.MOMENT_WORDS)
    )


def _read_all(addresses: NDArray[np.int64]) -> list[Access]:
    return [(address, None) for address in addresses.ravel().tolist()]


class Driver:
    """Learns from the board what it holds. `link` may be anything that has `exchange` and `retries`."""

    def __init__(self, link: Link, resources: ExitStack | None = None) -> None:
        self._link, self._resources = link, resources or ExitStack()
        identity = ("magic", "version", "series", "terms", "dims", "lanes", "period", "min_refresh")
        magic, version, series, terms, dims, self.lanes, self.period, least = self.access(
            reads(*identity)
        ).tolist()
        if (magic, version) != (r.MAGIC, r.VERSION):
            raise MemfoamError(
                f"the board's registers are version {version}, and this program knows version {r.VERSION}; "
                "load a new bitstream with `memfoam build --program`"
            )
        self.design, self.min_refresh = Design(SERIES[series], terms, dims), least + 1
        self._settings = Settings.after_reset(self.design)
        self._start = self._seen = self._events = 0

    @classmethod
    def open(cls, name: str, build: Build) -> "Driver":
        """Connect to a port or URL, or start "sim" with that `build`."""
        with ExitStack() as resources:
            url, patience = name, 1
            if name == "sim":
                from .simulation import simulated_board

                url = resources.enter_context(simulated_board(build)).url
                patience = SIMULATOR_PATIENCE
            driver = cls(resources.enter_context(Link.open(url, patience=patience)))
            driver._resources = resources.pop_all()
        return driver

    @property
    def retries(self) -> int:
        return self._link.retries

    def access(self, accesses: Sequence[Access]) -> Words:
        """Carry out register reads and writes in order, and return what was read."""
        return self._link.exchange([Accesses(accesses)])[0]

    def load(self, settings: Settings, snapshot: Snapshot | None = None) -> None:
        accesses = writes(wide=0, **r.settings_words(settings), command=r.Command.CLEAR)
        self._settings, self._start, self._seen, self._events = settings, 0, 0, 0
        if snapshot is not None:
            for addresses, words in zip(
                self._layout(), (snapshot.moments, snapshot.maps, snapshot.ids), strict=True
            ):
                accesses += zip(addresses[words != 0].tolist(), words[words != 0].tolist(), strict=True)
            accesses += writes(last_label=snapshot.last_label)
            if snapshot.phase:
                accesses += writes(left=settings.refresh - snapshot.phase - 1)
            self._seen = Tallies.of(snapshot.moments).samples
            self._start = self._seen - snapshot.phase
        self.access(accesses)

    def learn(self, samples: Codes) -> Answers:
        refresh = self._settings.refresh
        size = EPOCHS_BETWEEN_READS * refresh
        batches = [samples[start : start + size] for start in range(0, len(samples), size)]
        # Reading the log waits for the last map, so the count that follows it is complete.
        log = Accesses(_read_all(r.REGIONS["log"].address + np.arange(f.EVENT_LOG_LENGTH)) + reads("events"))
        replies = self._link.exchange(
            [request for batch in batches for request in (Samples(batch, EPOCHS_IN_A_FRAME * refresh), log)]
        )
        answers = Answers(np.concatenate([np.empty(0, np.uint16), *replies[::2]]))
        for batch, words in zip(batches, replies[1::2], strict=True):
            self._seen += len(batch)
            self._collect_events(words[:-1], int(words[-1]), answers)
        return answers

    def _collect_events(self, log: Words, total: int, answers: Answers) -> None:
        new, self._events = (total - self._events) & f.WORD_MASK, total
        kept = min(new, len(log))
        answers.lost_events += new - kept
        refresh = self._settings.refresh
        epochs, events = (self._seen - self._start) // refresh, []
        for word in log[np.arange(total - kept, total) % len(log)].tolist():
            age = (epochs - 1 - word) % (1 << f.EVENT_EPOCH_BITS)
            label = word >> f.EVENT_EPOCH_BITS & f.MAX_CATEGORIES
            events.append(
                Event(self._start + (epochs - age) * refresh, label - 1, bool(word >> f.WORD_BITS - 1))
            )
        answers.events += sorted(events)

    def survey(self) -> Survey:
        grid, scratch = self.design.grid, np.zeros(self.design.cells, np.uint16)
        cells = np.arange(grid.first, len(scratch) - grid.first)
        addresses = r.REGIONS["maps"].address + r.SCRATCH_MAP * r.MAP_STRIDE + cells
        accesses = writes(command=r.Command.SURVEY) + reads("shift", "status")
        words = self.access(accesses + _read_all(addresses) + _read_all(_moment_addresses(f.TALLIES)))
        (shift, status), scratch[cells], tallies = np.split(words, [2, 2 + len(cells)])
        return Survey(
            scratch, int(shift), bool(status & r.Status.CROWDED), Tallies.of(tallies.reshape(f.TALLIES, -1))
        )

    def evaluate(self, points: Codes, axis: int | None = None) -> NDArray[np.int64]:
        command = r.Command.DEPTH if axis is None else (r.Command.SLOPE_X, r.Command.SLOPE_Y)[axis]
        accesses = []
        for point in points.tolist():
            accesses += writes(**dict(zip(("probe_x", "probe_y"), point, strict=False)), command=command)
            accesses += reads("answer_low", "answer_high")
        return np.ascontiguousarray(self.access(accesses), "<u2").view("<i4").astype(np.int64)

    def snapshot(self) -> Snapshot:
        layout = self._layout()
        accesses = writes(command=r.Command.SURVEY) + reads("last_label", "left")
        words = self.access(accesses + [access for addresses in layout for access in _read_all(addresses)])
        (last_label, left), *parts = np.split(words, np.cumsum([2, layout[0].size, layout[1].size]))
        moments, maps, ids = (
            part.reshape(addresses.shape) for part, addresses in zip(parts, layout, strict=True)
        )
        return Snapshot(moments, maps, ids, int(last_label), self._settings.refresh - 1 - int(left))

    def close(self) -> None:
        self._resources.close()

    def _layout(self) -> list[NDArray[np.int64]]:
        """The addresses of a snapshot's moments, maps and ids."""
        maps = r.REGIONS["maps"].address + r.MAP_STRIDE * np.arange(2)[:, None] + np.arange(self.design.cells)
        ids = r.REGIONS["ids"].address + np.arange(f.MAX_CATEGORIES + 1)
        return [_moment_addresses(self.design.moments), maps, ids]
