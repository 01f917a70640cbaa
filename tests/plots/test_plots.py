import re
import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gdtui.plots import axis, ink
from gdtui.plots.chart import Chart
from gdtui.plots.ink import drawn
from gdtui.plots.losses import Curve, loss_picture, thinned
from gdtui.plots.pens import FAILED, HERE, RUN
from gdtui.plots.picture import Space
from gdtui.text.lines import plain

ANYTHING = st.one_of(st.floats(-1, 2), st.floats())
FINITE = st.floats(allow_nan=False, allow_infinity=False)


def picture(glyphs):
    return ["".join(map(chr, row)) for row in glyphs]


@settings(max_examples=300)
@given(st.lists(st.tuples(ANYTHING, ANYTHING), max_size=8), st.sampled_from(["braille", "hd", "*"]))
def test_plotext_is_given_only_finite_points_inside_its_canvas(points, marker):
    def guarded(vertices, size, marker):
        across, up = {"braille": (2, 4), "hd": (2, 2)}.get(marker, (1, 1))
        assert all(0 <= x < 12 * across and 0 <= y < 5 * up for x, y, _ in vertices)
        return drawn(vertices, size, marker)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ink, "drawn", guarded)
        for draw in (ink.line, ink.scatter):
            assert draw(np.array(points).reshape(-1, 2), (12, 5), marker).shape == (5, 12)


@pytest.mark.parametrize(("marker", "across", "up"), [("braille", 2, 4), ("hd", 2, 2)])
def test_the_private_parts_of_plotext_draw_what_its_public_figure_does(marker, across, up):
    xs, ys = [0, 20, 41, 59, 30], [0, 2 * up - 1, 1, 8 * up - 1, 5 * up]
    script = f"""if True:
        from plotext import figure
        figure.theme("colorless").axes(False).plot_size(30, 8)
        for axis, dots in (("x", {30 * across}), ("y", {8 * up})):
            figure.ruler(axis).frequency(0).alignment(lim="edge").lim(0, dots)
        xs, ys = ([place + 0.5 for place in places] for places in ({xs}, {ys}))
        figure.draw(figure.signal(xs, ys, marker="{marker}").lines())
        print(figure.build().string(colorless=True), end="")
    """
    public = subprocess.check_output([sys.executable, "-X", "utf8", "-c", script], encoding="utf-8")
    vertices = tuple((x, y, x > 0) for x, y in zip(xs, ys, strict=True))
    ours = "".join(picture(drawn(vertices, (30, 8), marker)))
    # Where a line passes exactly between two dots, rounding may pick either.
    assert sum(a != b for a, b in zip(ours, public.replace("\n", ""), strict=True)) <= 2


@pytest.mark.parametrize(
    ("points", "kept"),
    [
        ([(0.5, 0.5), (0.5, 1e300)], [(0.5, 0.5), (0.5, 1)]),
        ([(-1, -1), (2, 2)], [(0, 0), (1, 1)]),
        ([(2.5, 1.5), (0.5, 0.5)], [(1, 0.75), (0.5, 0.5)]),
        ([(-1, 0.5), (0.5, 3)], []),
        ([(0.2, 0.2), (np.nan, 0.4)], []),
    ],
)
def test_a_segment_is_cut_at_the_edge_of_the_view(points, kept):
    starts, ends = ink.clipped(np.array(points, float))
    assert np.vstack([starts, ends]) == pytest.approx(np.array(kept).reshape(-1, 2), abs=1e-6)


@given(st.lists(st.tuples(st.floats(-0.08, 0.08), st.floats(-0.08, 0.08)), min_size=2, max_size=60))
def test_a_simplified_line_passes_within_a_cell_of_every_point(moves):
    points = np.clip(0.5 + np.cumsum(moves, axis=0), 0, 1)
    inked = np.argwhere(ord("*") == ink.line(points, (60, 60), "*")[::-1].T)
    for cell in ink.snapped(points, (60, 60)):
        assert np.abs(inked - cell).max(axis=1).min() <= 1


def test_a_line_has_a_gap_where_the_function_is_undefined():
    points = np.array([(0, 0), (0.25, 0), (np.nan, np.nan), (0.75, 1), (1, 1)])
    assert picture(ink.line(points, (9, 2), "*")) == ["      ***", "***      "]


@given(FINITE, FINITE, st.integers(5, 60), st.sampled_from([axis.linear, axis.upright]))
def test_ticks_are_round_distinct_and_in_view(a, b, room, kind):
    made = kind(min(a, b), max(a, b), room)
    places, labels = zip(*made.ticks, strict=True)
    assert len(set(labels)) == len(labels) >= 2
    assert [float(label) for label in labels] == pytest.approx(places, rel=1e-12, abs=0)
    shares = made.share(np.array(places))
    assert ((shares > -0.01) & (shares < 1.01)).all()
    gap = (places[-1] - places[0]) / (len(places) - 1)
    assert f"{gap:.0e}"[0] in "125"


@given(st.integers(0, 10**6), st.integers(1, 10))
def test_steps_are_labelled_with_whole_numbers(last, gaps):
    made = axis.steps(last, gaps)
    assert made.high >= last
    assert all(float(label) == place == int(place) for place, label in made.ticks)


def test_values_that_differ_in_the_ninth_digit_are_not_flat():
    values = 1 + np.arange(1, 6) * 1e-9
    y = axis.upright(values[0], values[-1], 9)
    chart = Chart(Space(40, 9), [""], y, axis.steps(4, 3))
    chart.marks(np.arange(5), values, RUN)
    assert sum(RUN.mark in plain(line) for line in chart.picture().lines) == 5


def test_thinning_keeps_every_spike():
    values = np.zeros(100_000)
    values[[12_345, 77_777]] = 9, -9
    steps, kept = thinned(values, len(values), 40)
    assert len(kept) < 200
    assert (kept.max(), kept.min()) == (9, -9)
    assert steps[kept.argmax()] == pytest.approx(12_345, abs=len(values) / 80)
    assert all(a <= b for a, b in pairwise(steps))


@pytest.mark.parametrize("log", [False, True, None])
def test_losses_that_overflow_end_at_the_top_with_a_cross(log):
    losses = [*10.0 ** np.arange(0, 301, 20), np.inf, np.nan]
    drawn = loss_picture([Curve(losses)], Space(60, 15), log=log)
    rows = [plain(line) for line in drawn.lines]
    (row,) = [index for index, text in enumerate(rows) if FAILED.mark in text]
    assert row <= 5
    assert int(re.search(r"(\S+)┤", "\n".join(rows))[1].partition("e")[2]) >= 200
    assert ("log" in drawn.title) == (log is not False)


@pytest.mark.parametrize(
    ("losses", "log"),
    [([9, 4, 1], False), ([900, 4, 1], True), ([900, 0], False), ([900, 1, -1], False)],
)
def test_the_scale_is_logarithmic_when_the_losses_span_decades(losses, log):
    assert ("log" in loss_picture([Curve(losses)], Space(20, 8)).title) == log


@settings(max_examples=60, deadline=None)
@given(st.lists(st.lists(st.floats(), max_size=6), max_size=8), st.booleans())
def test_any_losses_can_be_drawn(series, thinned_out):
    curves = [Curve(s, "a", np.arange(len(s)) * 100 if thinned_out else None) for s in series]
    assert [len(plain(line)) for line in loss_picture(curves, Space(30, 6)).framed()] == [32] * 8


def test_a_click_reads_back_the_place_of_a_mark():
    chart = Chart(Space(50, 20), [""], axis.linear(-5, 5, 4), axis.linear(0, 100, 4))
    chart.marks(30, 2.5, HERE)
    rows = [plain(line) for line in chart.picture().lines]
    (row,) = [index for index, text in enumerate(rows) if HERE.mark in text]
    x, y = chart.locate(rows[row].index(HERE.mark), row)
    assert (x, y) == (pytest.approx(30, abs=1.2), pytest.approx(2.5, abs=0.4))
    assert chart.locate(0, 0) is None


def test_a_process_that_has_drawn_ends_in_silence():
    script = "from gdtui.plots.printed import comparison; comparison([3, 2], [3, 1], 40, 9)"
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert ended.stderr == b""
