import io
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from gdtui.common.errors import InputError
from gdtui.inputs.load import load
from gdtui.inputs.sources import source_path
from gdtui.inputs.tables import table, table_cache
from gdtui.settings import Settings

TABLE = "a,c,y\n1,5,3\n2,4,5\n4,9,6\n"


class Cancelled(Exception):
    pass


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "sets").mkdir()
    (tmp_path / "descend.py").write_text("w, b = 1, 2\nrate, steps = 0.1, 100\n")
    (tmp_path / "houses.csv").write_text(TABLE)
    (tmp_path / "sets" / "rents.csv").write_text(TABLE)
    return tmp_path


@pytest.mark.parametrize(
    "source",
    [
        *("x", "xy", "xyz", "x/2", "1/x", "x/y", "x.^2", "x-y", "-x^2", "2.x", "1.e3x", "x1x2"),
        *("sin x", "sinx", "theta0", "θ1", "exp(x)", "x y", "w1-w2", "ab", "x/2.5", "a*b*c"),
    ],
)
def test_formulas_reach_the_formula_reader(folder, source, monkeypatch):
    formula = load("bowl", Settings()).problem
    monkeypatch.setattr("gdtui.inputs.formula.read.read_formula", {source: formula}.get)
    assert load(source, Settings(), folder).problem is formula


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("pengiuns", "Did you mean 'penguins'"),
        ("bowel", "Did you mean 'bowl'"),
        ("bow", "Did you mean 'bowl'"),
        ("car", "Did you mean 'cars'"),
        ("two_wells", "Did you mean 'two-wells'"),
        ("two wells", "Did you mean 'two-wells'"),
        ("penguins.csv", "no file 'penguins.csv'. Did you mean 'penguins'"),
        ("iris", "gdtui list"),
        ("houses", "Did you mean 'houses.csv'"),
        ("huoses.csv", "Did you mean 'houses.csv'"),
        ("sets/rent.csv", "Did you mean 'sets/rents.csv'"),
        ("x.csv", "no file"),
        ("2024.txt", "no file"),
        ("my data (1).csv", "no file"),
        ("dir/x", "no file 'dir/x'"),
        ("./x", "no file"),
        ("~nobody-at-all/x", "no file"),
        ("houses.csv/x", "no file"),
        ("sets", "is a folder"),
        (".", "is a folder"),
        (" ", "empty"),
        ("a\0b.csv", "no file"),
        ("n" * 300 + ".csv", "no file"),
        ("descend.py", "gdtui debug descend.py"),
        (os.devnull, "device"),
    ],
    ids=lambda text: repr(text[:20]),
)
def test_a_slip_is_not_read_as_a_formula(folder, source, message):
    with pytest.raises(InputError, match=message):
        load(source, Settings(), folder)


def test_which_sources_are_files(folder):
    (folder / "bowl").write_text(TABLE)
    (folder / "x").mkdir()
    assert source_path("houses.csv", folder) == folder / "houses.csv"
    assert source_path("./bowl", folder) == folder / "bowl"
    assert [source_path(source, folder) for source in ("bowl", "-", "x", "x^2")] == [None] * 4


def test_an_unreadable_file(folder, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(Path, "open", refuse)  # root may read anything, whatever its mode
    with pytest.raises(InputError, match=r"Cannot read .*houses\.csv: Permission denied"):
        load("houses.csv", Settings(), folder)


def test_standard_input_serves_more_than_one_choice_of_columns(folder, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(TABLE.encode("utf-16"))))
    assert load("-", Settings()).problem.names == ("b", "a", "c")
    load("houses.csv", Settings(), folder)
    assert load("-", Settings(x=("c",))).problem.names == ("b", "c")


def test_a_pipe_is_read_once(folder):
    os.mkfifo(pipe := folder / "pipe")
    threading.Thread(target=pipe.write_text, args=[TABLE], daemon=True).start()
    assert load("pipe", Settings(), folder).problem.rows == 3
    assert load("pipe", Settings(x=("c",)), folder).problem.names == ("b", "c")


def test_waiting_on_a_pipe_can_be_cancelled(folder):
    def cancel(doing, fraction):
        raise Cancelled

    os.mkfifo(folder / "pipe")
    with pytest.raises(Cancelled):
        load("pipe", Settings(), folder, cancel)


def test_the_rest_of_a_cancelled_pipe_is_not_taken_for_the_whole(monkeypatch):
    def cancel(doing, fraction):
        raise Cancelled

    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"1,2\n3,4\n" * 50_000)))
    with pytest.raises(Cancelled):
        load("-", Settings(), on_progress=cancel)
    with pytest.raises(InputError, match="start of this pipe"):
        load("-", Settings())


def test_a_file_is_read_again_only_when_it_changes(folder):
    def reads(settings):
        doings = []
        rows = load("houses.csv", settings, folder, lambda doing, _: doings.append(doing))
        return "Reading the rows" in doings, rows.problem.rows

    assert reads(Settings()) == (True, 3)
    assert reads(Settings(x=("c",), y="a")) == (False, 3)
    (folder / "houses.csv").write_text(TABLE + "5,1,8\n")
    assert reads(Settings()) == (True, 4)


def test_reading_shows_progress_and_survives_being_cancelled(folder):
    (folder / "long.csv").write_text(TABLE + "1,2.5,3\n" * 20_000)
    fractions = []

    def on_progress(doing, fraction):
        if doing == "Reading the rows":
            fractions.append(fraction)
            if len(fractions) == 3:
                raise Cancelled

    with pytest.raises(Cancelled):
        load("long.csv", Settings(), folder, on_progress)
    assert load("long.csv", Settings(), folder, on_progress).problem.rows == 20_003
    assert fractions[3:] == sorted(fractions[3:])
    assert fractions[0] < 0.5 < fractions[-1] == 1


def test_an_endless_pipe_stops_at_the_limit(monkeypatch):
    class Endless(io.RawIOBase):
        def readable(self):
            return True

        def readinto(self, room):
            return len(room)

    monkeypatch.setattr(table_cache, "MAX_BYTES", 1_000_000)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(Endless())))
    with pytest.raises(InputError, match="500 MB"):
        load("-", Settings())


def test_a_huge_table_keeps_only_the_named_columns(read, monkeypatch):
    monkeypatch.setattr(table, "HUGE_TABLE", 1)
    loaded = read(TABLE, x="y", y="a")
    assert loaded.problem.data.features.tolist() == [[3], [5], [6]]
    assert loaded.problem.data.target.tolist() == [1, 2, 4]
    assert loaded.columns == ("a", "c", "y")


def test_a_huge_table_drops_rows_and_columns_in_place(numbers, monkeypatch):
    monkeypatch.setattr(table, "HUGE_TABLE", 1)
    text = "y,name,a,one,c\n1,p,2,1,3\n4,q,NA,1,6\n7,r,8,1,9\n"
    assert numbers(text, y="y") == [[2, 3, 1], [8, 9, 7]]
    assert numbers(text, x=["a", "y"]) == [[2, 1, 3], [8, 7, 9]]


UNDER_A_CAP = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))
from gdtui.common.errors import InputError
from gdtui.inputs.load import load
from gdtui.settings import Settings
for name, degree in [("big", 1), ("wide", 1), ("long", 1), ("tall", 1500), ("tall", 1)]:
    try:
        print(load(f"{sys.argv[1]}/{name}", Settings(degree=degree)).problem.rows)
    except InputError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_limits_refuse_under_a_memory_cap(tmp_path):
    with (tmp_path / "big").open("wb") as sparse:
        sparse.truncate(500_000_001)
    (tmp_path / "wide").write_text(("1," * 2100 + "1\n") + ("2," * 2100 + "3\n") * 2500)
    (tmp_path / "long").write_text("1," * 2_000_000)
    (tmp_path / "tall").write_text("x,y\n" + "1,2\n3,5\n" * 50_000)
    printed = subprocess.check_output([sys.executable, "-c", UNDER_A_CAP, tmp_path], text=True)
    answers = ["500 MB", "2,000 parameters", "2,000 parameters", "100 million", "100000"]
    for line, answer in zip(printed.splitlines(), answers, strict=True):
        assert answer in line
