"""How many steps a run will take, and how much work each is."""

import math
from dataclasses import replace

import numpy as np

from gdtui.engine.arrays import Vector, quiet
from gdtui.engine.bottom import Bottom
from gdtui.engine.landscape import downhill
from gdtui.engine.models import Regression
from gdtui.engine.plan import Plan
from gdtui.engine.spectrum import spectrum_at
from gdtui.engine.trace import Trace
from gdtui.watch import Watch, unwatched

_COUNTS = np.append(0, np.round(np.geomspace(1, 1e18, 40)))
TRIAL_STEPS = 2_000


def forecast(plan: Plan, bottom: Bottom, w: Vector, alpha: float, precision: float = 0.05) -> float:
    """Steps from w at a steady rate, were the loss the bowl that it is at its minimum.

    Each step shrinks the error along each of the bowl's axes by a fixed ratio.
    """
    spectrum, method = spectrum_at(plan.space, bottom.point), plan.settings.method
    best, goal = bottom.nearest(w), plan.goal(bottom)
    errors = (w - best) @ spectrum.directions
    ratios = 1 - alpha * spectrum.curvatures
    if method == "newton":
        ratios = np.full_like(ratios, 1 - alpha)
    elif method == "momentum":
        beta = plan.settings.beta
        root = np.sqrt((ratios + beta) ** 2 - 4 * beta + 0j)
        ratios = np.maximum(np.abs(ratios + beta + root), np.abs(ratios + beta - root)) / 2
    # A ratio within rounding of 1 has lost its distance from 1, which is what sets the pace.
    pace = alpha * (1.0 if method == "newton" else spectrum.curvatures)
    pace = pace / (1 - plan.settings.beta if method == "momentum" else 1)
    logs = np.where(pace < 1e-8, -pace, np.log(np.abs(ratios) + 1e-300))

    counts = _COUNTS
    while True:
        signs = np.where((counts[:, None] % 2 == 1) & (ratios < 0), -errors, errors)
        left = np.where(errors == 0, 0.0, signs * np.exp(counts[:, None] * logs))
        arrived = goal.reached(best + left @ spectrum.directions.T)
        first = int(arrived.argmax())
        if not arrived[first]:
            return math.inf
        low, high = counts[max(first - 1, 0)], counts[first]
        if high - low <= max(1, precision * high):
            return float(high)
        counts = np.round(np.linspace(low, high, 40))


@quiet
def steps_needed(plan: Plan, alphas: Vector, watch: Watch = unwatched) -> Vector:
    """Steps to converge at each rate, whatever the plan's stopping rule; inf where it does not.

    Gradient descent on a quadratic is worked out. Anything else is tried.
    """
    budget = max(plan.settings.steps, TRIAL_STEPS)
    plan = replace(plan, settings=replace(plan.settings, stop="auto", steps=budget))
    steady = plan.settings.method == "gd" and plan.settings.decay == 0
    needed = np.full(len(alphas), np.inf)
    for index, alpha in enumerate(map(float, alphas)):

        def report(doing: str, fraction: float, done: int = index) -> None:
            watch("Trying rates", (done + fraction) / len(needed))

        report("", 0.0)
        if not (steady and plan.space.quadratic):
            needed[index] = trial(replace(plan, alpha=alpha), report)
        elif (bottom := downhill(plan.space, plan.start, watch)).exists:
            count = forecast(plan, bottom, plan.start, alpha, precision=1e-6)
            # At the limit itself, only rounding would ever end the bounce.
            if count < 1e6 or alpha < (1 - 1e-12) * (plan.alpha_limit or 0):
                needed[index] = count
    return needed


def trial(plan: Plan, watch: Watch) -> float:
    """Steps to converge, found by taking them."""
    trace = Trace(plan, watch)
    trace.extend(plan.settings.steps, watch)
    if trace.ending not in ("rule", "steps"):
        return math.inf
    bottom = downhill(plan.space, trace.points[-1], watch)
    arrived = bottom.exists and plan.goal(bottom).reached(trace.points[-1])
    return trace.steps if arrived else math.inf


def work_per_step(plan: Plan) -> int:
    """Multiply-adds for one step as a textbook would take it, not as gdtui does."""
    problem, n = plan.problem, len(plan.start)
    m = problem.rows if isinstance(problem, Regression) else 1
    return {
        "gd": m * n,
        "momentum": m * n + n,
        "sgd": min(plan.settings.batch, m) * n,
        "coordinate": m,
        "newton": m * n**2 + n**3,
        "lstsq": m * n**2 + n**3,
    }[plan.settings.method]
