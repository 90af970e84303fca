"""Running a board's own stimulus at full rate, and checking all that it learned and answered."""

import time
from dataclasses import dataclass, replace

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ..sw_model import formats as f
from ..sw_model import stimulus
from ..sw_model.build import LANE_BITS
from ..sw_model.device import Codes, Settings, Words
from ..sw_model.errors import MemfoamError
from ..sw_model.model import Model
from .driver import Driver, reads, writes

BLOCK = 1 << stimulus.BLOCK_BITS
EPOCHS = 6
UNLABELLED_EPOCHS = 2
MOST_SAMPLES = 1 << 26  #: The model works through them in memory.
FORGETTING = 0x1357_9BDF
POLL_SECONDS = 0.05
_step = njit(stimulus.step)


@dataclass(frozen=True)
class Outcome:
    samples: int
    clocks: int
    clock_mhz: int
    refresh: int
    moments_match: bool
    labels_match: bool

    @property
    def samples_per_clock(self) -> float:
        return self.samples / self.clocks


@njit
def _states(seeds: NDArray[np.int64], turns: int) -> NDArray[np.int64]:
    states = np.empty((turns, len(seeds)), np.int64)
    for generator, state in enumerate(seeds):
        for turn in range(turns):
            states[turn, generator], state = state, _step(state)
    return states


def stimulus_codes(turns: int, dims: int, lanes: int) -> Codes:
    """What the board offers its core, as samples of shape (turns × lanes, dims)."""
    states = _states(np.array(stimulus.seeds(dims * lanes)), turns)
    codes = stimulus.sample(states.astype("<u4").view("<u2")[:, : dims * lanes]).astype(np.int16)
    if lanes > 1:
        codes &= -1 << f.WORD_BITS - LANE_BITS
    return codes.reshape(-1, dims)


def checksum(results: Words, lanes: int) -> list[int]:
    low = np.cumsum(stimulus.mixed(results.reshape(-1, lanes).T.astype(np.int64)), dtype=np.uint16)
    return [int(low[-1]), int(low.sum(dtype=np.uint16))]


def selftest(driver: Driver, samples: int | None = None) -> Outcome:
    """Stream about `samples`, by default six epochs, at the least power of two for a refresh that never stalls.

    The board forgets whatever it had learned.
    """
    design, lanes = driver.design, driver.lanes
    refresh = 1 << (driver.min_refresh - 1).bit_length()
    blocks = -(-(EPOCHS * refresh if samples is None else samples) // (BLOCK * lanes))
    most = min(
        f.WORD_MASK, (1 << 2 * f.WORD_BITS) // (BLOCK * driver.period) - 1, MOST_SAMPLES // (BLOCK * lanes)
    )
    least = UNLABELLED_EPOCHS * refresh // (BLOCK * lanes) + 1
    if not least <= blocks <= most:
        raise MemfoamError(
            f"this board's self-test takes {least * BLOCK * lanes:,} to {most * BLOCK * lanes:,} samples"
        )
    settings = replace(Settings.after_reset(design), refresh=refresh, forgetting=FORGETTING)
    driver.load(settings)
    driver.access(writes(wide=1, test_blocks=blocks))

    model = Model(design)
    model.load(settings)
    expected = checksum(model.learn(stimulus_codes(blocks * BLOCK, design.dims, lanes)).results, lanes)

    while driver.access(reads("test_blocks"))[0]:
        time.sleep(POLL_SECONDS)
    names = "clock_mhz", "test_clocks_low", "test_clocks_high", "test_sum_low", "test_sum_high"
    clock_mhz, clocks_low, clocks_high, *sums = driver.access(reads(*names)).tolist()
    moments_match = np.array_equal(driver.snapshot().moments, model.snapshot().moments)
    clocks = clocks_high << f.WORD_BITS | clocks_low
    return Outcome(blocks * BLOCK * lanes, clocks, clock_mhz, refresh, moments_match, sums == expected)
