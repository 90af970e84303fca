"""The self-test's stimulus and checksum. The operators here work on integers and on Amaranth values alike."""

from typing import Any

from .formats import WORD_BITS, WORD_MASK

BLOCK_BITS = 10  #: A block is 2^10 clocks' worth of samples at full rate.
STATE_BITS = 2 * WORD_BITS
STATE_MASK = (1 << STATE_BITS) - 1


def seeds(words: int) -> list[int]:
    """One generator for every two words that the core takes at once."""
    return [0x9E37_79B9 * (number + 1) & STATE_MASK for number in range((words + 1) // 2)]


def step(state: Any) -> Any:
    """Marsaglia's 32-bit xorshift."""
    state = (state ^ state << 13) & STATE_MASK
    state = state ^ state >> 17
    return (state ^ state << 5) & STATE_MASK


def sample(noise: Any) -> Any:
    """From a random word: four flat levels, a few samples between them, and fewer far outside."""
    rare = noise >> 14 & noise >> 15 & 1
    sign = noise >> 13 & 1
    between, far = rare & noise, rare & noise >> 1 & noise >> 2 & noise >> 3
    return noise & 0xFFF | between << 12 | (noise >> 12 & 1) << 13 | (sign ^ far) << 14 | sign << 15


def mixed(results: Any) -> Any:
    """One word from the results of every lane, each rotated by its number."""
    word = 0
    for lane, result in enumerate(results):
        word = word ^ (result << lane | result >> WORD_BITS - lane) & WORD_MASK
    return word
