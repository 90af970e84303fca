"""The real design at the far end of a simulated line, with a bridge's delay."""

import numpy as np
import pytest

from memfoam.sw_model.build import Build
from memfoam.sw_model.design import Design
from tb.core import scenarios
from tb.core.lockstep import driver_on, line_to
from tb.link.faults import Damage, Tampered

BUILD = Build.fastest(Design())
BITS_PER_BYTE = 10


@pytest.mark.parametrize(("rate", "length"), [(1e-3, 1), (5e-4, 500)])
def test_a_damaged_line_changes_no_bit(rate, length):
    outbound, inbound = Damage(1, rate, length), Damage(2, rate, length)
    with line_to(BUILD) as line:
        twin = scenarios.Twin(driver_on(Tampered(line, outbound, inbound)))
        scenarios.learns_clusters(twin, epochs=50)
    assert min(outbound.count, inbound.count, twin.device.retries) > 0


@pytest.mark.slow
def test_samples_fill_the_line():
    settings, codes = scenarios.settings_for(BUILD.design), scenarios.clusters(BUILD.design, 200_000, seed=1)
    with line_to(BUILD) as line:
        driver = driver_on(line)
        driver.load(settings)
        start = line.now()
        results = driver.learn(codes).results
        efficiency = codes.nbytes * BITS_PER_BYTE / line.baud / (line.now() - start)
    print(f"samples fill {efficiency:.1%} of the line")
    np.testing.assert_array_equal(results, scenarios.predicted(BUILD.design, settings, codes))
    assert efficiency >= 0.9
    assert driver.retries == 0
