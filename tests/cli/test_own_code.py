"""What `run` tells someone whose own code gave NaN, checked against such code."""

import re
import shlex

import numpy as np
import pytest
from commands import gdtui

SCORES = np.array([[1, 35, 78], [1, 30, 44], [1, 60, 86], [1, 79, 75], [1, 45, 56], [1, 76, 30]])
PASSED = np.array([0, 1, 1, 1, 0, 0])


def said(*arguments):
    return " ".join(gdtui("run", *arguments).out.split())


@np.errstate(all="ignore")
def test_it_names_the_step_at_which_a_loss_overflows():
    w, step = np.float64(-4), 0
    while np.isfinite(10 * w**2 - 15.9 * w + 6.5):
        w, step = w - (20 * w - 15.9), step + 1
    assert f"At step {step} the numbers overflow" in said("bowl", "--alpha", 1)
    assert "NaN" not in said("bowl", "--alpha", 0.01)


@np.errstate(all="ignore")
def test_it_names_the_step_at_which_a_logarithm_meets_zero(tmp_path):
    file = tmp_path / "exam.csv"
    np.savetxt(file, np.c_[SCORES[:, 1:], PASSED], "%d", ",")
    w, step = np.zeros(3), 0
    while np.isfinite(np.log(p := 1 / (1 + np.exp(-SCORES @ w))) + np.log(1 - p)).all():
        w, step = w - 0.01 * SCORES.T @ (p - PASSED) / 6, step + 1
    assert f"By step {step} a " in said(file, "--model", "logistic", "--alpha", 0.01)
    assert "NaN" not in said("penguin-sex")


@pytest.mark.parametrize(
    "words", ["penguins --alpha 0.01", "bowl --alpha 0.11", "rosenbrock --alpha 1e-5 --steps 50"]
)
def test_the_flags_that_it_prints_converge(words):
    flags = re.search(r"Run it again with (.*?)( and without (\S+))?$", said(*words.split()))
    given = re.sub(rf"{flags[3]} \S+", "", words) + " " + flags[1]
    assert gdtui("run", *shlex.split(given), "--json").json["outcome"] == "converged"


def test_numbers_may_have_decimal_commas_between_semicolons():
    assert gdtui("run", "line", "--start", "0,5; 3", "--steps", 0, "--json").json["params"] == [
        0.5,
        3,
    ]
