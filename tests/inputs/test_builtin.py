import subprocess
import sys

import numpy as np
import pytest
from scipy.differentiate import jacobian

from gdtui.common.errors import InputError
from gdtui.common.files import ASSETS
from gdtui.engine import judge, run
from gdtui.inputs.catalogue import PROBLEMS, BuiltInFormula
from gdtui.inputs.formula.read import read_formula
from gdtui.inputs.load import load
from gdtui.settings import Settings

FORMULAS = [name for name, own in PROBLEMS.items() if isinstance(own, BuiltInFormula)]
CARS = [-15.43531, 0.002781686, 0.001020133, -0.006873780, 0.09032359, 0.7541153]
STARTS_AND_MINIMA = {
    "bowl": ([-4], [0.795]),
    "parabola": ([0], [1]),
    "line": ([0, 0], [1, 1.9]),
    "two-weights": ([1, 5], [1.571251, 1.114560]),
    "penguins": ([0, 0], [-5780.831, 49.68557]),
    "cars": ([1] * 6, CARS),
    "penguin-sex": ([0, 0, 0], [-56.77937, 2.025662, 0.005276154]),
    "two-wells": ([1.5], [0.930403]),
    "rosenbrock": ([-1.2, 1], [1, 1]),
}


def problem(name, **settings):
    return load(name, Settings().changed(settings)).problem


def test_the_generated_tables_come_from_their_script(tmp_path):
    subprocess.run([sys.executable, "-m", "scripts.make_data", tmp_path], check=True)
    made = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert made == {name: (ASSETS / "data" / name).read_text() for name in made} != {}


def test_wave_overfits_at_a_high_degree():
    def losses(degree):
        fit = problem("wave", degree=degree)
        (x,), (new,) = fit.data.features.T, fit.held_out.features.T
        curve = np.polynomial.Polynomial.fit(x, fit.data.target, degree)
        errors = curve(x) - fit.data.target, curve(new) - fit.held_out.target
        return [np.mean(each**2) for each in errors]

    assert losses(12)[0] < losses(3)[0] / 5
    assert min(losses(1)[1], losses(12)[1]) > 4 * losses(3)[1]


def test_a_sets_own_settings_give_way_to_the_users():
    moons = problem("moons")
    assert (moons.settings.model, moons.rows, len(moons.held_out.target)) == ("network", 150, 50)
    assert (problem("moons", seed=5).data.features == moons.data.features).all()
    assert problem("moons", model="logistic", holdout=0).held_out is None
    assert len(problem("wave", holdout=0.2).held_out.target) == 3
    assert problem("penguin-species").data.labels == ("Adelie", "Chinstrap", "Gentoo")


@pytest.mark.parametrize("name", STARTS_AND_MINIMA)
def test_newton_goes_from_the_start_to_the_known_minimum(name):
    start, minimum = STARTS_AND_MINIMA[name]
    trace = run(problem(name), Settings(method="newton"))
    assert trace.params(0) == pytest.approx(start, abs=1e-9)
    assert trace.params(trace.steps) == pytest.approx(minimum, rel=2e-6)


@pytest.mark.parametrize("name", [name for name in STARTS_AND_MINIMA if name != "rosenbrock"])
def test_its_own_rate_takes_enough_steps_to_watch(name):
    trace = run(problem(name), Settings())
    assert judge(trace).outcome == "converged"
    assert 20 <= trace.steps <= (1100 if name == "cars" else 150)


@pytest.mark.parametrize("name", FORMULAS)
def test_hand_written_derivatives_match_differences_and_their_text(name):
    formula = problem(name)
    for point in np.random.default_rng(0).normal(size=(3, len(formula.names))):
        slopes = jacobian(lambda w: np.apply_along_axis(formula.loss, 0, w), point).df
        curvatures = jacobian(lambda w: np.apply_along_axis(formula.gradient, 0, w), point).df
        assert formula.gradient(point) == pytest.approx(slopes, rel=1e-6)
        assert formula.hessian(point) == pytest.approx(curvatures, rel=1e-6)
        shown = [read_formula(text).loss(point) for text in (formula.text, *formula.derivatives)]
        assert shown == pytest.approx([formula.loss(point), *slopes], rel=1e-6)


def test_parameter_names():
    assert problem("line").names == ("b", "w")
    assert problem("line", loss="sse").standardised.names == ("b", "w")
    assert problem("two-weights").names == ("w1", "w2")


@pytest.mark.parametrize(
    ("name", "settings", "names", "target"),
    [
        ("penguins", {"x": "bill_length_mm"}, ("b", "bill_length_mm"), "body_mass_g"),
        ("penguins", {"y": "bill_depth_mm"}, ("b", "flipper_length_mm"), "bill_depth_mm"),
        ("penguins", {"model": "logistic"}, ("b", "flipper_length_mm"), "sex"),
        ("penguin-sex", {"x": "body_mass_g"}, ("b", "body_mass_g"), "sex"),
        ("line", {"degree": 2, "intercept": False}, ("x", "x^2"), "y"),
        ("line", {"x": "y"}, ("b", "y"), "x"),
        ("two-weights", {"intercept": True}, ("b", "x1", "x2"), "y"),
    ],
)
def test_data_settings_reshape_a_data_set(name, settings, names, target):
    changed = problem(name, **settings)
    assert (changed.names, changed.data.target_name) == (names, target)
    assert judge(run(changed, Settings(method="newton"))).outcome == "converged"


@pytest.mark.parametrize("loss", ["half-mse", "sse"])
def test_another_loss_keeps_the_start_and_still_converges(loss):
    changed = problem("two-weights", loss=loss)
    assert changed.start.tolist() == [1, 5]
    assert judge(run(changed, Settings())).outcome == "converged"


@pytest.mark.parametrize("source", ["bowl", "x^2"])
@pytest.mark.parametrize(
    ("settings", "flag"),
    [({"x": "a"}, "--x"), ({"loss": "mse"}, "--loss"), ({"intercept": False}, "--no-intercept")],
)
def test_data_settings_cannot_apply_to_a_formula(source, settings, flag):
    with pytest.raises(InputError, match=f"{flag} applies to data"):
        problem(source, **settings)


def test_built_ins_import_nothing_heavy():
    script = """
import sys
from gdtui.inputs.catalogue import BUILT_IN
assert "numpy" not in sys.modules
from gdtui.inputs.load import load
from gdtui.settings import Settings
for name in BUILT_IN:
    load(name, Settings())
print(*{"sympy", "chardet"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""
