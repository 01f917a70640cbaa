"""The numbers that the lessons build on."""

import numpy as np
import pytest
from engine.support import descend, named, table, verdict
from pytest import approx

from gdtui.engine import minimum
from gdtui.inputs.load import load
from gdtui.settings import Settings

CARS = [-15.43531, 0.002781686, 0.001020133, -0.006873780, 0.09032359, 0.7541153]


@pytest.mark.parametrize(
    ("name", "best", "loss", "limit"),
    [
        ("bowl", [0.795], 0.17975, 0.1),
        ("parabola", [1], 2, 1),
        ("line", [1, 1.9], 0.175, 0.119756),
        ("two-weights", [1.571251, 1.114560], 35.42253, 0.0162412),
        ("penguins", [-5780.831, 49.68557], None, 2.46518e-5),
        ("cars", CARS, None, 1.03639e-7),
        ("penguin-sex", [-56.77937, 2.025662, 0.005276154], None, None),
        ("two-wells", [0.930403], None, None),
        ("rosenbrock", [1, 1], 0, None),
    ],
)
def test_built_in_minima_and_limits(name, best, loss, limit):
    plan = descend(name, alpha=1e-9, steps=0).plan
    found = minimum(plan.space, plan.start)
    assert found == approx(best, rel=1e-6)
    assert plan.alpha_limit == (limit and approx(limit, rel=1e-5))
    if loss is not None:
        assert plan.space.loss(found) == approx(loss, rel=1e-6)


def test_first_steps_on_the_bowl():
    trace = descend("bowl", alpha=0.01, steps=12)
    assert trace.points[[1, 2, 3, 12], 0] == approx([-3.041, -2.2738, -1.66004, 0.465490])
    assert trace.losses[1:4] == approx([147.32871, 94.3550844, 60.451964])


def test_rates_that_land_and_rates_that_bounce():
    assert descend("bowl", alpha=0.05).steps == 1
    assert descend("bowl", alpha=0.1, steps=100_000).points[-2:, 0] == approx([5.59, -4])
    assert set(descend("parabola", alpha=1).points[:, 0]) == {0, 2}
    assert verdict("parabola", alpha=1, decay=0.1).outcome == "converged"


def test_fitting_a_line():
    trace = descend("line", alpha=0.05, steps=2)
    assert trace.losses[0] == 37.75
    assert trace.points[1:].ravel() == approx([0.575, 1.675, 0.67375, 1.95])


def test_a_summed_loss_and_a_staircase():
    summed = load("two-weights", Settings(loss="sse")).problem
    assert descend(summed, alpha=0.01, steps=1).params(1) == approx([-14.92, -13.42])
    trace = descend("two-weights", method="coordinate", steps=2)
    assert [*trace.params(1), *trace.params(2)] == approx([-0.94621, 5, -0.94621, 3.531687])


@pytest.mark.parametrize(("name", "raw", "scaled"), [("penguins", 8.3e6, 1), ("cars", 7e9, 65.4)])
def test_scaling_rounds_the_bowl(name, raw, scaled):
    assert descend(name, scale=False, steps=0).plan.condition == approx(raw, rel=0.01)
    assert descend(name, scale=True, steps=0).plan.condition == approx(scaled, rel=0.001)


def test_dependent_columns_give_the_shortest_answer():
    x = np.arange(1.0, 5)
    problem = table(np.c_[x, 2 * x + 1], [3, 5, 6, 9])
    assert descend(problem, method="lstsq").params(1) == approx([0.2, 0.3, 0.8], rel=1e-13)


def test_newton():
    damped = descend("parabola", method="newton", alpha=0.1, stop="loss", tol=1e-3)
    plain = descend("parabola", alpha=0.05, stop="loss", tol=1e-3)
    assert damped.steps == 26
    assert damped.points == approx(plain.points)
    valley = descend("rosenbrock", method="newton")
    assert (valley.steps, round(valley.losses.max())) == (6, 1412)


def test_two_wells():
    assert minimum(named("two-wells"), np.array([-2.0])) == approx([-1.057454])
    climb = descend("two-wells", method="newton", start=0.3)
    assert climb.points[-1] == approx([0.127051], rel=1e-5)


def test_when_momentum_helps():
    def steps(name, **given):
        return descend(name, **given).steps

    scaled = {"alpha": 0.1, "scale": True}
    assert steps("cars", method="momentum", **scaled) < steps("cars", **scaled) / 4
    heavy, light = (steps("two-weights", method="momentum", alpha=0.01, beta=b) for b in (0.9, 0.5))
    assert light < steps("two-weights", alpha=0.01) < heavy


def test_the_share_of_penguins_classed_rightly():
    problem = named("penguin-sex")
    trace = descend(problem, method="newton")
    guesses = problem.predict(trace.params(trace.steps), problem.data.features) > 0.5
    assert (guesses == problem.data.target).mean() == approx(0.892, abs=5e-4)
