"""How a network trains by default, and what its verdicts find."""

import numpy as np
import pytest
from commands import gdtui
from models.fits import fit_of, rows_of
from pytest import approx
from sklearn.datasets import make_circles, make_moons

from gdtui.engine import Descent, judge, layers_of, plan, run
from gdtui.inputs.load import load
from gdtui.settings import Settings


def report(command):
    return gdtui("run", *command.split(), "--json").json


def trained(source, **given):
    settings = Settings().changed(given)
    return run(load(source, settings).problem, settings)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", ["moons", "xor"])
def test_the_built_in_patterns_are_learned(name, seed):
    result = report(f"{name} --seed {seed}")
    assert result["scores"]["test"]["accuracy"] >= 0.95
    assert result["finding"] == "fitted"


@pytest.mark.parametrize("labels", [("0", "1"), ("no", "yes"), ("-1", "1")])
@pytest.mark.parametrize("make", [make_moons, make_circles])
def test_a_learners_own_table_is_learned_in_any_units(make, labels, tmp_path):
    options = {"noise": 0.12} if make is make_moons else {"noise": 0.08, "factor": 0.5}
    x, y = make(300, random_state=len(labels[1] + labels[0]), **options)
    rows = [f"{900 * a + 4000},{b / 50},{labels[k]}" for (a, b), k in zip(x, y, strict=True)]
    (tmp_path / "own.csv").write_text("\n".join(["mass,width,kind", *rows]))
    result = report(f"{tmp_path / 'own.csv'} --model network --holdout 0.25")
    assert result["scores"]["test"]["accuracy"] >= 0.95


def test_correlated_features_get_a_rate_that_does_not_bounce():
    random = np.random.default_rng(0)
    x = random.normal(size=(1_500, 20)) + 1.5 * random.normal(size=(1_500, 1))
    y = (x @ random.normal(0, 0.3, (20, 4)) + random.gumbel(size=(1_500, 4))).argmax(axis=1)
    fit = fit_of(rows_of(x, y, 4), model="network", steps=1_500)
    assert (np.diff(run(fit, fit.settings).losses) <= 0).all()


def test_a_number_in_large_units_is_learned():
    line, network = (report(f"penguins --model {model}") for model in ("linear", "network"))
    assert network["scores"]["train"]["rmse"] < line["scores"]["train"]["rmse"]


@pytest.mark.parametrize(
    ("command", "finding"),
    [
        ("moons --start 0", "equal-units"),
        ("moons --start 0.5 --hidden 5 --steps 4000", "equal-units"),
        ("xor --start 0.3 --activation sigmoid --hidden 5,3 --steps 2000", "equal-units"),
        ("moons --start 0 --hidden 1", "network-saddle"),
        ("moons --activation relu --alpha 30 --steps 500", "dead-units"),
        ("penguin-species --model network --alpha 0.1 --steps 300", "saturated-units"),
        ("moons --alpha 0.0001 --steps 500", "slow"),
        ("moons --stop loss --tol 0.001", "small-loss"),
        ("cars --model network --activation relu --alpha 1", None),
    ],
)
def test_a_fault_is_named_and_its_fix_lowers_the_loss(command, finding):
    result = report(command)
    assert result["outcome"] != "converged"
    assert finding in (None, result["finding"])
    fixed = gdtui("run", *result["fix"], "--json").json
    assert fixed["loss"] < 0.6 * result["loss"]


def test_equal_units_stay_exactly_equal():
    descent = trained("xor", start=0.5, hidden=5, steps=3_000)
    first_layer = layers_of(descent.plan.space, descent.points[-1])[0]
    assert np.ptp(first_layer.weights, axis=0).tolist() == [0, 0]
    assert first_layer.twin == (0,) * 5


def test_a_converged_network_stays_and_claims_no_global_minimum():
    descent = trained("xor", l2=0.02)
    assert (judge(descent).outcome, judge(descent).finding) == ("converged", "at-rest")
    longer = trained("xor", l2=0.02, stop="none", steps=2 * descent.steps)
    assert longer.points[-1] == approx(descent.points[-1], abs=1e-6)


def test_a_tiny_rate_is_not_taken_for_rest():
    assert judge(trained("moons", alpha=1e-12, steps=200)).outcome == "unfinished"


def test_whoever_chooses_the_steps_gets_them_all():
    assert trained("xor").steps < trained("xor", steps=2_500).steps == 2_500


def test_it_stops_at_the_same_step_however_it_is_played():
    whole = trained("xor")
    played = Descent(plan(whole.plan.problem, whole.plan.settings))
    while not played.done:
        played.extend(played.steps + 7)
    assert played.steps == whole.steps


def test_a_short_run_that_is_falling_is_told_to_go_on():
    assert report("moons --epochs 3")["fix"] == ["moons", "--steps", "2000"]
