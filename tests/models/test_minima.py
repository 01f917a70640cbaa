"""The known minima of penalised and multi-class fits, against scikit-learn and their conditions."""

import numpy as np
import pytest
from models.fits import fit_of, noisy, rows_of, somewhere
from pytest import approx
from sklearn.datasets import load_iris, load_wine
from sklearn.linear_model import ElasticNet, LogisticRegression, Ridge
from sklearn.preprocessing import PolynomialFeatures

from gdtui.common.errors import InputError
from gdtui.engine import judge, run, term_count


def assert_optimal(fit):
    """The slope is 0, or at a weight of exactly 0 no more than the penalty's."""
    best = fit.known_minimum()
    w, kinks = best.point, 0 if fit.kinks is None else fit.kinks
    slopes = fit.gradient(w)
    excess = np.where(w == 0, np.maximum(np.abs(slopes) - kinks, 0), slopes + kinks * np.sign(w))
    assert best.exists
    assert np.abs(excess).max() <= 1e-8 * np.abs(fit.gradient(0 * w)).max()


@pytest.mark.parametrize(("rows", "features"), [(60, 5), (5_000, 5), (8, 30), (20, 150)])
def test_ridge(rows, features):
    data = noisy(0, rows, features)
    problem = fit_of(data, l2=0.3)
    for fit in (problem, problem.standardised):
        oracle = Ridge(0.3 * rows).fit(fit.design(data.features)[:, 1:], data.target)
        assert fit.known_minimum().point == approx([oracle.intercept_, *oracle.coef_], rel=1e-9)


@pytest.mark.parametrize(("l1", "l2"), [(4, 0), (3.5, 0.5)])
@pytest.mark.parametrize(("rows", "features"), [(60, 8), (5_000, 8), (12, 40)])
def test_lasso_has_the_same_exact_zeros(rows, features, l1, l2):
    data = noisy(0, rows, features)
    fit = fit_of(data, l1=l1, l2=l2).standardised
    oracle = ElasticNet(l1 / 2 + l2, l1_ratio=l1 / (l1 + 2 * l2), tol=1e-13, max_iter=100_000)
    oracle.fit(fit.design(data.features)[:, 1:], data.target)
    w = fit.known_minimum().point
    assert w == approx([oracle.intercept_, *oracle.coef_], abs=1e-7)
    assert (w[1:] == 0).tolist() == (oracle.coef_ == 0).tolist()
    assert (w == 0).any()


@pytest.mark.parametrize("classes", [2, 3, 5])
@pytest.mark.parametrize("l2", [0, 0.02])
def test_classifiers(classes, l2):
    data = noisy(classes, 300)
    fit = fit_of(data, l2=l2)
    strength = 1 / (2 * l2 * 300) if l2 else np.inf
    oracle = LogisticRegression(C=strength, tol=1e-12, solver="newton-cg")
    oracle.fit(data.features, data.target)
    best = fit.known_minimum()
    expected = np.c_[oracle.intercept_, oracle.coef_].ravel()
    assert best.nearest(expected) == approx(expected, abs=1e-6)
    assert best.unique


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("classes", [0, 2, 3])
def test_a_wide_ridge_fit_agrees_with_its_own_hessian(classes, intercept):
    fit = fit_of(noisy(classes, 20, 120), l2=0.1, intercept=intercept)
    assert_optimal(fit)
    w, zero = somewhere(fit) / 10, np.zeros(len(fit.names))
    assert fit.hessian(w) @ fit.newton_step(w, fit.gradient(w)) == approx(fit.gradient(w), abs=1e-8)
    bound = fit.steepest_spectrum()
    excess = bound.directions * bound.curvatures @ bound.directions.T - fit.hessian(zero)
    assert np.linalg.eigvalsh(excess)[0] == approx(0, abs=1e-9)
    assert classes > 2 or np.abs(excess).max() < 1e-9


def test_a_large_softmax_fit_keeps_its_digits():
    assert_optimal(fit_of(noisy(6, 10_000, 20), l2=1e-3).standardised)


@pytest.mark.parametrize("seed", range(40))
def test_penalised_minima_of_awkward_tables(seed):
    random = np.random.default_rng(seed)
    classes, rows = random.choice([0, 2, 3, 4]), random.choice([9, 40])
    x = random.normal(size=(rows, random.choice([2, 12])))
    y = np.arange(rows) % classes if classes else x[:, 0] + random.normal(size=rows)
    x[:, 0] += y * random.choice([0, 1, 20])  # at 20, the classes separate
    x = np.c_[x * 10.0 ** random.integers(-1, 3, x.shape[1]), x[:, :1], x[:, :1], np.ones(rows)]
    names = [["l1"], ["l2"], ["l1", "l2"]][seed % 3]
    penalty = {name: 10.0 ** random.integers(-5, 1) for name in names}
    fit = fit_of(rows_of(x, y, classes), intercept=bool(seed % 5), **penalty)
    assert_optimal(fit)
    assert_optimal(fit.standardised)


def test_copies_of_a_column_can_share_a_lasso_weight_in_any_way():
    data = noisy(0, features=1)
    best = fit_of(rows_of(np.c_[data.features, data.features], data.target), l1=0.1).known_minimum()
    halves = np.array([best.point[0], *[best.point[1:].sum() / 2] * 2])
    assert best.nearest(halves) == approx(halves)
    assert not best.unique


@pytest.mark.parametrize("seed", range(5))
def test_one_separable_class_means_no_minimum_until_there_is_a_penalty(seed):
    data = noisy(3, 90, seed=seed)
    data.features[data.target == 0, 0] += 9
    assert fit_of(data).known_minimum().kind == "endless"
    assert_optimal(fit_of(data, l2=1e-4))


@pytest.mark.parametrize(("classes", "rows", "features"), [(2, 32, 30), (2, 10, 30), (3, 20, 12)])
def test_newton_ends_quietly_on_classes_that_separate(classes, rows, features):
    fit = fit_of(noisy(classes, rows, features), method="newton")
    descent = run(fit, fit.settings)
    assert judge(descent).finding == "separable"
    assert descent.steps < fit.settings.steps


def test_dependent_columns_are_level_for_every_class():
    data = noisy(3, 200, 2)
    problem = fit_of(rows_of(np.c_[data.features, 30 * data.features[:, 0] + 2], data.target, 3))
    for fit in (problem, problem.standardised):
        best = fit.known_minimum()
        assert best.level.T @ best.level == approx(np.eye(4 + 2))
        assert fit.losses(best.point + best.level.T) == approx(fit_of(data).known_minimum().loss)
        assert not best.unique


def test_cross_terms_are_in_scikit_learns_order():
    data = noisy(0)
    fit, oracle = fit_of(data, degree=3, cross=True), PolynomialFeatures(3)
    assert fit.design(data.features) == approx(oracle.fit_transform(data.features))
    assert [name.replace("*", " ") for name in fit.term_names] == [
        *oracle.get_feature_names_out()[1:]
    ]


@pytest.mark.parametrize("cross", [False, True])
@pytest.mark.parametrize("degree", [1, 2, 4])
def test_text_columns_make_no_copied_or_empty_terms(degree, cross):
    random = np.random.default_rng(0)
    region, smoker = np.eye(3)[random.integers(3, size=400)], random.integers(2, size=400)
    groups = (0, 1, 1, 2)
    x = np.c_[random.normal(size=400), region[:, 1:], smoker]
    fit = fit_of(rows_of(x, random.normal(size=400), groups=groups), degree=degree, cross=cross)
    every_term = fit_of(rows_of(x, fit.data.target), degree=degree, cross=cross).design(x)
    assert len(fit.names) == np.linalg.matrix_rank(every_term)
    assert term_count(4, fit.settings, groups) == len(fit.term_names)
    assert fit.known_minimum().unique


@pytest.mark.parametrize(("classes", "model"), [(0, "linear"), (2, "logistic"), (3, "softmax")])
def test_the_default_model_follows_the_target(classes, model):
    assert fit_of(noisy(classes)).settings.model == model


@pytest.mark.parametrize(
    ("classes", "given", "named"),
    [
        (3, {"model": "logistic"}, "--model softmax"),
        (2, {"model": "softmax"}, "--model logistic"),
        (2, {"model": "linear"}, "--model logistic"),
        (0, {"model": "softmax"}, "--model linear"),
        (2, {"loss": "sse"}, "--loss"),
        (0, {"hidden": 4}, "--model network"),
        (2, {"activation": "relu"}, "--model network"),
        (0, {"cross": True}, "--degree"),
        (0, {"model": "network", "intercept": False}, "--no-intercept"),
        (0, {"model": "network", "hidden": "400,400"}, "--hidden"),
        (0, {"degree": 2_000, "cross": True}, "limit of 2,000"),
        (101, {}, "limit of 100"),
        (1, {}, "one class"),
    ],
)
def test_settings_that_cannot_apply_are_refused(classes, given, named):
    with pytest.raises(InputError, match=named):
        fit_of(noisy(classes), **given)


@pytest.mark.parametrize(("classes", "given"), [(0, {}), (0, {"l2": 1}), (0, {"l1": 1}), (2, {})])
def test_a_wide_fit_can_be_cancelled_and_then_resumed(classes, given):
    def cancel(doing, fraction):
        raise KeyboardInterrupt

    fit = fit_of(noisy(classes, 20, 260), **given)
    with pytest.raises(KeyboardInterrupt):
        fit.known_minimum(cancel)
    resumed = fit.known_minimum(lambda doing, fraction: None)
    assert resumed.point == approx(fit_of(fit.data, **given).known_minimum().point)


@pytest.mark.parametrize(("load", "accuracy"), [(load_wine, 1), (load_iris, 0.98)])
def test_newton_stops_before_rounding_spoils_classes_that_separate(load, accuracy):
    fit = fit_of(rows_of(*load(return_X_y=True), 3), method="newton")
    descent = run(fit, fit.settings)
    assert judge(descent).finding == "separable" and descent.steps < 100
    assert descent.plan.space.scores(descent.points[-1])["train"]["accuracy"] >= accuracy


def test_no_points_have_no_nearest_minima():
    x = np.arange(8.0)
    best = fit_of(rows_of(np.c_[x, x], 3 * x), l1=0.1).known_minimum()
    assert best.nearest(np.empty((0, 3))).shape == (0, 3)
