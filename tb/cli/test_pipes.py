import json
import os
import pty
import re
import signal
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from memfoam import Learner
from tb.cli.support import as_text, clusters, process


def send(child, samples):
    child.stdin.write(as_text(samples).encode())
    child.stdin.flush()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_labels_come_at_once_and_a_signal_ends_the_wait(number):
    samples = clusters(2003)
    with process("learn - --labels - --save s --landscape v.csv") as child:
        send(child, samples[:2000])
        lines = [child.stdout.readline() for _ in range(2001)]
        for row in range(2000, 2003):
            send(child, samples[row : row + 1])
            lines.append(child.stdout.readline())
        child.send_signal(number)
        assert child.wait(60) == 0
        assert child.stderr.read().startswith(b"3 categories in 2,003 samples, until interrupted")
    assert lines[0] == b"label,density\n"
    expected = np.concatenate([result.label for _, result in Learner().follow([samples])])
    assert [int(line.split(b",")[0]) for line in lines[1:]] == expected.tolist()
    assert Learner.load("s").report().samples == len(samples)
    assert Path("v.csv").read_text().startswith("x,density\n")


def test_a_closed_reader_ends_the_run_quietly():
    with process("learn - --labels - --save s") as child:
        child.stdout.close()
        send(child, clusters(2000))
        assert (child.wait(60), child.stderr.read()) == (0, b"")
    assert Learner.load("s").report().samples > 0


@pytest.mark.parametrize(("dims", "pixel"), [(1, "█"), (2, "▀")])
def test_a_terminal_shows_the_landscape_while_the_pipe_is_open(monkeypatch, dims, pixel):
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.setenv("PYTHONIOENCODING", "utf-8")
    screen, terminal = pty.openpty()
    columns = " ".join(f"--column {number + 1}" for number in range(dims))
    with process(f"learn - {columns} --labels l.csv --json", stderr=terminal) as child:
        os.close(terminal)
        send(child, clusters(1500, dims).round(3))
        shown = b""
        while not re.search(rb"categories.*outside the window", shown, re.DOTALL):
            shown += os.read(screen, 1 << 16)
        child.stdin.close()
        with suppress(OSError):  # how Linux ends a terminal
            while os.read(screen, 1 << 16):
                pass
        os.close(screen)
        assert json.load(child.stdout)["samples"] == 1500
    assert pixel.encode() in shown
    assert len(Path("l.csv").read_text().splitlines()) == 1501
