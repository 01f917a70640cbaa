"""Totals, subtotals and averages are skipped, and rows that only resemble them are not."""

import numpy as np
import pandas as pd
import pytest

import gdtui
from gdtui.common.errors import InputError

ROWS = [[1, 3.1], [2, 4.9], [3, 7.1], [4, 8.9], [5, 11]]
PLAIN = "x,y\n" + "".join(f"{x},{y}\n" for x, y in ROWS)
NAMES = ["Ann", "Boris", "Chen", "Dolores", "Edmund"]


def labelled(labels, heading="name"):
    lines = (f"{label},{x},{y}\n" for label, (x, y) in zip(labels, ROWS, strict=True))
    return f"{heading},x,y\n" + "".join(lines)


SUMMARIES = {
    "a total": labelled(NAMES) + "Gesamt,15,35\n",
    "an average alone": labelled("abcde") + "Moyenne,3,7\n",
    "an average, then a total": labelled(NAMES) + "Media,3,7\nSuma,15,35\n",
    "a total, then an average": labelled(NAMES) + "Итого,15,35\nСреднее,3,7\n",
    "one summed, one averaged": labelled(NAMES) + "All,15,7\n\nSource: made up\n",
    "an empty cell": labelled(NAMES) + "合計,,35\n",
    "a short row": labelled("abcde") + "Total,15\n",
    "a ratio beside a sum": labelled("abcde") + "Total,2.33,35\n",
    "no name": labelled(NAMES) + ",15,35\n",
    "in a column of its own": labelled([""] * 5, "") + "Total,15,35\n",
    "under years": labelled(range(2001, 2006), "") + "Total,15,35\nMean,3,7\n",
    "under dates": labelled([f"2024-01-0{day}" for day in "12345"]) + "Mean,3,7.0\n",
    "under a feature": PLAIN + "Total,35\n",
    "below an empty row": PLAIN + ",\n15,35\n3,7\n",
    "below a rule": PLAIN + "----,----\n15,35\n",
    "a grand total": "n,x,y\nAl,1,3.1\nBea,2,4.9\nEast,3,8\nC,3,7.1\nDi,4,8.9\nEd,5,11\n"
    "West,12,27\nAll,15,35\n",
    "a subtotal among names": "n,x,y\nAnn,1,3.1\nBoris,2,4.9\nChen,3,7.1\nTeilsumme,6,15.1\n"
    "Dolores,4,8.9\nEd,5,11\n",
    "a total that does not add up": labelled(NAMES) + "Grand total,17,41\n",
    "a wrong total, then an average": labelled(NAMES) + "Sum,17,41\nMean,3,7\n",
    "a deviation": PLAIN + ",\nMean,7\nStandardDev,3.13\n",
    "a mode among others": labelled(NAMES) + "N,5,5\nTotal,15,35\nMode,2,4\nMedian,3,7.1\n",
    "a range below others": labelled("12345", "id") + "Summe,15,35\nMittel,3,7\nRange,4,7.9\n",
    "a wrong total in the second column": "day,n,x,y\n"
    + "".join(f"May {x},{name},{x},{y}\n" for name, (x, y) in zip(NAMES, ROWS, strict=True))
    + ",Total:,17,41\n",
    "a total above": "n,x,y\nWorld,15,35\n" + labelled(NAMES).partition("\n")[2],
    "subtotals above": "n,x,y\nEast,3,8\nAl,1,3.1\nBea,2,4.9\nWest,12,27\nC,3,7.1\nDi,4,8.9\n"
    "Ed,5,11\nGrand Total,15,35\n",
    "a group of one": "n,x,y\na,1,3.1\nSum,1,3.1\nb,2,4.9\nc,3,7.1\nd,4,8.9\ne,5,11\n"
    "Sum,14,31.9\nSum,15,35\n",
}


@pytest.mark.parametrize("text", SUMMARIES.values(), ids=SUMMARIES)
def test_a_summary_is_skipped_aloud(read, numbers, text):
    assert numbers(text, x="x") == ROWS
    assert "totals or averages" in " ".join(read(text).notes)


@pytest.mark.parametrize(
    "text",
    [
        "n,x,y\na,1,2\nb,2,4\nc,3,6\n",
        "n,x,y\na,1,2.5\nb,2,5\nc,3,7.5\nd,4,10\n",
        "n,x,y\napples,2,5.5\npears,3,8.25\nplums,5,13.75\n",
        "n,x,y\na,1,3\nb,3,7\nc,2,5\n",
        "n,x,y\na,1,1\nb,1,2\nc,2,3\nd,3,5\ne,5,8\n",
        "n,x,y\na,4.25,9.75\nb,4.25,9.75\nc,4.25,9.75\nd,1,2\n",
        "n,x,y\na,0,0\nb,0,0\nc,0,0\nd,1,2\n",
        "n,x,y\na,-1,-2.5\nb,1,2.5\nc,0,0\n",
        "n,x,y\n" + "".join(f"d{day},{day},{2**day}\n" for day in range(14)),
        "x,y\n1,2\n\n2,4\n\n3,6\n\n",
        "x,y\n1,3.1\n2,4.9\n4,7.5\n7,15.5\n",
        "n,x,y\na,1,3\nb,2,5\nc,4,6\nOther,9,11\n",
        "n,x,y\nShell,1,3\nTotal,2,5\nEsso,4,6\nTotal,9,11\n",
        "n,x,y\nAnn,1,3\nBoris,2,5\nChen,4,6\nDolores,3,4\nMax,4,6\n",
        "n,x,y\nShell,30,52\nShell,41,70\nEsso,35,59\nEsso,28,47\nTotal,38,66\nAral,25,43\n",
        "x,kind,y\n2001,Partial,12\n2002,Annular,95\n2004,Partial,31\n2007,Total,210\n",
        "n,x,z,y\nAnn,71,64,70\nBoris,100,93,88\nChen,54,61,58\nDolores,92,100,95\n"
        "Edmund,67,78,66\nFay,79,70,100\nGustav,45,52,61\nZoe,100,100,100\n",
        "run,x,p,t,y\nR1,152,12.5,33,61.2\nR2,178,12.5,59,70.3\nR3,152,18.1,59,64.8\n"
        "R4,178,18.1,33,75.1\nCentre,165,15.3,46,79.5\n",
    ],
)
def test_a_real_row_is_kept(read, text):
    assert read(text, x="x").problem.rows == len(text.split()) - 1


def test_a_summarys_label_is_no_value_and_later_lines_keep_their_numbers(read):
    rows = "North,1,3.1\nNorth,2,4.9\nNorth,3,7.1\nSubtotal,6,15.1\nSouth,4,8.9\nSouth,5,11\n"
    loaded = read(f"region,x,y\n{rows}Subtotal,9,19.9\n")
    assert loaded.problem.names == ("b", "region=South", "x")
    assert "(lines 5, 8)" in loaded.notes[-1]
    with pytest.raises(InputError, match="Line 9 has 'oops'"):
        read(f"region,x,y\n{rows}Subtotal,9,19.9\nSouth,7,oops\n")


def test_a_test_file_and_a_frame_lose_their_summaries(read, tmp_path):
    (path := tmp_path / "test.csv").write_text(SUMMARIES["a total"])
    assert len(read(PLAIN, test=str(path)).problem.held_out.target) == 5
    frame = pd.DataFrame(ROWS, columns=["x", "y"])
    named = frame.assign(name=NAMES)
    named.loc[5] = [15, 35, "Total"]
    apart = pd.concat([frame, pd.DataFrame({"x": [None, 15.0], "y": [None, 35.0]})])
    frame.loc["Total"] = frame.sum()
    for each in (frame, named, apart):
        assert gdtui.fit(each, "y", method="lstsq").params == pytest.approx([1.06, 1.98])


@pytest.mark.parametrize(
    "footer", [["max", "min"], ["max", "min", "mean"], ["median", "std"], ["count", "min", "sum"]]
)
def test_statistics_end_a_list_of_names_in_any_order(read, footer):
    marks = [[71, 64], [88, 93], [54, 61], [92, 85], [67, 78], [79, 70], [45, 52], [83, 59]]
    frame = pd.DataFrame(marks, [*NAMES, "Fay", "Gustav", "Ingrid"], ["test", "exam"])
    assert read(pd.concat([frame, frame.agg(footer).round(1)]).to_csv()).problem.rows == 8


def test_a_wrong_total_ends_a_long_list_of_names(read):
    lines = (f"item {at},{at % 7},{at % 11}\n" for at in range(6000))
    assert read(f"name,x,y\n{''.join(lines)}Total,500,900\n").problem.rows == 6000


def test_rows_of_a_few_values_are_no_footer(read):
    values = [(4, 2), *((x, 1) for x in (4, 2, 4, 2, 4, 3, 4, 3, 4, 2, 2))]
    lines = (f"r{at},{x},{y}\n" for at, (x, y) in enumerate(values))
    assert read(f"n,x,y\n{''.join(lines)}").problem.rows == 12


def test_a_group_that_has_no_total_yet_is_kept(read):
    assert read(SUMMARIES["a total"] + "\nFay,7,16.2\nGustav,6,12.5\n").problem.rows == 7


@pytest.mark.parametrize("age", [33.4, 21.7, 166.9])
def test_a_rare_label_with_an_ordinary_one_after_it_is_no_summary(read, age):
    """Its one number is the mean, the minimum or the sum of the others."""
    rows = "21.7,Bern,no\n45.2,Bern,no\n38.9,Bern,yes\n26.4,Linz,yes\n34.7,Linz,yes\n"
    assert read(f"age,town,y\n{rows}{age},Zug,yes\n").problem.rows == 6


def test_real_rows_below_a_total_are_kept(read):
    rows = "North,1,3.1\nNorth,2,4.9\nNorth,3,7.1\nSouth,4,8.9\nSouth,5,11\nTotal,15,35\n"
    assert read(f"region,x,y\n{rows}West,7,15.2\n").problem.rows == 6


def test_the_description_of_a_frame_is_skipped(read):
    values = np.random.default_rng(0).normal(50, 9, (30, 3)).round(1)
    frame = pd.DataFrame(values).add_prefix("c")
    assert read(pd.concat([frame, frame.describe()]).to_csv()).problem.rows == 30


def test_a_footer_may_cover_only_the_first_of_many_columns(read):
    values = np.random.default_rng(0).normal(50, 9, (60, 24)).round(1)
    frame = pd.DataFrame(values).add_prefix("c")
    footer = frame[["c0", "c1", "c2"]].agg(["mean", "std"])
    assert read(pd.concat([frame, footer]).to_csv(), x="c0", y="c1").problem.rows == 60


def test_working_copies_of_the_columns_are_beside_the_table(numbers):
    lines = (f"{x},{y},,{x - 3},{y - 7:.1f},{x * y:.1f}\n" for x, y in ROWS)
    assert numbers("x,y,,x,y,product\n" + "".join(lines)) == ROWS


def ledger(random, groups):
    """A sheet that shows rounded values, with summaries of the exact ones; and its real rows."""
    width, decimals = random.integers(2, 6), random.integers(1, 3)
    kinds = [np.sum, np.mean]
    kinds = [kinds[at] for at in random.integers(0, 2, width)]
    lines, blocks = [",".join(["name", *(f"c{at}" for at in range(width))])], []

    def write(label, values):
        lines.append(",".join([label, *(f"{value:.{decimals}f}" for value in values)]))

    for group in range(groups):
        blocks.append(random.uniform(10, 900, (random.integers(3, 12), width)))
        for row in blocks[-1]:
            write(f"item {len(lines)}", row)
        if groups > 1:
            write(f"小计{group}", blocks[-1].sum(axis=0))
    every = np.vstack(blocks)
    write("合计", [kind(column) for kind, column in zip(kinds, every.T, strict=True)])
    return "\n".join(lines), [[float(f"{v:.{decimals}f}") for v in row] for row in every]


@pytest.mark.parametrize("seed", range(40))
def test_rounded_summaries_are_found_in_any_ledger(numbers, seed):
    random = np.random.default_rng(seed)
    text, rows = ledger(random, 400 if seed == 0 else random.integers(1, 6))
    assert numbers(text) == rows


@pytest.mark.parametrize("seed", range(60))
def test_no_row_of_small_whole_numbers_is_lost_by_chance(read, seed):
    random = np.random.default_rng(seed)
    shape = random.choice([8, 30, 3000]), random.integers(2, 5)
    values = random.integers(random.choice([-3, 0, 1]), random.choice([3, 6, 10]), shape)
    frame = pd.DataFrame(values, [f"row {at}" for at in range(len(values))]).add_prefix("c")
    assert read(frame.to_csv(), x="c0", y="c1").problem.rows == len(frame)


def test_a_long_run_of_small_subtotals_is_followed(read):
    lines = ["name,x,y"]
    for group, values in enumerate(np.random.default_rng(0).integers(1, 99, (600, 9, 2))):
        lines += [f"n{group}-{at},{x},{y}" for at, (x, y) in enumerate(values)]
        lines.append(f"Sum,{values[:, 0].sum()},{values[:, 1].sum()}")
    assert read("\n".join(lines)).problem.rows == 5_400


def test_the_subtotals_of_long_groups_are_found(read):
    lines = ["name,x,y"]
    for group, values in enumerate(np.random.default_rng(0).integers(0, 9, (3, 4000, 2))):
        lines += [f"n{group}-{at},{x},{y}" for at, (x, y) in enumerate(values)]
        lines.append(f"g{group},{values[:, 0].sum()},{values[:, 1].sum()}")
    assert read("\n".join(lines)).problem.rows == 12_000
