"""The exercises adam, softmax and backprop: each case is the solution with one thing changed."""

import runpy

import numpy as np
import pytest
from exercises.submissions import SOLUTIONS
from scipy.optimize import approx_fprime
from sklearn.metrics import log_loss

from gdtui.course.exercises.catalogue import write_starter
from gdtui.course.exercises.grading.examine import Examination

UPDATE = "m_hat, v_hat = corrected(m, 0.9, t), corrected(v, 0.999, t)"
ROW_MAX = "scores.max(axis=1, keepdims=True)"
ROW_SUM = "powers.sum(axis=1, keepdims=True)"
PICK = "np.mean(np.log(P[np.arange(len(y)), y]))"
ONE_HOT = "np.eye(len(W))[y]"
CASES = {
    "adam": [
        ("np.sqrt(v_hat) + 1e-8", "np.sqrt(v_hat + 1e-8)", None, ""),
        ("w = w - alpha", "w -= alpha", None, ""),
        ("beta * old + (1 - beta) * new", "(1 - beta) * old + beta * new", "other", "swapped"),
        ("(1 - beta) * new", "new", "other", "(1 − beta)"),
        ("(1 - beta**t)", "(1 - beta)**t", "other", "whole bracket"),
        ("w - alpha", "w + alpha", "sign", ""),
        ("range(1, steps + 1)", "range(1, steps)", "step-count", ""),
        ("range(1, steps + 1)", "range(steps)", "other", "from 1"),
        ("range(1, steps + 1)", "range(2, steps + 2)", "other", "starts at 2"),
        (UPDATE, "m_hat, v_hat = m, v", "other", "not corrected"),
        (UPDATE, f"m, v = {UPDATE}", "other", "own names"),
        ("np.sqrt(v_hat)", "v_hat", "other", "square root"),
        ("g**2", "g", "other", "g**2"),
        ("g**2", "g @ g", "other", "its own"),
        ("0.999", "0.9", "other", "BETA2"),
        ("alpha * m_hat", "alpha * g", "other", "uses g"),
        ("g = gradient(w)", "g = gradient(w); m = v = 0", "other", "before the loop"),
    ],
    "softmax": [
        (PICK, f"np.sum({ONE_HOT} * np.log(P + 1e-12)) / len(y)", None, ""),
        (ROW_MAX, "0", "overflow", "largest"),
        (ROW_MAX, "scores.max()", "overflow", "largest"),
        (PICK, f"np.sum({ONE_HOT} * np.log(P)) / len(y)", "overflow", "log(0)"),
        (ROW_SUM, "powers.sum(axis=1)", "shape", "keepdims"),
        ("axis=1", "axis=0", "other", "column"),
        (ROW_SUM, "powers.sum()", "other", "whole table"),
        (ROW_SUM, "powers.sum(axis=0)", "other", "column"),
        ("-np.mean", "np.mean", "sign", ""),
        ("-np.mean", "-np.sum", "sum-not-mean", ""),
        ("np.arange(len(y)), y", ":, y", "other", "whole columns"),
        (PICK, f"np.mean({ONE_HOT} * np.log(P))", "other", "m·k"),
        ("errors.T @ X", "X.T @ errors", "other", "transposed"),
        ("errors.T @ X / len(y)", "errors.T @ X", "sum-not-mean", ""),
        (ONE_HOT, "y", "shape", "np.eye"),
        (ONE_HOT, "y[:, None]", "other", "class's number"),
    ],
    "backprop": [
        ("return np.mean", "return 0.5 * np.mean", "factor-two", ""),
        ("np.tanh(X @ W.T)", "X @ W.T", "other", "leaves out tanh"),
        ("X @ W.T", "X @ W", "shape", "(m, h)"),
        ("2 * H.T", "2 * X.T", "shape", "not X"),
        (" * (1 - H**2)", "", "other", "slope of tanh"),
        ("(1 - H**2)", "H * (1 - H)", "other", "sigmoid"),
        ("(1 - H**2)", "(1 - np.tanh(H)**2)", "other", "twice"),
        ("np.outer(H @ v - y, v)", "(H @ v - y)[:, None]", "other", "through v"),
        ("np.outer(H @ v - y, v)", "(H @ v - y) * v", "shape", "np.outer"),
        ("np.outer(H @ v - y, v)", "np.outer(y - H @ v, v)", "sign", ""),
        ("2 * back.T @ X / len(y)", "2 * back.T @ X", "sum-not-mean", ""),
        ("back.T @ X", "X.T @ back", "other", "transposed"),
    ],
}


def examined(tmp_path, name, code):
    path = tmp_path / "mine.py"
    path.write_text(code)
    examination = Examination(name, path)
    return examination.assess(), examination.curves()


@pytest.mark.parametrize(
    ("name", "old", "new", "diagnosis", "words"),
    [(name, *case) for name, cases in CASES.items() for case in cases],
)
def test_a_common_bug_is_named(tmp_path, name, old, new, diagnosis, words):
    assert old in SOLUTIONS[name]
    result, _ = examined(tmp_path, name, SOLUTIONS[name].replace(old, new))
    assert result.diagnosis == diagnosis, result.message
    assert words in result.message


@pytest.mark.parametrize("name", CASES)
def test_a_solution_passes_and_its_loss_falls(tmp_path, name):
    result, (theirs, correct) = examined(tmp_path, name, SOLUTIONS[name])
    assert result.diagnosis is None
    assert theirs == pytest.approx(correct) and theirs[-1] < 0.9 * theirs[0]


def test_half_the_squared_error_passes_with_its_own_gradient(tmp_path):
    code = SOLUTIONS["backprop"].replace("np.mean", "0.5 * np.mean").replace("return 2 *", "return")
    assert examined(tmp_path, "backprop", code)[0].diagnosis is None


def solution(name):
    exec(SOLUTIONS[name], functions := {})
    return functions


def test_the_solutions_that_pass_agree_with_scipy_and_scikit_learn():
    random = np.random.default_rng(1)
    X, W, v = random.normal(size=(9, 4)), random.normal(size=(3, 4)), random.normal(size=3)
    y = np.arange(9) % 3
    classes, network = solution("softmax"), solution("backprop")

    def slopes(loss, at):
        numeric = approx_fprime(at.ravel(), lambda flat: loss(flat.reshape(at.shape)))
        return pytest.approx(numeric.reshape(at.shape), abs=1e-5)

    assert classes["loss"](X, y, W) == pytest.approx(log_loss(y, classes["softmax"](X @ W.T)))
    assert classes["gradient"](X, y, W) == slopes(lambda W: classes["loss"](X, y, W), W)
    assert network["hidden_gradient"](X, y, W, v) == slopes(
        lambda W: network["loss"](X, y, W, v), W
    )
    assert network["output_gradient"](X, y, W, v) == slopes(
        lambda v: network["loss"](X, y, W, v), v
    )


@pytest.mark.parametrize(
    ("name", "promised"),
    [("adam", "[ 1.5 -0.5]"), ("softmax", "[0 1 2 2]"), ("backprop", "[0. 1. 1. 0.]")],
)
def test_a_finished_starter_prints_what_its_comments_promise(tmp_path, capsys, name, promised):
    write_starter(name, path := tmp_path / "starter.py")
    main = 'if __name__ == "__main__":'
    path.write_text(path.read_text().replace(main, SOLUTIONS[name] + main))
    runpy.run_path(path, run_name="__main__")
    printed = capsys.readouterr().out.replace("-0.]", "0.]").replace("[-0. ", "[0. ")
    assert promised.replace(" ", "") in printed.replace(" ", "")
