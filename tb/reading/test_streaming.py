"""Latency, memory and start-up."""

import subprocess
import sys
import threading

import numpy as np
import pytest

from memfoam.reading import open_recording
from tb.reading.support import pipe, piped


@pytest.mark.parametrize(
    ("first", "second", "dtype"),
    [
        (b"5\n", b"7\n", None),
        (b"time,level\n0.0,5\n", b"0.1,7\n", None),
        (b"0,1\n1,9\n2,3\n3,5\n", b"4,7\n", None),
        (b"\5\0", b"\7\0", "int16"),
    ],
)
def test_rows_come_out_while_the_producer_waits(first, second, dtype):
    received, in_time = threading.Semaphore(0), []

    def produce(write):
        for data in (first, second):
            write(data)
            in_time.append(received.acquire(timeout=5))

    with pipe(produce) as path:
        last_values = []
        for chunk in open_recording(path, dtype=dtype).chunks():
            last_values.append(chunk[-1, 0])
            received.release()
    assert (last_values, in_time) == ([5, 7], [True, True])


def test_a_fast_producer_gets_big_chunks():
    with piped(b"1.5\n" * 1_000_000) as path:
        sizes = [len(chunk) for chunk in open_recording(path).chunks()]
    assert sum(sizes) == 1_000_000
    assert max(sizes) > 100_000


def run(code, *arguments, **options):
    command = [sys.executable, "-c", "import sys; from memfoam.reading import open_recording\n" + code]
    return subprocess.run([*command, *arguments], capture_output=True, check=True, **options).stdout.split()


def test_only_the_libraries_in_use_are_imported():
    code = """
loaded = lambda: ",".join(sorted({"numpy", "pandas", "pyarrow", "sigmf", "soundfile"} & set(sys.modules)))
print(loaded() or "none", sum(map(len, open_recording("-").chunks())), loaded())
"""
    assert run(code, input=b"v\n1\nOVER\n2\n") == [b"none", b"3", b"numpy,pyarrow"]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_large_file_is_not_held_in_memory(tmp_path):
    np.lib.format.open_memmap(tmp_path / "a.npy", "w+", np.float32, (100_000_000,))
    code = """
print(sum(map(len, open_recording(sys.argv[1]).chunks())))
print(open("/proc/self/status").read().split("VmHWM:")[1])
"""
    rows, kilobytes, *_ = run(code, tmp_path / "a.npy")
    assert int(rows) == 100_000_000
    assert int(kilobytes) < 100_000
