"""The frame format and the host's decoder."""

import re
from pathlib import Path
from random import Random

import numpy as np
import pytest

from memfoam.hw.link import Accesses, Samples
from memfoam.sw_model import frames
from memfoam.sw_model.frames import REPLY_SYNC, Decoder, Frame
from tb.link.faults import Damage
from tb.link.stand_in import line_to


def random_frame(rng):
    words = rng.choice([0, 1, 2, frames.MOST_WORDS, rng.randrange(frames.MOST_WORDS)])
    # Payloads full of sync words give the decoder false starts.
    payload = b"".join(rng.choice([rng.randbytes(2), REPLY_SYNC.to_bytes(2, "little")]) for _ in range(words))
    return Frame(rng.random() < 0.5, rng.random() < 0.5, rng.randrange(frames.NUMBERS), payload)


def decode_in_pieces(data, rng):
    decoder, found, start = Decoder(), [], 0
    while start < len(data):
        length = rng.choice([1, 2, 3, rng.randrange(600)])
        found += decoder.feed(data[start : start + length])
        start += length
    return found + decoder.flush()


@pytest.mark.parametrize("length", [1, 5, 500])
@pytest.mark.parametrize("seed", range(3))
def test_the_decoder_finds_exactly_the_undamaged_frames(seed, length):
    rng = Random(seed)
    sent = [random_frame(rng) for _ in range(400)]
    data = Damage(seed, 1 / (300 + 4 * length), length)(b"".join(frame.encode(REPLY_SYNC) for frame in sent))
    intact = {
        match.start(): frame
        for frame in sent
        for match in re.finditer(re.escape(frame.encode(REPLY_SYNC)), data)
    }
    assert 100 < len(intact) != len(sent)
    assert decode_in_pieces(data, rng) == [intact[start] for start in sorted(intact)]


def test_noise_holds_no_frames_and_does_not_pile_up():
    rng, decoder = Random(1), Decoder()
    for _ in range(5000):
        assert decoder.feed(REPLY_SYNC.to_bytes(2, "little") + rng.randbytes(rng.randrange(100))) == []
        assert len(decoder._held) < len(frames.PADDING)


def test_flushing_keeps_a_frame_that_is_still_arriving():
    frame, decoder = Frame(False, True, 3, bytes(20)), Decoder()
    data = frame.encode(REPLY_SYNC)
    assert decoder.feed(data[:9]) + decoder.flush() + decoder.feed(data[9:]) == [frame]


def test_the_documented_conversation_is_what_a_board_says():
    page = (Path(__file__).parents[2] / "docs" / "protocol.md").read_text()
    lines = re.findall(r"^(host|board) +((?:[0-9a-f]{2} +)+)", page, re.MULTILINE)
    assert len(lines) >= 6
    with line_to(delay=0) as line:
        for speaker, text in lines:
            if speaker == "host":
                line.write(bytes.fromhex(text))
            else:
                assert line.read().hex(" ") == bytes.fromhex(text).hex(" ")


@pytest.mark.parametrize(
    "bad",
    [
        Samples(np.zeros((3, 2), np.int16)),
        Samples(np.zeros(3, np.int16)),
        Samples(np.zeros((3, 1))),
        Samples(np.zeros((3, 1), np.int16), per_frame=0),
        Accesses([(1 << 15, None)]),
        Accesses([(0, 1 << 16)]),
        Accesses([(0, -1)]),
    ],
)
def test_a_request_that_does_not_fit_is_refused(bad):
    with pytest.raises(ValueError, match=r"must be|does not fit"):
        list(bad.pieces(dims=1))
