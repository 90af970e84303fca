"""Text as instruments, spreadsheets and people save it."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from memfoam.reading import open_recording
from memfoam.reading.source import Source
from memfoam.sw_model.errors import MemfoamError
from tb.reading.support import piped, read, samples

NAN = np.nan
VALUES = np.random.default_rng(1).normal(0, 900, 40).round(2)
OTHERS = np.random.default_rng(2).normal(0, 1, 40).round(2)
POINTS_FOR_COMMAS = str.maketrans(".,", ",.")


def rows(form):
    return "".join(form.format(i=i, t=i / 8, v=v, w=OTHERS[i]) + "\n" for i, v in enumerate(VALUES))


CLEAN = "time,Volt\n" + rows("{t},{v}")
HABITS = {
    "clean": CLEAN,
    "bare column": rows("{v}"),
    "no header": rows("{t},{v}"),
    "time last": rows("{v},{t}"),
    "byte-order mark": "\ufeff" + rows("{v}"),
    "windows": CLEAN.replace("\n", "\r\n"),
    "carriage returns": CLEAN.replace("\n", "\r"),
    "no final line end": CLEAN.rstrip(),
    "tabs": CLEAN.replace(",", "\t"),
    "aligned": "Time (s)  Level (V)\n--------  -----\n" + rows("{t:8}  {v:+12.6e} "),
    "savetxt": "# t level\n" + rows("{t:.18e} {v:.18e}"),
    "pandas": ",0\n" + rows("{i},{v}"),
    "quoted": '"time","Volt"\n' + rows('"{t}","{v}"'),
    "semicolons": "sep=;\nZeit;U\n" + rows("{t};{v}").replace(".", ","),
    "spaces and decimal commas": rows("{t} {v}").replace(".", ","),
    "lone decimal commas": "Volt\n" + rows("{v}").replace(".", ","),
    "bare decimal commas": rows("{v}").replace(".", ","),
    "thousands commas": "t,P\n" + rows('{t},"{v:,}"'),
    "thousands points": "t;P\n" + rows("{t};{v:,}").translate(POINTS_FOR_COMMAS),
    "typographic minus": CLEAN.replace("-", "−"),
    "units in cells": rows("{v} mV"),
    "units row": "X,CH1,Start,Increment,\nSequence,Volt,-3e-07,5e-10\n" + rows("{i},{v},"),
    "dashes for units": "Volt\n-\n" + rows("{v}"),
    "title": "Run 7, bench 2\n\n" + CLEAN,
    "settings above": '"Points =",40,\n"Scale =",0.1\n"Inverted =","NO"\n' + CLEAN + ",,\n",
    "numeric settings above": "rate,points\n1000,40\n" + CLEAN,
    "settings beside": rows(",,,{t},{v},").replace(",,,", "Length,40,,", 1).replace(",,,", "Source,CH1,,", 1),
    "dates": "when,P\n" + rows("2024-01-02T10:00:{i:02}Z,{v}"),
    "date and clock": "Date;Time;P\n" + rows("02.01.2024;10:{i:02};{v}"),
    "labels": "Rate,1000\n\nname,level\n" + rows("probe,{v}") + "Total,12\n",
    "serial log": rows("level: {v}"),
    "comments and blanks": "# note\n" + CLEAN.replace("\n1.0,", "\n\n  \n,\n# 1,2\n1.0,"),
    "header again": CLEAN.replace("\n1.0,", "\ntime,Volt\n1.0,"),
    "footer": CLEAN + "\nMean,3.5\nTotal,99\nEnd of data\n",
    "measurements below": CLEAN + "\nname,value\nVpp,3.2\nFreq,100\n",
    "no-break spaces": "t;P\n" + rows("{t};{v:,}").replace(",", "\xa0"),
    "lone footer": rows("{v}") + "Samples: 40\nEND\n",
    "line break in a cell": "note,t,v\n" + rows("ok,{t},{v}").replace("ok,1.0,", '"two\nlines",1.0,'),
}


@pytest.fixture
def save(tmp_path):
    def write(text):
        path = tmp_path / "data.csv"
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    return write


@pytest.mark.parametrize("habit", HABITS)
def test_habit_gives_the_clean_values_from_a_file_and_a_pipe(save, habit):
    with piped(HABITS[habit].encode()) as pipe:
        for source in (save(HABITS[habit]), pipe):
            recording = open_recording(source)
            assert_array_equal(samples(recording), VALUES[:, None])
            assert recording.unreadable == 0


DIRTY = "Volt\n" + "0\n" * 1100 + "1,5\nOVER\n1,234\n\nnan\n2.5\n"


@pytest.mark.parametrize("habit", [*HABITS, "dirty"])
def test_values_do_not_depend_on_how_the_bytes_are_cut(monkeypatch, habit):
    data = HABITS.get(habit, DIRTY).encode()

    def read_in_pieces(size):
        pieces = [data[start : start + size] for start in range(0, len(data), size)]
        monkeypatch.setattr(Source, "_gather", lambda self: iter(pieces))
        recording = open_recording("-")
        return samples(recording).tobytes(), recording.unreadable, recording.first_unreadable

    assert read_in_pieces(2) == read_in_pieces(37) == read_in_pieces(len(data))


def test_a_late_decimal_comma_settles_the_mark(save):
    recording = open_recording(save(DIRTY))
    for _ in range(2):
        assert_array_equal(samples(recording)[1099:, 0], [0, 1.5, NAN, 1.234, NAN, NAN])
        assert (recording.unreadable, recording.first_unreadable) == (2, "line 1103: 'OVER'")


@pytest.mark.parametrize(
    ("text", "values", "unreadable", "first"),
    [
        ("t,v\n0,OVER\n1,2.5\n2,\n3,7\n4\n5,#N/A\n", [NAN, 2.5, NAN, 7, NAN, NAN], 4, "line 2: 'OVER'"),
        ("t,v\r\n\r\n0,1\r\n1,\r\n2,9\r\n", [1, NAN, 9], 1, "line 4: an empty cell"),
        ("nan\n-inf\n1\n", [NAN, -np.inf, 1], 0, None),
        ('v\n""\n4\n#DIV/0!\n', [NAN, 4, NAN], 2, "line 2: an empty cell"),
        ("1.5 V\n900 mV\n1.2 V\n", [1.5, NAN, 1.2], 1, "line 2: '900 mV'"),
        ("day,v\nMon,1.5\nTue,broken\nWed,2\n", [1.5, NAN, 2], 1, "line 3: 'broken'"),
        ("t v\n0 5\n3\n2 1\n3 4\n", [5, NAN, 1, 4], 1, "line 3: '3' does not have 2 cells"),
    ],
)
def test_unreadable_cells_keep_their_rows(save, text, values, unreadable, first):
    recording = open_recording(save(text))
    assert_array_equal(samples(recording)[:, 0], values)
    assert (recording.unreadable, recording.first_unreadable) == (unreadable, first)


def test_a_file_of_many_blocks_keeps_order_and_line_numbers(save):
    values = np.random.default_rng(3).integers(0, 10**6, 400_000).astype(float)
    cells = list(map(str, values))
    cells[350_000], values[350_000] = "?", NAN
    recording = open_recording(save("v\r\n" + "\r\n".join(cells)))
    assert_array_equal(samples(recording)[:, 0], values)
    assert recording.first_unreadable == "line 350002: '?'"


TWO = rows("{t},{v},{w}")
TWINS = '"Channel","CH 1","CH 2"\n"Scale =",1,2\n"Time (s)","Voltage (V)","Voltage (V)"\n' + TWO


@pytest.mark.parametrize(
    ("text", "columns", "names"),
    [
        ("t,A,B\n" + TWO, ["b", "2"], ("B", "A")),
        ("t,Left (V),Right (V)\n" + TWO, ["right", "left(v)"], ("Right (V)", "Left (V)")),
        (TWO, ["3", "2"], ("", "")),
        ("x-axis,1,2\nsecond,Volt,Volt\n" + TWO, ["2", "1"], ("2", "1")),
        (",Inputs,\nt,A,B\ns,V,V\n" + TWO, ["B", "A"], ("B", "A")),
        (TWINS, ["3", "ch 1"], ("Voltage (V)", "Voltage (V)")),
    ],
)
def test_columns_are_chosen_by_name_or_number(save, text, columns, names):
    recording = open_recording(save(text), columns=columns)
    assert (recording.dims, recording.names) == (2, names)
    assert_array_equal(samples(recording), np.column_stack([OTHERS, VALUES]))


@pytest.mark.parametrize(
    ("text", "options", "values"),
    [
        ("time\n0\n1\n2\n3\n", {}, [0, 1, 2, 3]),
        ("time,v\n0,0\n1,2\n2,4\n3,6\n", {}, [0, 2, 4, 6]),
        ("millis,T\n0,21\n3,20\n90,22\n91,19\n", {}, [21, 20, 22, 19]),
        ("run 1\n0,512\n1,498\n2,505\n3,511\n", {}, [512, 498, 505, 511]),
        ("1 512\n2 498\n3 505\n4 511\n", {}, [512, 498, 505, 511]),
        ("t,v\n0,1\nNaN,5\nabout 2,3\n", {}, [1, 5, 3]),
        ("Gain,1\nt,v\n7,5\n", {"columns": ["1"]}, [7]),
        ("v\n1,234\n2,500\n", {"decimal": ","}, [1.234, 2.5]),
        ("v\n1,234\n2,500\n", {"decimal": "."}, [1234, 2500]),
        ("7,5\n2,25\n", {"decimal": ","}, [7.5, 2.25]),
        (b"t,\xb5V\n0,3\n", {}, [3]),
    ],
)
def test_signal(save, text, options, values):
    assert_array_equal(read(save(text), **options)[:, 0], values)


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        ("", [], "empty"),
        ("\n\n", [], "no rows of numbers"),
        ("time,v\n", [], "no rows of numbers"),
        ("time,v\n0,\n1,\n", [], "other than a time or index"),
        ("t,A,B\n" + TWO, [], "2 'A', 3 'B'; choose one with --column"),
        ("x-axis,1,2\n" + TWO, [], "signal: '1', '2';"),
        ("t,A,B\n" + TWO, ["C"], "no column 'C'; choose from 1 't', 2 'A', 3 'B'"),
        (TWO, ["0"], "no column '0'"),
        (TWO, ["1", "2", "3"], "3 columns were chosen"),
        (TWO, ["2", "2"], "chosen twice"),
        (TWINS, ["Voltage (V)"], "choose by number"),
        ("name,v\nAnn,1\n", ["name"], "holds no numbers"),
        ("7,5\n2,25\n", [], "--decimal ,"),
        ("v\n1,234\n2,500\n", [], "line 2: '1,234' could be 1234 or 1.234"),
        ("t;v\n0;1.234\n1;987\n", [], "could be 1.234 or 1234"),
        ("t,v\n0,12,5\n1,13,25\n", ["v"], "more cells than the header"),
        (CLEAN.encode("utf-16"), [], "not UTF-8"),
        (np.random.default_rng(4).bytes(4000), [], "--dtype"),
        (b"PK\x03\x04...", [], "workbook"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_errors_name_the_cause_on_one_line(save, text, columns, message):
    with pytest.raises(MemfoamError) as error:
        read(save(text), columns=columns)
    assert message in str(error.value)
    assert "\n" not in str(error.value)


def test_paths_that_cannot_be_read(tmp_path):
    with pytest.raises(MemfoamError, match="no such file"):
        open_recording(tmp_path / "absent.csv")
    with pytest.raises(MemfoamError, match="directory"):
        open_recording(tmp_path)
