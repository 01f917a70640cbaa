"""The manual's examples are added to a copy of the package, just as it says."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.optimize import minimize
from sklearn.linear_model import GammaRegressor

ROOT = Path(__file__).parents[2]
CARS = pd.read_csv(ROOT / "assets/data/auto-mpg.csv")
HINGE = """
import numpy as np
from gdtui.engine.core.losses.loss import Loss
from gdtui.engine.core.models.model import Model
from gdtui.settings.parts import Setting
from gdtui.settings.readers import positive

def squared_hinge(scores, y, *, margin):
    short = np.maximum(margin - (2 * y - 1) * scores, 0)
    return short**2, -2 * (2 * y - 1) * short

class Hinge(Loss):
    loss_and_slopes = staticmethod(squared_hinge)
    name, formula, convex = "hinge", "max(0, M − (2y − 1)s)²", True
    declares = (Setting("margin", 1.0, positive, "M", "The margin.", "M"),)
    suits = staticmethod(lambda classes: classes == 2)

    def predict(self, scores):
        return np.concatenate([scores <= 0, scores > 0]).astype(float)

class Machine(Model):
    losses, predicted = (Hinge,), "one of two classes"
"""


@pytest.fixture(scope="module")
def extended(tmp_path_factory):
    folder, page = tmp_path_factory.mktemp("copy"), (ROOT / "docs/extending.md").read_text()
    shutil.copytree(ROOT / "gdtui", folder / "gdtui")
    parts = folder / "gdtui/settings/parts.py"
    recipes = re.findall(
        r"This is `(\S+)`:\n\n```python\n(.+?)```\n\nIts line in `(\w+)` is `(.+?)`", page, re.S
    )
    assert len(recipes) == 3
    recipes.append(
        ("gdtui/engine/core/models/svm.py", HINGE, "MODELS", '"svm": ("svm:Machine", "SVM"),')
    )
    for path, source, registry, line in recipes:
        (folder / path).write_text(source)
        parts.write_text(
            re.sub(
                rf"(\n{registry}: .+?)\n    }}",
                rf"\1\n{line}\n    }}",
                parts.read_text(),
                count=1,
                flags=re.S,
            )
        )

    def python(*words):
        environment = os.environ | {"PYTHONPATH": str(folder)}
        command = [sys.executable, "-P", *words]
        return subprocess.check_output(command, env=environment, cwd=folder, text=True)

    def run(words):
        words = ["-m", "gdtui", "run", "cars", "--x", "weight", *words.split()]
        result = json.loads(python(*words, "--json"))
        printed = python("-c", python(*words, "--code"))
        assert json.loads(printed.rpartition("params:")[2]) == approx(result["params"])
        return result

    return run, python


def test_the_method(extended):
    run, python = extended
    w, mean, x = np.zeros(2), 0, np.c_[np.ones(len(CARS)), CARS.weight]
    for _ in range(9):
        mean = 0.5 * mean + 0.5 * (x @ w - CARS.mpg) @ x
        w -= 0.003 * np.sign(mean)
    assert run("--method signum --keep 0.5 --alpha 0.003 --steps 9 --start 0")["params"] == approx(
        w
    )
    slope, intercept = np.polyfit(CARS.weight, CARS.mpg, 1)
    assert run("--method signum")["params"] == approx([intercept, slope], rel=1e-3)
    assert "sign(m)" in python("-m", "gdtui", "practice", "signum", "--worksheet", "1")


def test_the_loss(extended):
    result = extended[0]("--loss log-cosh")
    theirs = minimize(
        lambda w: np.log(np.cosh(w[0] + w[1] * CARS.weight / 1e3 - CARS.mpg)).mean(), [40, -7]
    )
    assert (result["outcome"], result["loss"]) == ("converged", approx(theirs.fun))


def test_the_model(extended):
    run, python = extended
    result, x = run("--model gamma"), CARS[["weight"]]
    theirs = GammaRegressor(alpha=0, solver="newton-cholesky", tol=1e-12).fit(x, CARS.mpg)
    assert result["outcome"] == "converged"
    assert result["params"] == approx([theirs.intercept_, *theirs.coef_], rel=1e-5)
    assert result["scores"]["train"]["rmse"] == approx(
        np.sqrt(np.mean((theirs.predict(x) - CARS.mpg) ** 2))
    )
    assert "exp" in python("-m", "gdtui", "practice", "gamma", "--worksheet", "1")


def test_a_model_of_two_classes_whose_loss_has_a_setting_and_can_reach_zero(extended):
    def run(*words):
        return json.loads(extended[1]("-m", "gdtui", "run", *words, "--model", "svm", "--json"))

    rows = pd.read_csv(ROOT / "assets/data/penguins.csv").dropna()
    x, signs = rows[["bill_depth_mm", "body_mass_g"]], np.where(rows.sex == "male", 1, -1)
    x = ((x - x.mean()) / x.std()).to_numpy()
    theirs = minimize(
        lambda w: np.mean(np.maximum(2 - signs * (w[0] + x @ w[1:]), 0) ** 2), [0, 0, 0]
    )
    result = run("penguin-sex", "--margin", "2")
    assert (result["outcome"], result["loss"]) == ("converged", approx(theirs.fun))
    separable = run(str(ROOT / "lessons/data/separable.csv"))
    assert separable["finding"] != "separable" and separable["loss"] < 1e-6


def test_the_manual_opens_with_the_loop_itself():
    source = (ROOT / "gdtui/engine/core/loop.py").read_text()
    shown = re.search(r"```python\n(.+?)```", (ROOT / "docs/architecture.md").read_text(), re.S)[1]
    assert shown == dedent(source[source.index("    for k in count(") :])
