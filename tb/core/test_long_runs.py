"""Full-size and two-dimensional builds against the model, behind their serial link."""

import numpy as np
import pytest

from memfoam.boards.bitstream import load_board
from memfoam.hw.selftest import selftest
from memfoam.sw_model import formats as f
from memfoam.sw_model.build import Build
from memfoam.sw_model.design import Design
from memfoam.sw_model.terms import learning_terms
from tb.core import scenarios
from tb.core.lockstep import twin_of

PLANE = Build.fastest(Design(terms=12, dims=2))
FULL_PLANE = Build.fastest(Design(terms=32, dims=2))
BITS_PER_SAMPLE_ON_THE_LINE = 20
FULL_SIZE = pytest.mark.parametrize(
    "design", [Design(), Design("gram-charlier", 41), Design("legendre", 41)], ids=str
)


def keeps_up(twin):
    """Run the self-test, which must match the model with no stall. Returns its refresh."""
    driver = twin.device
    outcome = selftest(driver)
    assert (outcome.moments_match, outcome.labels_match) == (True, True)
    assert outcome.samples >= 6 * outcome.refresh
    # The first sample may wait for its turn.
    assert -(-outcome.clocks // driver.period) * driver.lanes == outcome.samples
    return outcome.refresh


def test_two_dimensions():
    with twin_of(PLANE) as twin:
        scenarios.learns_clusters(twin)


@pytest.mark.slow
@pytest.mark.parametrize("scenario", scenarios.EVERY_SCENARIO)
def test_every_scenario_in_two_dimensions(scenario):
    with twin_of(PLANE) as twin:
        scenario(twin)


@pytest.mark.slow
def test_more_wells_than_labels():
    with twin_of(FULL_PLANE) as twin:
        scenarios.runs_out_of_labels(twin)


@pytest.mark.slow
@FULL_SIZE
@pytest.mark.parametrize("scenario", scenarios.EVERY_SCENARIO)
def test_every_scenario_at_full_size(design, scenario):
    with twin_of(Build.fastest(design)) as twin:
        scenario(twin)


@pytest.mark.slow
@FULL_SIZE
def test_the_longest_epochs_of_every_code_and_of_the_largest_terms(design):
    with twin_of(Build.fastest(design)) as twin:
        twin.load(scenarios.settings_for(design, refresh=f.MAX_REFRESH))
        twin.learn(np.arange(f.UNUSABLE, f.LARGEST + 1).astype(np.int16)[:, None])
        largest = abs(learning_terms(design.basis).table[:, 0 if design.series == "mehler" else -1]).argmax()
        twin.learn(np.full((f.MAX_REFRESH, 1), largest + f.UNUSABLE, np.int16))
        assert twin.snapshot().phase == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("build", "refresh"),
    [(Build.fastest(Design()), 4096), (Build.fastest(Design(), 16), 65_536), (FULL_PLANE, 16_384)],
    ids=str,
)
def test_no_stall_at_full_size(build, refresh):
    with twin_of(build) as twin:
        assert keeps_up(twin) <= refresh


@pytest.mark.slow
@pytest.mark.parametrize("name", ["icebreaker", "ulx3s-12f"])
def test_a_small_board_gives_the_same_bits_and_keeps_up_with_its_line(name):
    board = load_board(name)
    build = board.plan(Design(), 1)
    assert board.clock_mhz(build) * 1e6 / build.period >= f.BAUD / BITS_PER_SAMPLE_ON_THE_LINE
    with twin_of(build) as twin:
        for scenario in scenarios.EVERY_SCENARIO:
            scenario(twin)
        keeps_up(twin)
