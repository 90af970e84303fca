"""Exactly once and fast: the host against the gateware, on a line whose time is simulated."""

from random import Random

import pytest

from memfoam.hw.link import Accesses, Link
from memfoam.hw.simulated_line import line_efficiency
from memfoam.sw_model import frames
from memfoam.sw_model.frames import Kind
from tb.link.faults import FAULTS, Damage, Tampered
from tb.link.stand_in import REGISTERS, STALL, STALL_UNIT, Model, agrees, line_to, mixed_work, samples

READ_ALL = Accesses([(address, None) for address in range(REGISTERS)])


@pytest.mark.parametrize("dims", [1, 2])
def test_a_clean_line_needs_no_retries(dims):
    with line_to(dims) as line:
        link, model = Link(line, Random(0)), Model()
        assert link.dims == dims
        assert link.exchange([]) == []
        assert agrees(link, model, [samples(0, dims), Accesses([]), *mixed_work(dims, seed=1), READ_ALL])
        assert link.retries == 0


def retries_to_survive(dims, seed, **damage):
    outbound, inbound = Damage(2 * seed, **damage), Damage(2 * seed + 1, **damage)
    with line_to(dims) as line:
        link, model = Link(Tampered(line, outbound, inbound), Random(seed)), Model()
        for part in range(2):
            assert agrees(link, model, [*mixed_work(dims, seed + part, rounds=4), READ_ALL])
    assert min(outbound.count, inbound.count) > 0
    return link.retries


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize(("rate", "length"), [(1e-3, 1), (3e-4, 500)])
def test_each_fault_is_survived(fault, rate, length):
    retries = retries_to_survive(1, seed=1, rate=rate, length=length, faults=[fault])
    # A repeat that is longer than a frame holds the whole of the frame that it interrupts.
    assert (retries == 0) == ((fault, length) == ("repeat", 500))


@pytest.mark.parametrize("dims", [1, 2])
@pytest.mark.parametrize(("rate", "length"), [(4e-3, 1), (5e-4, 500)])
def test_all_faults_together_are_survived(dims, rate, length):
    assert retries_to_survive(dims, seed=2, rate=rate, length=length) > 0


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(10, 70))
def test_many_seeds_are_survived(seed):
    rate, length = [(4e-3, 1), (1e-3, 20), (5e-4, 500)][seed % 3]
    assert retries_to_survive(1 + seed % 2, seed, rate=rate, length=length) > 0


def test_no_damaged_frame_changes_the_board():
    rng = Random(1)
    with line_to() as line:
        for _ in range(1000):
            payload = rng.randbytes(2 * rng.choice([1, 2, rng.randrange(1, frames.MOST_WORDS + 1)]))
            # Each bears the number that the board is waiting for.
            good = frames.request(rng.choice([Kind.SAMPLES, Kind.BUS]), 0, payload)
            bad = Damage(rng.getrandbits(32), 2 / len(good), rng.choice([1, 1, 4, 40]))(good)
            if good not in bad + frames.PADDING:
                line.write(bad + frames.PADDING[: rng.choice([1, 9, len(frames.PADDING)])])
        line.write(frames.PADDING + frames.request(Kind.POLL, 0))
        line.pause(1)
        (status,) = frames.Decoder().feed(line.read())
        assert frames.Status(*status.payload).expected == 0
        assert Link(line, Random(0)).exchange([READ_ALL])[0].tolist() == [0] * REGISTERS


def test_a_stale_replay_cannot_pass_off_a_request_as_its_reply():
    with line_to() as line:
        port = Tampered(line)
        link, model = Link(port, Random(0)), Model()
        assert agrees(link, model, [samples(40, per_frame=1), Accesses([(STALL, 500)])])
        # The slots that it rewinds to are about to hold requests that the slow core has not reached.
        port.outbound = lambda data: data + frames.request(Kind.REPLAY, 12) * (len(data) > 200)
        assert agrees(link, model, [samples(31, seed=1, per_frame=1)])


@pytest.mark.parametrize("dims", [1, 2])
def test_samples_fill_the_line(dims):
    with line_to(dims) as line:
        efficiency = line_efficiency(line, samples(200_000 // dims, dims))
    print(f"{dims}-D samples fill {efficiency:.1%} of the line")
    assert 0.94 < efficiency < 0.97


def test_nothing_overflows_while_the_host_pauses():
    rng, backlogs = Random(1), []

    def pausing(data):
        backlogs.append(len(data))
        if rng.random() < 0.03:
            line.pause(0.1)
        return data

    with line_to() as line:
        link = Link(Tampered(line, inbound=pausing), Random(0))
        assert agrees(link, Model(), [samples(60_000)])
    assert link.retries == 0
    assert 8000 < max(backlogs) < 8400


def test_a_slow_simulator_with_long_stalls_is_not_taken_for_dead():
    with line_to(baud=100_000 // 4) as line:
        link, model = Link(line, Random(0)), Model()
        stalling, running = Accesses([(STALL, 200_000 // STALL_UNIT)]), Accesses([(STALL, 0)])
        assert agrees(link, model, [stalling, samples(8), running, samples(6000)])
        assert link.retries == 0
        assert line.now() > 16


@pytest.mark.parametrize("cut", [0, 1, 100])
def test_a_new_host_carries_on_after_a_killed_one(cut):
    """The old one leaves slow work, statuses that nobody has read, and part of a frame."""
    with line_to() as line:
        model, abandoned = Model(), samples(20 * frames.MOST_WORDS)
        assert agrees(Link(line, Random(0)), model, [Accesses([(STALL, 20)])])
        # An idle board's answers to every tag, which the new host must not take for the present.
        for tag in range(frames.NUMBERS):
            line.write(frames.request(Kind.POLL, tag) + frames.PADDING[:8])
        for number, piece in enumerate(abandoned.pieces(1), start=2):
            line.write(frames.request(piece.kind, number, piece.payload))
            line.write(
                b"".join(frames.request(Kind.POLL, tag % 128) for tag in range(7 * number, 7 * number + 7))
            )
        line.write(frames.request(Kind.SAMPLES, 22, bytes(200))[:cut])
        model.exchange([abandoned])
        assert agrees(Link(line, Random(1)), model, [samples(300, seed=1), READ_ALL])
