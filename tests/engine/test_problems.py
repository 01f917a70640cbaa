from fractions import Fraction

import numpy as np
import pytest
from engine.support import descend, named, table
from pytest import approx
from scipy.optimize import minimize

from gdtui.common.errors import InputError
from gdtui.engine import Data, data_fit, minimum
from gdtui.inputs.catalogue import BUILT_IN
from gdtui.settings import Settings

# tests/models checks the networks.
WITH_HESSIAN = [name for name in BUILT_IN if named(name).has_hessian]


@pytest.mark.parametrize("name", WITH_HESSIAN)
def test_derivatives_match_finite_differences(name):
    problem = named(name).standardised
    w = np.random.default_rng(1).normal(size=len(problem.names))
    for axis, nudge in enumerate(1e-4 * np.eye(len(w))):
        slope = (problem.loss(w + nudge) - problem.loss(w - nudge)) / 2e-4
        bend = (problem.gradient(w + nudge) - problem.gradient(w - nudge)) / 2e-4
        assert problem.gradient(w)[axis] == approx(slope, rel=1e-6)
        assert problem.hessian(w)[axis] == approx(bend, rel=1e-6, abs=1e-7)
        assert problem.curvature(w, axis) == approx(bend[axis], rel=1e-6)
    assert problem.losses(np.array([w, 2 * w])) == approx([problem.loss(w), problem.loss(2 * w)])


@pytest.mark.parametrize("name", WITH_HESSIAN)
def test_minima_match_scipy(name):
    problem = named(name).standardised
    start = np.full(len(problem.names), 1.2)
    oracle = minimize(problem.loss, start, jac=problem.gradient, method="BFGS", tol=1e-10)
    assert minimum(problem, start) == approx(oracle.x, rel=1e-5, abs=1e-6)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize(("loss", "weight"), [("mse", 1e-4), ("half-mse", 5e-5), ("sse", 1)])
def test_compressed_rows_give_the_textbook_loss(loss, weight, intercept):
    random = np.random.default_rng(0)
    x, y = random.normal(3, 2, (10_000, 2)), random.normal(size=10_000)
    problem = table(x, y, loss=loss, degree=2, intercept=intercept)
    powers = np.c_[x[:, 0], x[:, 0] ** 2, x[:, 1], x[:, 1] ** 2]
    scaled = (powers - intercept * powers.mean(axis=0)) / powers.std(axis=0)
    for space, columns in ((problem, powers), (problem.standardised, scaled)):
        design = np.c_[np.ones((len(y), int(intercept))), columns]
        w = random.normal(size=design.shape[1])
        errors = design @ w - y
        assert space.loss(w) == approx(weight * errors @ errors, rel=1e-12)
        assert space.gradient(w) == approx(2 * weight * errors @ design, rel=1e-10)
        assert problem.predict(space.to_units(w), x) == approx(design @ w)
    assert problem.work < 100


def test_names():
    data = Data(np.ones((3, 2)), ("b", "x"), np.ones(3), "y")
    assert data_fit(data, Settings(degree=2)).names == ("intercept", "b", "b^2", "x", "x^2")


def test_scaling_leaves_a_constant_column_alone():
    problem = table([[0.1, 1], [0.1, 2], [0.1, 3]], [1, 2, 4])
    assert problem.standardised.design(problem.data.features)[:, 1].tolist() == [0.1] * 3


def test_outside_the_domain_is_nan():
    problem, outside = named("x - log(x)"), np.array([-1.0])
    assert np.isnan([problem.loss(outside), *problem.gradient(outside)]).all()
    assert np.isnan(problem.hessian(outside)).all()


@pytest.mark.parametrize(
    ("shape", "degree", "message"),
    [
        ((3, 2_000), 1, "limit of 2,000"),
        ((100_001, 1), 1_000, "100 million"),
        ((3, 1), 400, "too large"),
    ],
)
def test_limits(shape, degree, message):
    with pytest.raises(InputError, match=message):
        table(np.full(shape, 10.0), np.zeros(shape[0]), degree=degree)


def test_many_ill_conditioned_rows_keep_their_digits():
    x = 1e9 + np.arange(120_000.0)
    y = np.random.default_rng(0).integers(0, 1000, len(x)) + 3 * (x - 1e9)
    xs, ys, m = [int(v) for v in x], [int(v) for v in y], len(x)
    covariance = m * sum(a * b for a, b in zip(xs, ys, strict=True)) - sum(xs) * sum(ys)
    slope = Fraction(covariance, m * sum(a * a for a in xs) - sum(xs) ** 2)
    expected = [float((sum(ys) - slope * sum(xs)) / m), float(slope)]
    assert descend(table(x, y), method="lstsq").params(1) == approx(expected, rel=1e-14)


@pytest.mark.parametrize("shape", [(1, 1), (1, 4), (5, 40)])
def test_more_columns_than_rows_gives_the_least_norm(shape):
    random = np.random.default_rng(0)
    problem = table(random.normal(size=shape), random.normal(size=shape[0]))
    expected = np.linalg.pinv(problem.design(problem.data.features)) @ problem.data.target
    assert descend(problem, method="lstsq").params(1) == approx(expected)


def test_dependent_columns_in_wildly_different_units():
    a, b = np.array([1.0, 2, 4, 7, 8]), np.array([3.0, 1, 4, 1, 5])
    problem = table(np.c_[a * 1e-12, a * 1e12, a, b * 1e-12], 2 * a + 3 * b + 1)
    params = descend(problem, method="lstsq").params(1)
    assert params[[0, 2, 4]] == approx([1, 2e-12, 3e12], rel=1e-12, abs=0)
    assert params[[1, 3]] == approx([0, 0], abs=1e-15)


@pytest.mark.parametrize(
    "source",
    [
        "rosenbrock",
        "(x^2 + y - 11)^2 + (x + y^2 - 7)^2",
        "(x - 1)^4 + (x - 2y)^2",
        "abs(x - 2.3y) + (x - 1)^2",
        "(x - 1)^2 + 100(y - x^2)^2 + (y - 1)^2 + 100(z - y^2)^2",
    ],
)
def test_the_minimum_is_found_from_anywhere(source):
    problem = named(source)
    for start in np.random.default_rng(0).normal(0, 2, (25, len(problem.names))):
        assert problem.loss(minimum(problem, start)) == approx(0, abs=1e-12)
