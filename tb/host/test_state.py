"""Saving, resuming, freezing and merging."""

import hashlib
import json
import os
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest

from memfoam import Learner, MemfoamError, merge
from memfoam.atomic import atomic_write
from memfoam.state import CHECKSUM_BYTES, MAGIC, PREFIX, VERSION, State
from memfoam.sw_model.device import to_integers, to_words

from .streams import clusters, drifting_levels, piped, turning_qam

SAMPLES, _ = clusters(np.random.default_rng(0), 6000, [0, 8, 20])
SHARED = {"width": 1.0, "range": (-6, 26)}
VERSION_1 = Path(__file__).with_name("version_1.state")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "learned.state"


def saved(learner, path):
    learner.save(path)
    return path.read_bytes()


def moments(learner, path):
    return to_integers(State.from_bytes(saved(learner, path)).snapshot.moments)


@pytest.mark.parametrize("memory", [None, 500])
@pytest.mark.parametrize("dims", [1, 2])
def test_resuming_continues_bit_for_bit(dims, memory, path):
    rng = np.random.default_rng(1)
    samples, _ = drifting_levels(rng, 9000, 6) if dims == 1 else turning_qam(rng, 9000)
    single, split = Learner(memory=memory), Learner(memory=memory)
    labels, densities, events = piped(single, samples)
    parts = [piped(split, samples[:1100])]
    first_range = split.report().range
    for chunk in np.array_split(samples[1100:], 37):
        split.save(path)
        split = Learner.load(path)
        parts.append(split.learn(chunk))
    assert split.report().range != first_range
    assert np.array_equal(np.concatenate([part[0] for part in parts]), labels)
    assert np.array_equal(np.concatenate([part[1] for part in parts]), densities)
    assert [event for part in parts for event in part[2]] == events
    assert saved(split, path) == saved(single, path)


@pytest.mark.parametrize("refresh", [1, 100, 65_536])
def test_a_frozen_learner_labels_by_the_final_map(refresh, path):
    learner = Learner(refresh=refresh, memory=2000)
    learner.learn(SAMPLES)
    before = saved(learner, path)
    frozen, others = Learner.load(path, freeze=True), np.linspace(-100, 100, 9999)
    assert np.array_equal(frozen.learn(others).label, learner.predict(others))
    assert frozen.report().categories == learner.report().categories
    assert saved(frozen, path) == before


def test_merging_is_exact_in_any_order_and_grouping(path):
    parts = [Learner(**SHARED).fit(part) for part in np.split(np.sort(SAMPLES), [500, 2100])]
    whole = Learner(**SHARED).fit(SAMPLES)
    assert moments(merge(parts), path) == moments(whole, path)
    outcomes = {saved(merge(order), path) for order in permutations(parts)}
    assert outcomes == {saved(merge([parts[1], merge(parts[::2])]), path)}
    assert np.array_equal(merge([path]).learn(SAMPLES[:9]).label, merge(parts).predict(SAMPLES[:9]))
    assert len(merge(parts).report().categories) == 3


@pytest.mark.parametrize(
    "change",
    [
        {"width": 2},
        {"range": (-6, 25)},
        {"terms": 80},
        {"series": "legendre"},
        {"memory": 99},
        {"floor": 0.1},
    ],
)
def test_merging_names_the_setting_that_differs(change, path):
    Learner(**SHARED | change).fit(SAMPLES).save(path)
    with pytest.raises(MemfoamError, match=f"{path.name}: they differ in {next(iter(change))}"):
        merge([Learner(**SHARED).fit(SAMPLES), path])


def test_merging_needs_a_list_of_states(path):
    for nothing in [], path:
        with pytest.raises(MemfoamError, match="merge"):
            merge(nothing)


def test_the_host_counts_past_2_to_the_48(path):
    learner = Learner(**SHARED).fit(SAMPLES[:4096])
    state = State.from_bytes(saved(learner, path))
    vast = to_words([moment << 36 for moment in to_integers(state.snapshot.moments)])
    replace(state, snapshot=replace(state.snapshot, moments=vast)).save(path)
    resumed = Learner.load(path)
    resumed.learn(SAMPLES)
    assert resumed.report().samples == 2**48 + len(SAMPLES)
    assert resumed.landscape().density == pytest.approx(learner.landscape().density, abs=1e-4)
    for _ in range(13):
        resumed = merge([resumed, resumed])
    with pytest.raises(MemfoamError, match="more than 2\\^62"):
        merge([resumed] * 3)


def test_a_million_epochs_of_forgetting_leave_no_drift():
    learner = Learner(**SHARED, memory=1000, refresh=2)
    learner.learn(np.tile([0.0, 20.0], 20_000))
    early = learner.landscape().density
    learner.learn(np.tile([0.0, 20.0], 10**6))
    assert np.array_equal(learner.landscape().density, early)


def test_a_file_of_version_1_still_loads():
    """It holds 300 samples, alternately 0 and 3, at a width of 0.5 with 16 terms."""
    learner = Learner.load(VERSION_1)
    assert learner.learn([0, 3, 3]).label.tolist() == [0, 1, 1]
    report = learner.report()
    assert (report.samples, report.width) == (303, [0.5])
    assert learner.cluster_centers_[:, 0] == pytest.approx([0, 3], abs=0.01)


def test_other_files_are_refused_by_name(path):
    good = VERSION_1.read_bytes()
    newer = good[: len(MAGIC)] + bytes([VERSION + 1]) + good[len(MAGIC) + 1 :]
    cases = {
        "not a memfoam state": [b"", b"time,volts\n0,1\n", b"\x80\x04K\x01."],
        "truncated": [good[:5], good[:30], good[:-1]],
        "newer": [newer],
        "damaged": [good + b"\0", good[:-50] + b"\xff" + good[-49:]],
    }
    for words, files in cases.items():
        for data in files:
            path.write_bytes(data)
            with pytest.raises(MemfoamError, match=f"{path.name}.*{words}"):
                Learner.load(path)
    for unreadable in path.parent, path.with_name("missing"):
        with pytest.raises(MemfoamError, match="cannot read"):
            Learner.load(unreadable)


def test_no_damage_goes_unnoticed():
    good, rng = VERSION_1.read_bytes(), np.random.default_rng(2)
    for _ in range(2000):
        start = rng.integers(len(good) if rng.random() < 0.5 else 24)
        data = good[:start] + rng.bytes(rng.integers(4)) + good[start + rng.integers(4) :]
        if data != good:
            with pytest.raises(MemfoamError):
                State.from_bytes(data)


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


def test_a_wrong_header_under_a_good_checksum_is_refused_or_harmless(path):
    good = VERSION_1.read_bytes()
    *_, length, word_bytes = PREFIX.unpack_from(good)
    fields, words = json.loads(good[PREFIX.size :][:length]), good[PREFIX.size + length : -CHECKSUM_BYTES]
    fields["strays"], refused = [[1, [9.0]]], 0
    for node, key in list(places(fields)):
        original = node[key]
        for node[key] in None, -1, 0, 2.5, 10**400, np.nan, "a\nb", [], [[1]], {}:
            header = json.dumps(fields).encode()
            body = PREFIX.pack(MAGIC, VERSION, len(header), word_bytes) + header + words
            path.write_bytes(body + hashlib.sha256(body).digest())
            try:
                assert len(Learner.load(path).learn(SAMPLES[:99]).label) == 99
            except MemfoamError:
                refused += 1
        node[key] = original
    assert refused > 200


def test_a_failed_write_leaves_the_old_file_whole(path):
    def write_half():
        with atomic_write(path) as file:
            file.write(b"half")
            raise KeyboardInterrupt

    path.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt):
        write_half()
    assert [file.read_bytes() for file in path.parent.iterdir()] == [b"old"]
    with pytest.raises(MemfoamError, match="cannot write"):
        Learner().fit(SAMPLES).save(path.parent / "missing" / "state")


def test_writing_keeps_links_modes_and_pipes(path):
    link, pipe = path.with_name("link"), path.with_name("pipe")
    path.touch(mode=0o600)
    link.symlink_to(path)
    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        for target in link, pipe:
            with atomic_write(target) as file:
                file.write(b"new")
        assert reader.read() == path.read_bytes() == b"new"
    assert (link.is_symlink(), pipe.is_fifo(), path.stat().st_mode & 0o777) == (True, True, 0o600)
