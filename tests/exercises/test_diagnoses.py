"""The submissions in cases/, examined in this process for speed."""

import re
from pathlib import Path

import pytest
from exercises.submissions import HALVED, written

from gdtui.course.exercises.grading.examine import Examination

pytestmark = pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")  # np.matrix

HEADING = re.compile(r"^== ([a-z-]+): (.+?)(?: \[(.+)\])?\n", re.MULTILINE)


def cases():
    for file in sorted((Path(__file__).parent / "cases").glob("*.txt")):
        parts = HEADING.split(file.read_text(encoding="utf-8"))
        for start in range(1, len(parts), 4):
            diagnosis, title, words, code = parts[start : start + 4]
            variants = {"": [code]}
            if "K(" in code:
                variants = {
                    " mse": [code, "def K(y): return 2 / len(y)"],
                    " half": [HALVED, code, "def K(y): return 1 / len(y)"],
                }
            elif file.stem == "linear" and diagnosis != "error" and _only_descend(code, words):
                variants[" half"] = [HALVED, code]
            for label, changes in variants.items():
                name = f"{file.stem} {diagnosis}: {title}{label}"
                yield pytest.param(file.stem, changes, diagnosis, words or "", id=name)


def _only_descend(code, words):
    return re.findall(r"^def (\w+)", code, re.MULTILINE) == ["descend"] and "Line" not in str(words)


@pytest.mark.parametrize(("name", "changes", "diagnosis", "words"), list(cases()))
def test_submission(tmp_path, name, changes, diagnosis, words):
    examination = Examination(name, written(tmp_path, name, *changes))
    verdict = examination.assess()
    assert (verdict.diagnosis or "passed") == diagnosis, verdict.message
    assert words in verdict.message
    if curves := examination.curves():
        assert 1 <= len(curves[0]) <= len(curves[1])
    if diagnosis == "passed" and name != "normal-equation":
        assert curves[0] == pytest.approx(curves[1], rel=1e-3)


ONE_BY_ONE = """
def descend(X, y, w, alpha, steps):
    for _ in range(steps):
        for j in range(len(w)):
            w[j] -= alpha * gradient(X, y, w)[j]
    return w
"""


def test_the_case_shown_can_be_checked_by_hand(tmp_path):
    message = Examination("linear", written(tmp_path, "linear", HALVED, ONE_BY_ONE)).assess()[1]
    assert message.startswith("Your loss and gradient are right.")
    assert message.splitlines()[-7:] == [
        "  X = [[1, 1], [1, 2], [1, 3], [1, 4]]",
        "  y = [3, 5, 6, 9]",
        "  w = [0, 0]",
        "  alpha = 0.1",
        "  steps = 1",
        "expected [0.575, 1.675]",
        "got      [0.575, 1.53125]",
    ]


@pytest.mark.parametrize(("changes", "first"), [((), 37.75), ((HALVED,), 18.875)])
def test_curves_follow_the_learners_convention(tmp_path, changes, first):
    uphill = "def descend(X, y, w, alpha, steps): return w + steps * alpha * gradient(X, y, w)"
    examination = Examination("linear", written(tmp_path, "linear", *changes, uphill))
    examination.assess()
    theirs, correct = examination.curves()
    assert theirs[0] == correct[0] == first
    assert theirs == sorted(theirs) and correct == sorted(correct, reverse=True)


def test_a_curve_ends_where_it_overflows(tmp_path):
    examination = Examination("step", written(tmp_path, "step", "step = lambda w, a: w * 1e100"))
    examination.assess()
    theirs, correct = examination.curves()
    assert (len(theirs), len(correct)) == (2, 21)
    assert correct[1] == pytest.approx(147.32871)


@pytest.mark.parametrize(
    ("encoding", "diagnosis"), [("utf-8-sig", None), ("utf-16", "error"), ("cp1252", "error")]
)
def test_files_saved_on_windows(tmp_path, encoding, diagnosis):
    path = written(tmp_path, "step", "word = 'café'")
    path.write_text(path.read_text(encoding="utf-8"), encoding=encoding, newline="\r\n")
    verdict = Examination("step", path).assess()
    assert verdict.diagnosis == diagnosis
    assert diagnosis is None or "utf-8" in verdict.message.lower()
