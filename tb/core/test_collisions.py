"""No result may depend on reading a word as it is written, which simulators define and RAMs do not."""

import pytest
from amaranth import Mux, Signal

from memfoam.gateware.primitives import Ram
from memfoam.hw.selftest import selftest
from memfoam.hw.simulated_line import SimulatedLine
from memfoam.hw.simulation import instrument
from memfoam.hw.verilator import to_verilog, written
from memfoam.sw_model.build import Build
from memfoam.sw_model.design import Design
from tb.core import scenarios
from tb.core.lockstep import driver_on


@pytest.fixture
def _spoilt_reads(monkeypatch):
    """Every such read comes from the wrong address."""
    elaborate = Ram.elaborate

    def spoilt(ram, platform):
        asked, ram.read_address = ram.read_address, Signal.like(ram.read_address)
        m = elaborate(ram, platform)
        m.d.comb += ram.read_address.eq(Mux(ram.write_enable & (ram.write_address == asked), ~asked, asked))
        ram.read_address = asked
        return m

    monkeypatch.setattr(Ram, "elaborate", spoilt)


@pytest.mark.usefixtures("_spoilt_reads")
@pytest.mark.parametrize(
    "build",
    [
        Build.fastest(Design(terms=12), lanes=2),
        pytest.param(Build(Design(terms=16), fold=16, sweep_fold=None), marks=pytest.mark.slow),
        pytest.param(Build(Design(terms=12, dims=2), fold=12, sweep_fold=2), marks=pytest.mark.slow),
    ],
    ids=str,
)
def test_no_result_depends_on_an_undefined_read(build, tmp_path):
    with SimulatedLine("spoilt reads", written(to_verilog(instrument(build)), tmp_path), delay=0) as line:
        twin = scenarios.Twin(driver_on(line))
        scenarios.learns_clusters(twin)
        scenarios.keeps_every_ripple(twin)
        outcome = selftest(twin.device)
    assert (outcome.moments_match, outcome.labels_match) == (True, True)
