"""Models with too many parameters to keep every step, and batches on a large table."""

import csv
import tracemalloc

import numpy as np
import pytest
from commands import gdtui
from models.fits import fit_of, noisy
from pytest import approx
from sklearn.linear_model import LogisticRegression

from gdtui import fit
from gdtui.common.errors import InputError
from gdtui.engine import judge, run
from gdtui.settings import Settings

NETWORK = {"model": "network", "hidden": 40}
ON_BATCHES = {"method": "adam", "alpha": 0.01, "batch": 16, "steps": 400}


def descend(data, **given):
    return run(fit_of(data, **given), Settings().changed(given))


@pytest.mark.parametrize(
    "given",
    [
        ON_BATCHES,
        {"method": "sgd", "alpha": 0.1, "batch": 4, "grow": 40, "schedule": "cosine", "steps": 400},
        {"method": "momentum", "alpha": 0.05, "l1": 0.001, "steps": 300},
        {"method": "bfgs", "steps": 60, "l2": 0.01, "stop": "none", "hidden": 22},
        {"method": "bfgs", "steps": 200, "l2": 0.01, "stop": "none", "hidden": 100},
        {"method": "cg", "steps": 60, "l2": 0.01},
    ],
)
def test_any_step_is_replayed_exactly(given):
    descent = descend(noisy(3, rows=120, features=20), **NETWORK | given)
    loop = descent.plan.loop(descent.plan.start)
    points = [next(loop)[0] for _ in range(descent.steps + 1)]
    assert descent.points.shape[1] < 10 < len(points[0])
    for step in np.random.default_rng(0).permutation(descent.steps + 1)[:40]:
        assert np.array_equal(descent.point(step), points[step])


def test_the_memory_of_a_run_does_not_grow_with_its_weights_times_its_steps():
    data = noisy(3, rows=64, features=200)
    tracemalloc.start()
    descent = descend(data, **ON_BATCHES | {"model": "network", "hidden": 100, "steps": 1_500})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < descent.steps * len(descent.plan.start) * 8 / 4


@pytest.mark.parametrize("model", [NETWORK, {"model": "softmax", "l2": 0.01}])
def test_a_step_with_a_batch_looks_at_few_other_rows(model, monkeypatch):
    problem, seen = fit_of(noisy(3, rows=20_000, features=20), **model), []
    problem.known_minimum()
    loss = problem.model.loss.of_rows
    monkeypatch.setattr(
        problem.model.loss, "of_rows", lambda s, y: seen.append(len(y)) or loss(s, y)
    )
    descent = run(problem, Settings().changed(model | ON_BATCHES | {"stop": "none"}))
    assert sum(seen) < 25 * 20_000 and descent.steps == 400
    assert "recorded every 20 steps" in descent.plan.choices[-1]


def test_every_loss_that_is_reported_is_that_of_all_the_rows(tmp_path):
    data = noisy(3, rows=5_000, features=20)
    given = NETWORK | ON_BATCHES | {"steps": 333}
    result = fit(data.features, data.target, **given)
    problem = fit_of(data, **given)
    assert list(result.recorded_steps[[0, 1, -1]]) == [0, 15, 333]
    assert result.losses == approx([problem.loss(w) for w in result.path])
    assert result.loss == approx(problem.loss(result.params))

    np.savetxt(file := tmp_path / "rows.csv", np.c_[data.features, data.target], delimiter=",")
    flags = [word for name, value in given.items() for word in (f"--{name}", value)]
    _, *rows = csv.reader(gdtui("run", file, *flags, "--csv").out.splitlines())
    assert [int(row[0]) for row in rows] == list(result.recorded_steps)
    assert [float(row[1]) for row in rows] == approx(result.losses)


@pytest.mark.parametrize("alpha", [0.3, 5, 50])
def test_a_run_that_overflows_between_two_measurements_ends_at_a_finite_loss(alpha):
    given = {"model": "network", "activation": "relu", "method": "sgd", "batch": 8, "alpha": alpha}
    descent = descend(noisy(0, rows=20_000, features=20), **given | {"scale": True})
    assert descent.ending == "not-finite" and 0 < descent.steps < descent.plan.loss_stride
    assert descent.losses == approx([descent.plan.space.loss(w) for w in descent.points])
    assert judge(descent, advises=False).outcome == "diverged"


def test_a_warm_up_adds_to_the_chosen_steps():
    assert descend(noisy(3), model="network", batch=16, warmup=3_000).plan.resolved.steps == 5_000


def test_the_rule_for_a_small_change_still_sees_every_step():
    given = NETWORK | ON_BATCHES | {"stop": "loss", "tol": 1e-3}
    descent = descend(noisy(3, rows=5_000, features=20), **given)
    changes = np.abs(np.diff(descent.losses))
    assert changes[-1] < 1e-3 <= changes[:-1].min()


def test_limited_memory_bfgs_finds_the_minimum_of_a_large_softmax():
    data = noisy(10, rows=300, features=250)
    descent = descend(data, method="bfgs", l2=0.05, scale=False)
    other = LogisticRegression(C=1 / (2 * 0.05 * 300), tol=1e-10, max_iter=2_000)
    chances = other.fit(data.features, data.target).predict_proba(data.features)
    assert descent.plan.space.chances(descent.last_point, data.features) == approx(
        chances, abs=1e-5
    )
    assert judge(descent).outcome == "converged"


def test_the_limits_on_parameters():
    data = noisy(10, rows=40, features=2_500)
    assert len(fit_of(data, model="network", hidden=39).names) == 97_939
    with pytest.raises(InputError, match="past the limit of 100,000"):
        fit_of(data, model="network", hidden=40)
    with pytest.raises(InputError, match="a limit of 2,000 parameters"):
        descend(data, method="newton")
    with pytest.raises(InputError, match="past the limit of 2,000"):
        fit_of(noisy(0, rows=40, features=2_500))
