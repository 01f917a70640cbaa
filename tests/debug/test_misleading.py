"""Programs on which a simpler check would say something false."""

import json
import subprocess
import sys

import pytest
from debugging import TORCH_PYTHON, diagnose, edited, needs_torch

LINE = """\
import numpy as np
x = np.linspace(-1, 2, 30)
y = 2 * x + 1 + 0.1 * np.sin(9 * x)
w = b = 0.0
for step in range(200):
    e = w * x + b - y
    w -= 0.1 * np.mean(e * x)
    b -= 0.1 * np.mean(e)
    print("loss", np.mean(e**2))
"""
BEST_LINE = "np.allclose([w, b], np.polyfit(x, y, 1), atol=0.05)"
UPHILL = edited(LINE, "w -= 0.1 * np.mean(e * x)", "w += 0.1 * np.mean(e * x)  # here")
ROWS = """\
import numpy as np
x, y = [FIRST, 2.0, -1.0, 0.5], [2 * FIRST + 1, 5.0, -1.0, 2.0]
w = b = 0.0
for epoch in range(200):
    for a, t in zip(x, y):
        e = w * a + b - t
        dw = e  # here
        w, b = w - 0.05 * dw, b - 0.05 * e
"""
TORCH = """\
import torch
torch.manual_seed(0)
X = torch.randn(32, 2)
y = X @ torch.tensor([[2.0], [-1.0]]) + 0.1 * torch.randn(32, 1)
model = torch.nn.Linear(2, 1)
opt = torch.optim.SGD(model.parameters(), lr=0.1)
for epoch in range(60):
    opt.zero_grad()
    loss = ((model(X) - y) ** 2).mean()
    loss.backward()
    opt.step()
    print(loss.item())
"""
FITS = "((model(X) - y) ** 2).mean() < 0.02"


def in_main(source):
    return "def main():\n" + "".join(f"    {e}\n" for e in source.splitlines()) + "main()\n"


@pytest.mark.parametrize("first", ["1.0", "-1.0", "0.6", "-0.6"])
def test_one_row_does_not_pass_for_the_whole_gradient(assert_mended, first):
    assert_mended(ROWS.replace("FIRST", first), "wrong-gradient", BEST_LINE)


def test_a_wrong_term_is_found_where_the_run_comes_to_rest(assert_mended):
    source = """\
def f(x, y):
    return (x - 3) ** 2 + 500 * (y - x) ** 2
x, y = 20.0, -20.0
for step in range(20000):
    dx = 2 * x - 3 - 1000 * (y - x)  # here
    dy = 1000 * (y - x)
    x, y = x - 0.0009 * dx, y - 0.0009 * dy
    loss = f(x, y)
print(loss)
"""
    assert_mended(source, "wrong-gradient", "abs(x - 3) < 0.01")


def test_a_misplaced_bracket_in_the_reported_loss_is_mended(assert_mended):
    source = edited(LINE, '"loss", np.mean(e**2))', '"loss", np.mean(e) ** 2)  # here')
    assert_mended(source, "wrong-loss", BEST_LINE)


def test_a_statement_that_shares_its_line_is_removed_alone(assert_mended, tmp_path):
    source = edited(LINE, "0.1 * np.m", "lr * np.m", "w = b", "lr = 0.1\nw = b")
    source = edited(source, "(e**2))", "(e**2)); lr *= 0.5  # here")
    assert_mended(source, "rate-too-low", BEST_LINE)
    assert "print" in (tmp_path / "train.py").read_text()


@pytest.mark.parametrize(
    "shuffle", ["np.random.shuffle(data)", "data = data[np.random.permutation(90)]"]
)
def test_a_whole_table_may_be_shuffled(assert_sound, shuffle):
    table = (
        "np.random.seed(0)\nx = np.linspace(-1, 2, 90)\n"
        "data = np.c_[x, 2 * x + 1 + 3 * (x > 1) * np.sin(40 * x)]\n"
        f"{shuffle}\nx, y = data[:50, 0], data[:50, 1]\nw = b"
    )
    assert_sound(edited(LINE, "w = b", table))


@pytest.mark.parametrize("variant", ["np.clip(r, -1, 1)", "weight * r"])
def test_a_robust_or_weighted_step_is_not_accused(tmp_path, variant):
    source = edited(
        LINE,
        *("w = b", "y[:3] += 25\nweight = np.where(y > 10, 0.05, 1.0)\nw = b"),
        *("e = w * x + b - y", f"r = w * x + b - y\n    e = {variant}", "e**2", "r**2"),
    )
    found = diagnose(tmp_path, source)
    assert (found.is_fault, found.fix) == (False, ())


def test_a_feature_is_not_recoded_as_a_target(tmp_path):
    source = edited(LINE, "np.linspace(-1, 2, 30)", "np.arange(30) % 2", "+ 1 + 0.1", "- 2 + 0.1")
    found = diagnose(tmp_path, edited(source, "    b -= 0.1 * np.mean(e)\n", ""))
    assert (found.is_fault, found.fix) == (False, ())


def test_a_replay_does_not_see_the_checkpoint_that_the_run_saved(tmp_path):
    resumed = "import os\nw, b = np.load('w.npy') if os.path.exists('w.npy') else (0.0, 0.0)"
    source = in_main(edited(LINE, "w = b = 0.0", resumed) + "np.save('w.npy', [w, b])\n")
    first = diagnose(tmp_path, source)
    assert first.finding.code is None
    assert first.thinned_losses()[0] == pytest.approx(float(first.output_lines[0].split()[1]))


RESUMED = in_main(edited(LINE, "w = b = 0.0", "w, b = np.loadtxt('w.txt')") + "SAVE\n")


@pytest.mark.parametrize(
    "save",
    [
        "np.savetxt('w.txt', [w, b])",
        "np.savetxt('new', [w, b]); os.replace('new', 'w.txt'); open('w.txt', 'a').close()",
        "open('w.txt', 'r+').write('2.0 1.0')",
        "os.remove('w.txt')",
    ],
)
def test_a_replay_reads_a_file_as_it_was_before_the_run_changed_it(tmp_path, assert_sound, save):
    (tmp_path / "w.txt").write_text("-3 2")
    found = assert_sound("import os\n" + RESUMED.replace("SAVE", save))
    assert found.thinned_losses()[0] == pytest.approx(float(found.output_lines[0].split()[1]))


@pytest.mark.parametrize("gives_up", [False, True])
def test_a_changed_file_that_is_too_large_to_keep_is_named_as_the_cause(tmp_path, gives_up):
    with (tmp_path / "w.txt").open("w") as file:
        file.write("-3 2\n")
        file.truncate(65 * 2**20)
    source = RESUMED.replace("np.loadtxt('w.txt')", "map(float, open('w.txt').readline().split())")
    source = source.replace("SAVE", "import time; time.sleep(0.05); np.savetxt('w.txt', [w, b])")
    if gives_up:
        source = source.replace("\nmain()", "\ntry: main()\nexcept OSError: raise SystemExit(1)")
    assert "reads a file that it then changes" in diagnose(tmp_path, source).finding.message


@pytest.mark.parametrize(
    "step",
    [
        "w *= 1 - 0.1 * 0.5; w -= 0.1 * slope",
        "shrunk = w.copy(); shrunk[0] = 0; w -= 0.1 * (slope + 0.4 * shrunk)",
        "w -= 0.1 * slope; w[w < 0.0] = 0.0",
        "w -= 0.1 * slope; w = np.maximum(w, 0)",
        "w -= 0.1 * slope; w /= max(1, np.linalg.norm(w))",
        "w -= 0.1 * slope; if w[0] < 0: w[0] = 0",
    ],
)
def test_a_penalty_or_a_bound_in_any_spelling_is_not_accused(tmp_path, step):
    source = f"""\
import numpy as np
X = np.c_[np.ones(30), np.linspace(-1, 2, 30)]
y = X @ [-1, 2] + 0.1 * np.sin(np.arange(30))
w = np.zeros(2)
for k in range(300):
    e = X @ w - y
    slope = X.T @ e / 30
    {step}
    print("loss", np.mean(e**2) / 2)
""".replace("; ", "\n    ")
    found = diagnose(tmp_path, source)
    assert (found.is_fault, found.fix) == (False, ()), found.finding.message


def test_a_printed_loss_that_was_not_checked_is_not_said_to_agree(tmp_path):
    source = edited(ROWS, "dw = e  # here", "dw = e * a", "b - t", "b - 0.7 * t")
    source += "    print('loss', np.mean((w * np.array(x) + b - y) ** 2))\n"
    message = diagnose(tmp_path, source.replace("FIRST", "0.6")).finding.message
    assert not message.endswith("Its steps agree with the measured slopes.")


@needs_torch
@pytest.mark.parametrize(
    ("start", "loss"),
    [
        ("[0.0, 0.1]", "(torch.log(p[1]) + (data - p[0]) ** 2 / (2 * p[1] ** 2)).mean()"),
        ("[0.3, -0.3]", "(torch.softmax(9 * p, 0) * torch.log(torch.softmax(9 * p, 0))).sum()"),
    ],
)
def test_a_loss_that_is_rightly_negative_keeps_its_sign(tmp_path, start, loss):
    source = f"""\
import torch
torch.manual_seed(0)
data = 0.02 * torch.randn(200) + 0.03
p = torch.tensor({start}, requires_grad=True)
opt = torch.optim.Adam([p], lr=0.002)
for step in range(250):
    opt.zero_grad()
    loss = {loss}
    loss.backward()
    opt.step()
    print(loss.item())
"""
    found = diagnose(tmp_path, source, python=TORCH_PYTHON)
    assert (found.is_fault, found.fix) == (False, ()), found.finding.message


def test_a_process_before_the_training_does_not_block_the_fix(assert_mended):
    start = "import subprocess, time\nsubprocess.run(['true'])\ntime.sleep(0.05)\n"
    assert_mended(start + UPHILL, "sign", BEST_LINE)


def test_a_timeout_is_placed_in_a_folder_with_a_chinese_name(tmp_path):
    (tmp_path / "作业").mkdir()
    endless = edited(LINE, "for step in range(200)", "while True", "print(", "(")
    assert diagnose(tmp_path / "作业", endless, timeout=2).line in range(5, 10)


def test_the_program_starts_as_under_plain_python(tmp_path):
    (tmp_path / "resource.py").write_text("mine = 1\n")
    (tmp_path / "train.py").write_text(
        "import sys\nfrom resource import mine\nassert sys.argv[0] == './train.py'\n"
        "if not __name__ == '__main__':\n    sys.exit(1)\n" + LINE
    )
    command = ["-P", "-m", "gdtui", "debug", "./train.py", "--json", "--python", sys.executable]
    ran = subprocess.run([sys.executable, *command], capture_output=True, text=True)
    assert json.loads(ran.stdout)["diagnosis"] is None


def test_a_notebook_may_await(tmp_path):
    cells = [{"cell_type": "code", "source": "import asyncio\nawait asyncio.sleep(0)\n" + LINE}]
    assert diagnose(tmp_path, json.dumps({"cells": cells}), "a.ipynb").finding.code is None


def test_an_exit_with_a_failure_is_reported(tmp_path):
    found = diagnose(tmp_path, LINE + "raise SystemExit('bad data')\n")
    assert (found.finding.code, found.line) == ("error", 10)
    assert "bad data" in found.finding.message


def test_a_column_of_predictions_is_no_parameter(assert_sound):
    pytest.importorskip("pandas")
    source = edited(
        LINE,
        *("w = b", "import pandas\ntable = pandas.DataFrame({'x': x, 'y': y})\nw = b"),
        *("e = w * x + b - y", "table['p'] = w * table['x'] + b\n    e = table['p'] - table['y']"),
    )
    assert assert_sound(source).parameters == ["w", "b"]


def test_a_step_that_is_thrown_away_is_named_after_a_wild_start(assert_mended):
    source = edited(
        LINE,
        "w = b = 0.0",
        "w, b = 300.0, 0.0",
        "b -= 0.1 * np.mean(e)",
        "b - 0.1 * np.mean(e)  # here",
    )
    assert_mended(source, "no-update", BEST_LINE)


def test_a_wrong_gradient_that_is_0_at_the_start_is_named(tmp_path):
    source = """\
import numpy as np
X = np.c_[np.linspace(-1, 2, 30), np.ones(30)]
y = np.tanh(X @ [1.0, -0.5])
w = np.zeros(2)
for step in range(200):
    p = np.tanh(X @ w)
    w = w - 0.02 * X.T @ ((p - y) * p * (1 - p))
"""
    found = diagnose(tmp_path, source)
    assert (found.finding.code, found.line) == ("wrong-gradient", 7)


def test_a_first_step_before_the_loop_keeps_its_gradient(assert_mended):
    source = """\
import numpy as np
X = np.c_[np.linspace(-1, 2, 30), np.ones(30)]
y = X @ [2.0, 1.0]
w = np.zeros(2)
g = X.T @ (X @ w - y) / 30  # here
w -= 0.1 * g
for step in range(200):
    w -= 0.1 * g
    print("loss", np.mean((X @ w - y) ** 2))
"""
    assert_mended(source, "stale-gradient", "np.allclose(w, [2, 1], atol=0.01)")


def test_a_wrong_slope_of_one_weight_does_not_pass_for_a_penalty(assert_mended):
    source = """\
import numpy as np
x, y, w = np.array([1.0, 2, 3, 4]), np.array([3.0, 4, 5, 9]), 0.0
for step in range(70):
    p = w * x
    print("loss", ((p - y) ** 2).mean())
    g = (x * p - y).mean()  # here
    w -= 0.02 * g
"""
    assert_mended(source, "wrong-gradient", "abs(w - x @ y / (x @ x)) < 0.01")


def test_a_test_that_sets_a_flag_can_end_the_loop_too_soon(assert_mended):
    source = edited(LINE, "for step in range(200):", "done, old = False, 99.0\nwhile not done:")
    source += "    new = np.mean(e**2)\n    if new - old < 1e-9:  # here\n"
    source += "        done = True\n    old = new\n"
    assert_mended(source, "stops-early", BEST_LINE)


@needs_torch
def test_a_likelihood_with_no_minus_sign_is_not_called_an_overflow(assert_mended):
    loss = "p, t = torch.sigmoid(model(X)), (y > 0).float()\n"
    loss += "    loss = (t * torch.log(p) + (1 - t) * torch.log(1 - p)).mean()  # here"
    source = edited(TORCH, "loss = ((model(X) - y) ** 2).mean()", loss)
    assert_mended(source, "sign", "((p > 0.5) == t).float().mean() > 0.9", TORCH_PYTHON)


def test_lambdas_do_not_stop_the_rules(assert_mended):
    source = edited(LINE, "w = b", "same = lambda z: z\ny = y[:, None]\nw = b")
    source = edited(source, "+ b - y", "+ b - y  # here")
    assert_mended(source, "broadcast", "abs(w - 2) < 0.1")


def test_a_rule_that_fails_gives_no_traceback(tmp_path, monkeypatch):
    monkeypatch.setattr("gdtui.debug.judge.MISTAKES", [lambda loop, case: [][0]])
    finding = diagnose(tmp_path, LINE).finding
    assert (finding.code, finding.headline) == ("unknown", "the analysis failed")


@needs_torch
def test_batches_that_share_a_step_are_cleared_after_it(assert_mended, tmp_path):
    source = edited(
        TORCH,
        "    opt.zero_grad()\n    loss = ((model(X) - y) ** 2).mean()\n    loss.backward()\n",
        "    for n in range(4):\n        loss = ((model(X[n::4]) - y[n::4]) ** 2).mean() / 4\n"
        "        loss.backward()  # here\n",
    )
    assert_mended(source, "not-reset", FITS, TORCH_PYTHON)
    assert "opt.step()\n    opt.zero_grad()" in (tmp_path / "train.py").read_text()


@needs_torch
def test_a_scheduler_is_not_taken_for_the_optimiser(assert_mended):
    source = edited(
        TORCH,
        *("for epoch", "sched = torch.optim.lr_scheduler.StepLR(opt, 100)\nfor epoch"),
        *("opt.zero_grad()", "sched.step()", "loss.backward()", "loss.backward()  # here"),
    )
    assert_mended(source, "not-reset", FITS, TORCH_PYTHON)


@needs_torch
def test_a_model_that_is_built_again_beside_its_optimiser_is_named(assert_mended):
    again = "    model = torch.nn.Linear(2, 1)  # here\n    opt.zero"
    assert_mended(edited(TORCH, "    opt.zero", again), "no-update", FITS, TORCH_PYTHON)


@needs_torch
def test_a_rounded_accuracy_is_not_blamed_for_an_early_stop(assert_sound):
    stop = (
        "    close = torch.round(model(X) - y)\n"
        "    if (close == 0).float().mean() > 0.9:\n        break\n"
    )
    assert_sound(TORCH + stop, TORCH_PYTHON)
