"""Between Python's integers and the words that the model keeps its moments in."""

import numpy as np

from memfoam.sw_model import formats as f
from memfoam.sw_model.device import to_words


def as_moments(integers):
    words = to_words(integers).T.astype(np.int64, order="C")
    words[-1] = words[-1].astype(np.int16)
    return words


def as_integers(moments):
    return [sum(word << f.WORD_BITS * n for n, word in enumerate(words)) for words in moments.T.tolist()]


def signed_integers(rng, count, bits):
    """Of that many bits, with the extremes that carry furthest among them."""
    limit = 1 << bits - 1
    return [rng.choice([-limit, -1, 0, limit - 1, *[rng.randrange(-limit, limit)] * 6]) for _ in range(count)]
