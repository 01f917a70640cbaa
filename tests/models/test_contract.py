"""What every model and every penalty must do, alone and together."""

import numpy as np
import pytest
from models.fits import CASES, fit_of, noisy, somewhere
from pytest import approx
from sklearn import metrics

from gdtui.engine import layers_of
from gdtui.settings.parts import PENALTIES

EACH_PENALTY = [{}, *({name: 0.03} for name in PENALTIES), dict.fromkeys(PENALTIES, 0.02)]
each_model = pytest.mark.parametrize(("model", "classes"), CASES)
each_penalty = pytest.mark.parametrize("penalty", EACH_PENALTY, ids=lambda p: "+".join(p))


def both_spaces(model, classes, **given):
    fit = fit_of(noisy(classes), noisy(classes, 25, seed=1), model=model, **given)
    return fit, fit.standardised


def assert_gradient_is_the_slope(fit, w):
    nudges = 1e-6 * np.eye(len(w))
    slopes = (fit.losses(w + nudges) - fit.losses(w - nudges)) / 2e-6
    kinks = 0 if fit.kinks is None else fit.kinks * np.sign(w)
    assert fit.gradient(w) + kinks == approx(slopes, rel=1e-5, abs=1e-6)
    assert fit.losses(w[None])[0] == approx(fit.loss(w), rel=1e-12)


@each_model
@each_penalty
def test_derivatives_match_finite_differences(model, classes, penalty):
    for fit in both_spaces(model, classes, **penalty):
        w = somewhere(fit)
        assert_gradient_is_the_slope(fit, w)
        if fit.has_hessian:
            nudges = 1e-5 * np.eye(len(w))
            bends = np.array([fit.gradient(w + d) - fit.gradient(w - d) for d in nudges]) / 2e-5
            assert fit.hessian(w) == approx(bends, rel=1e-5, abs=1e-7)
            assert [fit.curvature(w, i) for i in range(len(w))] == approx(bends.diagonal())


@pytest.mark.parametrize("activation", ["tanh", "relu", "sigmoid"])
@pytest.mark.parametrize("classes", [0, 2, 3])
def test_backpropagation_through_two_layers(activation, classes):
    for fit in both_spaces("network", classes, hidden="4,3", activation=activation):
        assert_gradient_is_the_slope(fit, somewhere(fit))


@each_model
@each_penalty
def test_batches_average_to_the_gradient(model, classes, penalty):
    for fit in both_spaces(model, classes, **penalty):
        w = somewhere(fit)
        each = np.array([fit.evaluate_rows(w, np.array([row]))[1] for row in range(fit.rows)])
        assert each.mean(axis=0) == approx(fit.gradient(w))
        assert fit.evaluate_rows(w, np.arange(7))[1] == approx(each[:7].mean(axis=0))


@each_model
def test_many_rows_give_the_mean_of_their_parts(model, classes):
    data = noisy(classes, 30_000)
    halves = [data.only(rows) for rows in np.arange(30_000).reshape(2, -1)]
    whole, *parts = (fit_of(rows, model=model) for rows in (data, *halves))
    w = somewhere(whole)
    assert whole.loss(w) == approx(np.mean([part.loss(w) for part in parts]))
    assert whole.gradient(w) == approx(np.mean([part.gradient(w) for part in parts], axis=0))
    scaled = whole.standardised
    if not (classes or whole.model.loss.of_residuals):  # Far from its best, eˢ has a heavy tail.
        w = scaled.known_minimum().point
    assert scaled.sample(3_000).loss(w) == approx(scaled.loss(w), rel=0.05)


@each_model
def test_scaling_changes_the_coordinates_and_nothing_else(model, classes):
    fit, scaled = both_spaces(model, classes, degree=2, cross=True)
    points = np.array([somewhere(fit), somewhere(fit, 2)])
    params = scaled.to_units(points)
    assert scaled.from_units(params) == approx(points)
    assert scaled.to_units(points[1]) == approx(params[1])
    assert fit.losses(params) == approx(scaled.losses(points))
    assert fit.held_out_losses(params) == approx(scaled.held_out_losses(points))
    features = fit.held_out.features
    assert fit.predict(params[0], features) == approx(scaled.predict(points[0], features))
    assert not fit.scaling_matters


@each_model
@each_penalty
def test_held_out_rows_do_not_touch_the_fit(model, classes, penalty):
    alone = fit_of(noisy(classes), model=model, **penalty).standardised
    tested = both_spaces(model, classes, **penalty)[1]
    w = somewhere(alone)
    assert tested.loss(w) == alone.loss(w)
    assert tested.to_units(w).tolist() == alone.to_units(w).tolist()
    assert list(alone.scores(w)) == ["train"]


@each_model
def test_scores_match_scikit_learn(model, classes):
    fit, _ = both_spaces(model, classes, l2=0.5)
    w = somewhere(fit)
    for part, data in (("train", fit.data), ("test", fit.held_out)):
        scores, x, y = fit.scores(w)[part], data.features, data.target
        if classes:
            chances, codes = fit.chances(w, x), range(classes)
            guesses = chances.argmax(axis=1)
            assert scores == {
                "loss": approx(metrics.log_loss(y, chances, labels=codes))
                if fit.loss_name == "cross-entropy"
                else approx(fit_of(data, model=model).loss(w)),
                "accuracy": approx(metrics.accuracy_score(y, guesses)),
                "confusion": metrics.confusion_matrix(y, guesses, labels=codes).tolist(),
            }
        else:
            error = metrics.mean_squared_error(y, fit.predict(w, x))
            r2 = metrics.r2_score(y, fit.predict(w, x))
            assert [scores["rmse"], scores["r2"]] == approx([error**0.5, r2])
            alone = fit_of(data, model=model)
            assert scores["loss"] == approx(error if fit.loss_name == "mse" else alone.loss(w))


@each_model
@each_penalty
def test_a_penalty_spares_exactly_the_biases(model, classes, penalty):
    plain, fit = both_spaces(model, classes)[0], both_spaces(model, classes, **penalty)[0]
    w = somewhere(fit)
    weights = w[[symbol.startswith("w") for symbol in fit.symbols]]
    added = penalty.get("l2", 0) * weights @ weights + penalty.get("l1", 0) * np.abs(weights).sum()
    assert fit.loss(w) - plain.loss(w) == approx(added, abs=1e-10)
    assert len(set(fit.names)) == len(set(fit.symbols)) == len(w)
    assert fit.scaling_matters == bool(penalty)


@each_model
@each_penalty
def test_what_is_claimed_about_curvature_and_the_minimum_holds(model, classes, penalty):
    for fit in both_spaces(model, classes, **penalty):
        best, bound = fit.known_minimum(), fit.steepest_spectrum()
        assert fit.solvable == fit.convex == (best is not None)
        assert (bound is not None) == bool(fit.convex and fit.model.loss.most_curvature)
        if not fit.convex:
            assert fit.starts(3).tolist() == fit.starts(3).tolist()
            assert fit.starts(3).tolist() != fit.starts(4).tolist()
            continue
        if bound:
            ceiling = bound.directions * bound.curvatures @ bound.directions.T
            for w in (0 * best.point, best.point):
                assert np.linalg.eigvalsh(ceiling - fit.hessian(w))[0] > -1e-9
            assert fit.steepest_row() >= bound.steepest
        near = best.point + 1e-3 * np.random.default_rng(0).normal(size=(50, len(best.point)))
        assert best.exists
        assert best.loss == approx(fit.loss(best.point))
        assert (fit.losses(near) > best.loss).all()
        assert fit.losses(np.atleast_2d(best.nearest(near))) == approx(best.loss, rel=1e-10)
        w = near[0]
        for _ in range(3):
            w = w - fit.newton_step(w, fit.gradient(w))
        assert w == approx(best.nearest(w), abs=1e-8)


@each_model
def test_layers_show_the_parameters_and_their_slopes(model, classes):
    _, fit = both_spaces(model, classes)
    w = somewhere(fit)
    layers = layers_of(fit, w)
    assert np.concatenate([np.c_[a.biases, a.weights] for a in layers], axis=None) == approx(w)
    slopes = [np.c_[layer.bias_slopes, layer.weight_slopes] for layer in layers]
    assert np.concatenate(slopes, axis=None) == approx(fit.gradient(w))
    for layer in layers:
        assert layer.slopes.sum(axis=1) == approx(layer.bias_slopes)
        assert layer.weights.shape == (len(layer.units), len(layer.inputs))
    assert layers_of(fit, w, fit.data.features[:4])[-1].activations == approx(
        layers[-1].activations[:, :4]
    )


@each_model
def test_huge_scores_give_a_finite_loss_and_gradient(model, classes):
    fit, _ = both_spaces(model, classes)
    w = (1e4 if classes or fit.model.loss.of_residuals else 10) * somewhere(fit)
    assert np.isfinite([fit.loss(w), *fit.gradient(w), *fit.predict(w, fit.data.features)]).all()
