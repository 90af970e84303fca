"""The virtual board and pyserial, as real processes."""

import os
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from memfoam.hw.link import Accesses, Link
from memfoam.hw.verilator import Verilog, to_verilog
from memfoam.hw.virtual_board import VirtualBoard, board_simulator
from memfoam.sw_model.errors import MemfoamError
from tb.link.stand_in import CHECKSUM, Model, StandIn, agrees, design, mixed_work, samples

both_ways = pytest.mark.parametrize("listen", [None, "0"], ids=["pty", "socket"])


def python(script, **options):
    root = Path(__file__).parents[2]
    return subprocess.Popen(
        [sys.executable, "-c", script], cwd=root, stdout=subprocess.PIPE, text=True, **options
    )


@both_ways
def test_it_keeps_its_state_from_one_host_to_the_next(listen):
    with VirtualBoard(*design(), listen) as board:
        assert board.url.startswith("socket://127.0.0.1:" if listen else "/dev/")
        model = Model()
        for seed in range(2):
            with Link.open(board.url) as link:
                assert agrees(link, model, mixed_work(1, seed))
                assert link.retries == 0


@both_ways
def test_a_second_host_is_refused_until_the_first_is_killed(listen):
    script = """
from memfoam.hw.link import Link, Samples
import numpy
link = Link.open({!r})
print("connected", flush=True)
while True:
    link.exchange([Samples(numpy.ones((50_000, 1), numpy.int16))])
"""
    with VirtualBoard(*design(), listen) as board, python(script.format(board.url)) as first:
        try:
            assert first.stdout.readline() == "connected\n"
            with pytest.raises(MemfoamError, match="is in use"):
                Link.open(board.url)
            assert first.poll() is None
        finally:
            first.kill()
            first.wait()
        with Link.open(board.url) as link:
            restart = Accesses([(CHECKSUM, 0)])
            assert agrees(link, Model(), [restart, samples(1000)])


@both_ways
def test_a_board_that_vanishes_is_named(listen):
    with VirtualBoard(*design(), listen) as board, Link.open(board.url) as link:
        os.kill(board.pid, signal.SIGKILL)
        with pytest.raises(MemfoamError, match="simulated board stopped"):
            board.wait()
        with pytest.raises(MemfoamError, match=r"lost the connection.*cable"):
            link.exchange([samples(1000)])


def test_it_survives_ctrl_c_but_not_its_parent():
    script = """
import signal, sys
from memfoam.hw.virtual_board import VirtualBoard
from tb.link.stand_in import design
signal.signal(signal.SIGINT, lambda *_: print("interrupted", flush=True))
with VirtualBoard(*design()) as board:
    print(board.url, flush=True)
    board.wait()
"""
    with python(script, start_new_session=True) as parent:
        try:
            url = parent.stdout.readline().strip()
            os.killpg(parent.pid, signal.SIGINT)
            assert parent.stdout.readline() == "interrupted\n"
            with Link.open(url) as link:
                assert agrees(link, Model(), [samples(10)])
        finally:
            parent.kill()
        # The harness shares this pipe, which therefore ends only when it does.
        assert select.select([parent.stdout], [], [], 30)[0]
        assert parent.stdout.read() == ""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_it_sleeps_when_idle():
    def processor_ticks():
        return sum(map(int, Path(f"/proc/{board.pid}/stat").read_text().split()[13:15]))

    with VirtualBoard(*design()) as board, Link.open(board.url):
        before = processor_ticks()
        time.sleep(0.3)
        assert processor_ticks() - before <= 2


def test_a_cache_hit_needs_no_elaboration(capsys):
    description, make = design()
    program = board_simulator(description, make)
    capsys.readouterr()
    assert board_simulator(description, lambda: pytest.fail("elaborated")) == program
    assert capsys.readouterr().err == ""


def test_ready_verilog_at_a_fractional_rate(tmp_path):
    (tmp_path / "top.v").write_text(to_verilog(StandIn(2, clocks_per_bit=25 / 3)))
    board = VirtualBoard("netlist", Verilog([tmp_path / "top.v"]), clocks_per_bit=25 / 3)
    with board, Link.open(board.url) as link:
        assert agrees(link, Model(), mixed_work(2, seed=1, rounds=2))
        assert link.retries == 0


def test_bad_addresses_are_named(tmp_path):
    with pytest.raises(MemfoamError, match=r"No such file.*plug the board in"):
        Link.open(str(tmp_path / "ttyUSB0"))
    with pytest.raises(MemfoamError, match=r"cannot open nonsense://"):
        Link.open("nonsense://")
    with pytest.raises(MemfoamError, match="give PORT or HOST:PORT"):
        VirtualBoard(*design(), "seven")
    with VirtualBoard(*design(), "0") as board:
        with pytest.raises(MemfoamError, match="choose another address or port"):
            VirtualBoard(*design(), board.url.removeprefix("socket://")).__enter__()


def test_the_host_does_not_import_amaranth():
    script = "import sys, memfoam.hw.link, memfoam.hw.virtual_board; print('amaranth' in sys.modules)"
    assert python(script).communicate()[0] == "False\n"
