""".npy, raw binary, sound and SigMF."""

import numpy as np
import pytest
import sigmf
import soundfile
from numpy.testing import assert_array_equal

from memfoam.reading import open_recording
from memfoam.sw_model.errors import MemfoamError
from tb.reading.support import piped, read, samples

PAIRS = np.random.default_rng(1).integers(-30000, 30000, (300_000, 2)).astype(np.int16)
X, Y = PAIRS.T
TIME = np.arange(len(X)) / 1000
COMPLEX = (X + 1j * Y).astype(np.complex64)


@pytest.mark.parametrize(
    ("array", "columns", "expected", "dtype"),
    [
        (X, [], [X], np.float32),
        (X.astype(">i4"), [], [X], np.float64),
        (X > 0, [], [X > 0], np.float32),
        (X[:, None], [], [X], np.float32),
        (X[None, :], [], [X], np.float32),
        (PAIRS, [], [X, Y], np.float32),
        (PAIRS, ["2"], [Y], np.float32),
        (PAIRS[:1], [], [X[:1], Y[:1]], np.float32),
        (np.asfortranarray(PAIRS, float), ["2", "1"], [Y, X], np.float64),
        (np.array([X, Y]), [], [X, Y], np.float32),
        (np.column_stack([TIME, X]), [], [X], np.float64),
        (COMPLEX, [], [X, Y], np.float32),
        (COMPLEX, ["q"], [Y], np.float32),
        (np.rec.fromarrays([TIME, X], names="time,level"), [], [X], np.float32),
    ],
)
def test_npy(tmp_path, array, columns, expected, dtype):
    np.save(tmp_path / "a.npy", array)
    recording = open_recording(tmp_path / "a.npy", columns=columns)
    assert (recording.dims, recording.rows, recording.rereadable) == (len(expected), len(expected[0]), True)
    for _ in range(2):
        assert_array_equal(samples(recording), np.column_stack(expected).astype(dtype), strict=True)


@pytest.mark.parametrize(
    ("array", "keep", "message"),
    [
        (np.array([{}, 1]), None, "pickled"),
        (np.array(["a", "b"]), None, "not a number"),
        (np.empty(0), None, "no samples"),
        (np.empty((5, 0)), None, "no samples"),
        (np.zeros((3, 3, 3)), None, "shape"),
        (PAIRS.reshape(-1, 3), None, "1, 2, 3; choose one"),
        (X, 1000, "cut short"),
        (X, 20, "cut short"),
    ],
)
def test_npy_errors(tmp_path, array, keep, message):
    path = tmp_path / "a.npy"
    np.save(path, array)
    path.write_bytes(path.read_bytes()[:keep])
    with pytest.raises(MemfoamError, match=message):
        read(path)


def test_npy_through_a_pipe(tmp_path):
    np.save(tmp_path / "a.npy", PAIRS)
    with piped((tmp_path / "a.npy").read_bytes()) as pipe:
        assert_array_equal(read(pipe), PAIRS)


@pytest.mark.parametrize(
    ("array", "dtype", "expected"),
    [(X.astype(">i2"), ">i2", X[:, None]), (COMPLEX, "complex64", PAIRS), (PAIRS, "2i2", PAIRS)],
)
def test_raw(tmp_path, array, dtype, expected):
    array.tofile(tmp_path / "a.bin")
    assert_array_equal(read(tmp_path / "a.bin", dtype=dtype), expected)
    with piped(array.tobytes() + b"\0") as pipe:
        recording = open_recording(pipe, dtype=dtype)
        assert_array_equal(samples(recording), expected)
        assert (recording.rows, recording.rereadable, recording.unreadable) == (None, False, 1)


@pytest.mark.parametrize(("dtype", "message"), [("int16", "whole number"), ("int17", "not a sample type")])
def test_raw_errors(tmp_path, dtype, message):
    (tmp_path / "a.bin").write_bytes(b"abc")
    with pytest.raises(MemfoamError, match=message):
        read(tmp_path / "a.bin", dtype=dtype)


def test_wav(tmp_path):
    path = tmp_path / "a.wav"
    soundfile.write(path, PAIRS, 8000)
    assert_array_equal(read(path), PAIRS / 32768)
    assert_array_equal(read(path, columns=["Right"])[:, 0], Y / 32768)
    with pytest.raises(MemfoamError, match="leave out --dtype"):
        read(path, dtype="int16")
    for keep, message in [(1000, "cut short"), (20, "damaged")]:
        path.write_bytes(path.read_bytes()[:keep])
        with pytest.raises(MemfoamError, match=message):
            read(path)


@pytest.mark.parametrize(
    ("array", "datatype", "expected"),
    [(COMPLEX, "cf32_le", PAIRS), (PAIRS, "ci16_le", PAIRS), (X.astype(">i2"), "ri16_be", X[:, None])],
)
def test_sigmf(tmp_path, array, datatype, expected):
    meta, data, archive = (tmp_path / f"a.sigmf{ending}" for ending in ("-meta", "-data", ""))
    array.tofile(data)
    signal = sigmf.SigMFFile(data_file=data, global_info={"core:datatype": datatype})
    signal.add_capture(0)
    signal.tofile(meta)
    signal.archive(archive)
    for path, paths in [(meta, (meta, data)), (data, (meta, data)), (archive, (archive,))]:
        recording = open_recording(path)
        assert recording.paths == paths
        assert_array_equal(samples(recording), expected)
    data.unlink()
    with pytest.raises(MemfoamError, match="sigmf-data is missing"):
        read(meta)
    meta.write_text("{")
    with pytest.raises(MemfoamError, match="not SigMF"):
        read(meta)
