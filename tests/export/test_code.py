"""The printed script is run, and must take the steps that gdtui took."""

import csv
import inspect
import io
import shlex

import numpy as np
import pytest
from commands import gdtui

from gdtui.engine.core.loop import descend
from gdtui.engine.core.methods.adam import adam
from gdtui.inputs.formula.values import FUNCTIONS
from gdtui.settings.parts import LINE_SEARCHES, LOSSES, METHODS, MODELS, SCHEDULES


def assert_same_steps(*words):
    status, code, error = gdtui("run", *words, "--code")
    assert status == 0, error
    script = {"print": lambda *_: None}
    exec(code, script)
    theirs = [script.get("to_units", np.array)(w) for w in script["iterates"]]
    _, *rows = csv.reader(io.StringIO(gdtui("run", *words, "--csv").out))
    ours = np.array(rows, float)
    assert len(ours) > 1
    np.testing.assert_allclose(theirs, ours[:, 2:], rtol=1e-6, atol=1e-8)
    assert script["evaluate"](script["w"])[0] == pytest.approx(ours[-1, 1], rel=1e-6, abs=1e-12)
    return code, script


@pytest.mark.parametrize("penalty", ["", "--l2 0.1", "--l1 0.5"])
@pytest.mark.parametrize("method", METHODS)
def test_every_method(method, penalty):
    words = ["cars", "--method", method, *penalty.split()]
    words += ["--steps", 12] * METHODS[method].has_rate
    if gdtui("run", *words, "--json")[0] == 0:
        assert len(assert_same_steps(*words)[0].splitlines()) < 200
    else:
        assert "--l1" in words


@pytest.mark.parametrize(
    "flags",
    [
        *(
            f"--schedule {name} --warmup 3" + " --decay 0.1" * ("decay" in SCHEDULES[name].options)
            for name in SCHEDULES
        ),
        *(f"--line-search {name}" for name in LINE_SEARCHES),
        *(f"--line-search {name} --method bfgs" for name in LINE_SEARCHES),
        "--decay 0.3 --method adam --batch 32 --seed 4",
        "--method sgd --batch 100 --grow 2 --alpha 0.1 --scale",
        "--holdout 0.3 --degree 2 --cross",
        "--x island --x body_mass_g --no-intercept",
    ],
)
def test_step_sizes_batches_and_columns(flags):
    assert_same_steps("penguin-sex", "--steps", 8, *flags.split())


@pytest.mark.parametrize(
    "words",
    [
        "cars --degree 2 --method lstsq",
        "penguin-sex --degree 2 --method newton --no-scale --steps 4",
        "penguin-species --x 3 --x 6 --method newton --no-scale --steps 3",
    ],
)
def test_features_of_very_different_sizes(words):
    assert_same_steps(*words.split())


@pytest.mark.parametrize("target", ["bill_length_mm", "sex", "species"])
@pytest.mark.parametrize("model", [name for name in MODELS if name.islower()])
def test_every_model(model, target):
    words = ["penguins", "--x", 4, "--x", 5, "--y", target, "--model", model, "--steps", 6]
    classes = {"bill_length_mm": 0, "sex": 2, "species": 3}[target]
    if MODELS[model].predicts(classes):
        assert_same_steps(*words)
    else:
        assert gdtui("run", *words, "--code")[0] == 2


@pytest.mark.parametrize(
    "formula",
    [
        *(f"{name}(xy{', x^2' * (name in ('max', 'min'))}) + x^2 + y^2" for name in FUNCTIONS),
        "-x^2 + (1-x)^4 - 2(y - 3)/(1 + x^2) + y^2 + e^-x - pi",
        "(x - 3)^(2/3) + (y - 4)^(1/3) + 2^x + y^x + 1e30/1e30 x^-2",
        "lambda^2 + θ1^2 - (-lambda)^3",
        "sin(" * 120 + "x + y" + ")" * 120 + "+ x^2 + y^2",
    ],
    ids=lambda formula: formula[:12],
)
def test_formulas(formula):
    assert_same_steps(formula, *shlex.split("--start .4,.7 --method newton --alpha .01 --steps 2"))


@pytest.mark.parametrize(
    "words",
    [
        *(f"wave --loss {name} --method momentum" for name in LOSSES),
        "wave --loss huber --delta 0.3 --model network --method adamw --batch 4",
        "wave --model a+b*sin(k*x)/(1+c^2) --method newton --start 1",
        "wave --degree 12 --method lstsq",
        "two-wells --alpha 0.3",
        "moons --alpha 30",
    ],
)
def test_losses_and_runs_that_magnify_any_difference(words):
    assert_same_steps(*words.split(), "--steps", 300)


def test_the_script_holds_the_engines_own_update():
    code = gdtui("run", "bowl", "--method", "adam", "--code").out
    for function in (descend, adam):
        body = inspect.getsource(function).splitlines()[-3:]
        assert "\n".join(body) in code
    assert "gdtui" not in code.split("\n", 1)[1]


@pytest.mark.parametrize("separator", [",", ";"])
def test_users_text_never_becomes_code(tmp_path, separator):
    names = ["a\"\"\"+str(1/0)+'''", "{1/0}\\", "面积"]
    labels = ["')+1/0+('", "x\\"]
    file = tmp_path / 'it\'s "odd"\n1 div 0.csv'
    with file.open("w", newline="", encoding="utf-8") as out:
        sizes = [f"{k / 4}".replace(".", "," if separator == ";" else ".") for k in range(30)]
        rows = [[size, labels[k % 2], k * k % 7] for k, size in enumerate(sizes)]
        csv.writer(out, delimiter=separator).writerows([names, *rows])
    code, script = assert_same_steps(file, "--steps", 3, "--degree", 2)
    assert code.isascii()
    assert script["names"] == gdtui("run", file, "--degree", 2, "--json").json["names"]
