"""The result in a notebook and a figure, the manual's examples, and the user's process."""

import doctest
import io
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import gdtui

ROOT = Path(__file__).resolve().parents[2]


def python(code):
    done = subprocess.run(
        [sys.executable, "-W", "error", "-c", code], capture_output=True, text=True, cwd=ROOT
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


def test_the_manuals_examples():
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    page = str(ROOT / "docs" / "python.md")
    failed, tried = doctest.testfile(page, False, optionflags=flags, encoding="utf-8")
    assert tried > 15
    assert not failed


def test_the_import_alone_is_light():
    code = "import gdtui, sys; print(dir(gdtui), {'numpy', 'textual'} & sys.modules.keys())"
    assert python(code) == "['Result', '__version__', 'descend', 'fit'] set()"


def test_calls_leave_the_process_alone_and_need_no_optional_package():
    code = """
import gc, os, sys, threading, warnings
import numpy as np
sys.modules.update(pandas=None, matplotlib=None, textual=None)
np.seterr(all="raise")
def state():
    return (np.geterr(), list(warnings.filters), dict(os.environ), threading.active_count(),
            gc.get_threshold(), np.random.get_state()[1].tolist(), np.get_printoptions())
before = state()
import gdtui
for run in (gdtui.descend(lambda w: w @ w, [1, 2], alpha=2), gdtui.fit([1, 2, 4], list("aba"))):
    assert "<svg" in run._repr_html_() and len(run.path) == len(run.losses)
run.predict([1e300])
assert state() == before
for method in (run.figure, run.show):
    try:
        method()
    except ValueError as error:
        print(error)
"""
    figure, show = python(code).splitlines()
    assert figure.startswith("Figures need matplotlib")
    assert show.startswith("show() needs a terminal")


def curve(run):
    points = ElementTree.fromstring(run._repr_html_()).find(".//{*}polyline").get("points")
    return np.array([point.split(",") for point in points.split()], float)


def test_a_notebook_shows_the_loss_curve():
    across, down = curve(gdtui.descend("x^2", 1, alpha=0.1, steps=20)).T
    # The loss shrinks by the same factor at each step, which is a straight line on a log scale.
    assert len(across) == 21
    assert np.corrcoef(across, down)[0, 1] > 0.9999


@pytest.mark.parametrize(
    ("formula", "settings"),
    [
        ("x^2", {"steps": 0}),
        ("x^2", {"alpha": 0.5}),
        ("x^2", {"alpha": 3}),
        ("-x^2", {}),
        ("x", {}),
    ],
)
def test_any_run_can_be_drawn(formula, settings):
    points = curve(gdtui.descend(formula, 1, **settings))
    assert np.isfinite(points).all()
    assert len(points) < 1000


def test_the_users_text_stays_text():
    name = "<b>$\\x$ & \x1b[2J"
    run = gdtui.fit({name: [1, 2, 4]}, [1, 2, 3])
    page = ElementTree.fromstring(run._repr_html_())
    assert page.find(".//b") is None
    assert "<b>$\\x$ &" in "".join(page.itertext())
    run.figure().savefig(io.BytesIO())


def test_the_figure_holds_the_run_and_leaves_matplotlib_alone():
    import matplotlib

    before = dict.copy(matplotlib.rcParams)
    run = gdtui.descend(lambda w: w[0] ** 2 + 3 * w[1] ** 2, [1, 2], alpha=0.1)
    figure = run.figure()
    assert np.array_equal(figure.axes[0].lines[0].get_ydata(), run.losses)
    assert figure._repr_png_().startswith(b"\x89PNG")
    assert dict.copy(matplotlib.rcParams) == before


def test_help_lists_the_settings():
    assert "line_search: Chooses alpha" in gdtui.descend.__doc__
    assert "l2: Adds" in gdtui.fit.__doc__
