"""The losses and models beyond the squared error, against SciPy, scikit-learn and PyTorch."""

import numpy as np
import pytest
from commands import gdtui
from engine.support import descend
from models.fits import fit_of, noisy, rows_of, somewhere
from pytest import approx
from scipy.optimize import curve_fit, minimize
from scipy.special import huber
from sklearn.linear_model import PoissonRegressor, QuantileRegressor

from gdtui.engine import judge
from gdtui.settings import Settings
from gdtui.settings.parts import LOSSES, METHODS


def table_file(folder, **columns):
    rows = [",".join(map(str, row)) for row in zip(*columns.values(), strict=True)]
    (file := folder / "table.csv").write_text("\n".join([",".join(columns), *rows]))
    return file


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("model", ["linear", "network", "a + b x0 sin(x1) + c^2 x2"])
def test_every_loss_has_true_derivatives_under_every_model(model, loss):
    fit = fit_of(noisy(0), model=model, loss=loss).standardised
    w = somewhere(fit)
    nudges = 1e-6 * np.eye(len(w))
    slopes = (fit.losses(w + nudges) - fit.losses(w - nudges)) / 2e-6
    assert fit.gradient(w) == approx(slopes, rel=1e-5, abs=1e-6)
    if fit.has_hessian:
        bends = np.array([fit.gradient(w + d) - fit.gradient(w - d) for d in nudges]) / 2e-6
        assert fit.hessian(w) == approx(bends, rel=1e-4, abs=1e-3)


@pytest.mark.parametrize("seed", range(12))
def test_the_minimum_of_hubers_loss(seed):
    data, delta = noisy(0, 15 + 20 * seed, 1 + seed % 5, seed), 10.0 ** (seed % 4 - 2)
    data = rows_of(data.features, data.target * 10 ** (seed % 3))
    penalty = {"l2": 0.01 * (seed % 2), "l1": 0.001 * (seed % 3 == 2)}
    best = fit_of(data, loss="huber", delta=delta, **penalty).known_minimum()

    def loss(w):
        added = penalty["l2"] * w[1:] @ w[1:] + penalty["l1"] * np.abs(w[1:]).sum()
        return huber(delta, w[0] + data.features @ w[1:] - data.target).mean() + added

    assert best.exists and best.loss == approx(loss(best.point))
    assert minimize(loss, best.point, method="Nelder-Mead").fun >= best.loss * (1 - 1e-9)


@pytest.mark.parametrize("l2", [0, 1e-6])
@pytest.mark.parametrize("delta", [1e-9, 1e-6, 1])
@pytest.mark.parametrize("rows", [3, 8, 30])
def test_hubers_minimum_with_dependent_columns_and_few_rows_that_curve(rows, delta, l2):
    data = noisy(0, rows, 1)
    rows = rows_of(data.features * [1, 2], data.target)
    fit = fit_of(rows, loss="huber", delta=delta, l2=l2 * delta).standardised
    assert fit.gradient(fit.known_minimum().point) == approx(0, abs=1e-4 * delta)


@pytest.mark.parametrize("penalty", ["--l1", "--l2"])
def test_newton_has_no_step_where_hubers_loss_is_straight_for_every_row(penalty):
    words = ["cars", "--loss", "huber", "--method", "newton", penalty, 0.1, "--json"]
    assert gdtui("run", *words).json["finding"] == "zero-curvature"


@pytest.mark.parametrize("flags", [[], ["--no-scale"], ["--l2", 0.1], ["--l1", 0.1]])
@pytest.mark.parametrize("start", ["3,1", "0,0", "40,-3", "-7,2"])
def test_any_point_of_a_region_of_huber_minima_is_a_minimum(tmp_path, start, flags):
    file = table_file(tmp_path, x=[1, 1, 2, 2, 3, 3], y=[0, 10, 1, 11, 2, 12])
    said = gdtui("run", file, "--loss", "huber", f"--start={start}", *flags, "--json").json
    # Each pair of rows is 10 apart, so a line between them costs (10 - 1) / 2 a row.
    assert (said["finding"], said["loss"]) == ("not-unique", approx(4.5))


def test_a_huber_minimum_between_two_rows_that_just_curve_is_the_only_one(tmp_path):
    file = table_file(tmp_path, x=[1, 1, 2, 2, 3, 3], y=[0, 2, 1, 3, 2, 4])
    said = gdtui("run", file, "--loss", "huber", "--json").json
    assert (said["finding"], said["loss"]) == ("global-minimum", approx(0.5))


@pytest.mark.parametrize("seed", range(30))
def test_only_points_that_are_as_low_count_as_huber_minima(seed):
    random = np.random.default_rng(seed)
    x = np.repeat(random.integers(0, 4, (4, 2)), 2, axis=0)
    fit = fit_of(rows_of(x, random.integers(0, 12, 8)), loss="huber")
    best = fit.known_minimum()
    nearest = np.atleast_2d(best.nearest(best.point + random.normal(0, 0.3, (20, 3))))
    assert fit.losses(nearest) == approx(best.loss, rel=1e-3)
    for start in random.normal(0, 5, (3, 3)):
        found = minimize(fit.loss, start, jac=fit.gradient, tol=1e-12).x
        assert best.nearest(found) == approx(found, abs=1e-5)


def test_hubers_minimum_with_rare_categories():
    for seed in range(150):
        random = np.random.default_rng(seed)
        x = np.eye(20)[random.integers(0, 20, 40)][:, 1:]
        fit = fit_of(rows_of(x[:, x.any(axis=0)], random.normal(0, 5, 40).round()), loss="huber")
        assert fit.gradient(fit.known_minimum().point) == approx(0, abs=1e-7), seed


def test_a_constant_target_is_fitted_under_hubers_loss():
    fit = fit_of(rows_of(np.arange(24), np.full(24, 7)), loss="huber")
    assert judge(descend(fit)).outcome == "converged"


@pytest.mark.parametrize("typical", [0.3, 20, 1e6])
def test_poisson_regression(typical):
    x = noisy(0, 200).features
    y = np.random.default_rng(0).poisson(typical * np.exp(x @ [0.4, -0.2, 0.1]))
    theirs = PoissonRegressor(alpha=0, solver="newton-cholesky", tol=1e-12).fit(x, y)
    descent = descend(fit_of(rows_of(x, y), model="poisson"))
    params = descent.params(descent.steps)
    assert judge(descent).finding == "global-minimum"
    assert params == approx([theirs.intercept_, *theirs.coef_], rel=1e-5)
    assert descent.plan.problem.predict(params, x) == approx(theirs.predict(x), rel=1e-4)


@pytest.mark.parametrize(("factor", "shift"), [(1, 0), (1e-4, 0), (1e4, 0), (1, 1e5)])
def test_the_absolute_error_ends_at_its_least_in_any_units(factor, shift):
    data = noisy(0, 101)
    theirs = QuantileRegressor(alpha=0).fit(data.features, data.target).predict(data.features)
    descent = descend(fit_of(rows_of(data.features, data.target * factor + shift), loss="mae"))
    assert descent.losses[-1] == approx(factor * np.abs(theirs - data.target).mean(), rel=1e-3)


def test_adamw_takes_pytorchs_steps():
    torch = pytest.importorskip("torch")
    w = torch.tensor([-1.2, 1.0], dtype=torch.float64, requires_grad=True)
    optimiser = torch.optim.AdamW([w], lr=0.05)
    for _ in range(50):
        optimiser.zero_grad()
        ((1 - w[0]) ** 2 + 100 * (w[1] - w[0] ** 2) ** 2).backward()
        optimiser.step()
    ours = descend("rosenbrock", method="adamw", alpha=0.05, steps=50)
    assert ours.points[-1] == approx(w.tolist(), rel=1e-10)


def test_conjugate_gradient_needs_one_step_for_each_parameter():
    data = noisy(0, features=5)
    best = np.linalg.lstsq(np.c_[np.ones(60), data.features], data.target)[0]
    assert descend(fit_of(data), method="cg", scale=False, steps=6).points[-1] == approx(best)


@pytest.mark.parametrize(
    ("model", "column", "names", "function", "true"),
    [
        ("a + b exp(-kt)", "t", "a b k", lambda t, a, b, k: a + b * np.exp(-k * t), (20, 60, 0.05)),
        ("Vmax S/(Km + S)", "S", "Km Vmax", lambda s, k, v: v * s / (k + s), (12, 300)),
        ("y = a Time (s)^p", "Time (s)", "a p", lambda t, a, p: a * t**p, (0.002, 1.5)),
        (
            "L/(1+exp(-k(DAY-m)))",
            "day",
            "k L m",
            lambda x, k, top, m: top / (1 + np.exp(-k * (x - m))),
            (0.2, 900, 40),
        ),
    ],
)
def test_a_formula_is_fitted_with_no_other_flags(tmp_path, model, column, names, function, true):
    x = np.arange(1.0, 80, 2)
    y = function(x, *true) * np.random.default_rng(0).normal(1, 0.02, len(x))
    file = table_file(tmp_path, **{"other": x % 7, column: x, "y": y})
    result = gdtui("run", file, "--model", model, "--predict", 10, "--json").json
    theirs = curve_fit(function, x, y, true, xtol=1e-14, ftol=1e-14)[0]
    assert (result["names"], result["outcome"]) == (names.split(), "converged")
    assert result["params"] == approx(theirs, rel=1e-4)
    assert result["prediction"] == approx(function(10, *theirs), rel=1e-4)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--model logistc", "Did you mean 'logistic'"),
        ("--model a+b*q", "names a column"),
        ("--model 2x", "no parameter"),
        ("--model a+bx+", "^"),
        ("--model a+b*ln(x-1)", "the row with x = 1"),
        ("--model a+b*kind", "holds text"),
        ("--model a+bx --degree 2", "--degree needs"),
        ("--model a+bx --scale", "--scale"),
        ("--model a+bx --x y", "its own columns"),
        ("--model knd=a+bx", "no column 'knd'"),
        ("--model a+bx --l1 1 --method newton", "known to be convex"),
        ("--model poisson", "below 0"),
        ("--model poisson --loss huber --y x", "--loss needs"),
        ("--delta 1", "--delta needs --loss huber"),
        ("--hidden 8", "--hidden needs --model network"),
        ("--weight-decay 0.01", "--method adamw"),
        ("--loss mae --method newton", "Hessian"),
        ("--method cg --l1 1", "corners"),
    ],
)
def test_what_cannot_apply_is_refused(tmp_path, flags, cause):
    file = table_file(tmp_path, kind="ababa", x=[1, 2, 3, 4, 6], y=[-1, 2, 2.5, 7, 8])
    status, _, error = gdtui("run", file, *flags.split())
    assert status == 2 and cause in error


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "flags", ["--loss mae", "--loss huber", "--model poisson", "--model a+exp(bx)"]
)
def test_every_method_runs_or_says_why_not(tmp_path, flags, method):
    file = table_file(tmp_path, x=[1, 2, 3, 4, 5, 6], y=[1, 2, 2, 7, 8, 15])
    words = ["run", file, *flags.split(), "--method", method]
    status, out, error = gdtui(*words, *(["--steps", 30] if METHODS[method].has_rate else []))
    assert (status == 0 and "R²" in out) or (status == 2 and "needs" in error)


@pytest.mark.parametrize(("label", "slope"), [("Body Mass", 2), ("f(x)", 3), ("y", 3)])
def test_a_formula_may_name_any_column_as_its_target(tmp_path, label, slope):
    file = table_file(tmp_path, x=[1, 2, 4], **{"body mass": [2, 4, 8], "last": [3, 6, 12]})
    assert gdtui("run", file, "--model", f"{label} = a x", "--json").json["params"] == [
        approx(slope)
    ]


def test_a_formula_needs_none_of_a_built_ins_own_settings():
    line = gdtui("run", "two-weights", "--method", "lstsq", "--json").json
    typed = gdtui("run", "two-weights", "--model", "a x1 + b x2", "--json").json
    assert typed["params"] == approx(line["params"], rel=1e-5)


def test_a_formula_does_not_stop_at_the_first_corner_of_the_absolute_error():
    words = ["run", "cars", "--loss", "mae", "--json"]
    typed = gdtui(*words, "--model", "a + b weight").json
    assert typed["loss"] == approx(gdtui(*words, "--x", "weight").json["loss"], rel=0.02)


def test_a_command_keeps_the_method_when_a_formula_loses_its_rate():
    settings = Settings().changed({"model": "a x", "alpha": 0.1}).changed({"alpha": None})
    assert settings.flags() == ["--method", "gd", "--model", "a x"]


@pytest.mark.parametrize("flags", ["--hidden 8", "--activation tanh", "--delta 1"])
def test_a_models_setting_is_refused_without_data_even_at_its_default(flags):
    status, _, error = gdtui("run", "bowl", *flags.split())
    assert status == 2 and "applies to data" in error


def test_a_power_of_a_column_that_holds_zero(tmp_path):
    x = np.arange(12.0)
    file = table_file(tmp_path, t=x, y=3 * x**0.6 + 2 + 0.01 * np.sin(5 * x))
    result = gdtui("run", file, "--model", "a t^p + c", "--json").json
    assert (result["outcome"], result["params"]) == ("converged", approx([3, 2, 0.6], rel=0.01))


@pytest.mark.parametrize(
    "flags", ["--model poisson", "--loss mae", "--loss mae --start 1", "--loss huber"]
)
def test_new_losses_fit_a_built_in_with_no_other_flags(flags):
    assert gdtui("run", "cars", *flags.split(), "--json").json["scores"]["train"]["r2"] > 0.78


def test_adamw_gets_a_rate_that_its_decay_allows():
    result = gdtui("run", "penguins", "--method", "adamw", "--json").json
    assert result["alpha"] * 0.01 < 1 and result["outcome"] != "diverged"


def test_a_column_of_ones_is_kept_when_there_is_no_intercept(tmp_path):
    file = table_file(tmp_path, one=[1] * 4, x=[1, 2, 3, 5], y=[5, 7, 9, 13])
    result = gdtui("run", file, "--no-intercept", "--method", "lstsq", "--json").json
    assert result["params"] == approx([3, 2]) and "Left out" not in str(result["notes"])


@pytest.mark.parametrize("names", [("Temp", "TEMP"), ("x1", "x01"), ("__debug__", "np")])
def test_columns_with_like_or_odd_names_stay_apart(tmp_path, names):
    first, second = np.arange(1.0, 9), np.arange(8.0) ** 2 % 5
    file = table_file(
        tmp_path, **dict(zip(names, (first, second), strict=True)), y=2 * first - second
    )
    words = ["run", file, "--model", "a*{} + b*{}".format(*names)]
    script = {"print": lambda *_: None}
    exec(gdtui(*words, "--code").out, script)
    assert gdtui(*words, "--json").json["params"] == approx([2, -1], rel=1e-5)
    assert script["params"] == approx([2, -1], rel=1e-5)


@pytest.mark.parametrize("method", ["gd", "momentum", "sgd"])
@pytest.mark.parametrize("factor", [1e3, 1e5])
def test_hubers_loss_on_a_target_far_larger_than_delta(factor, method):
    data = noisy(0)
    theirs = QuantileRegressor(alpha=0).fit(data.features, data.target).predict(data.features)
    descent = descend(
        fit_of(rows_of(data.features, data.target * factor), loss="huber"), method=method
    )
    assert descent.losses[-1] == approx(factor * np.abs(theirs - data.target).mean(), rel=1e-3)
