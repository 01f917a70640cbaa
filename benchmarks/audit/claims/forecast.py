"""The claim that a run needs about so many more steps: it really arrives, to a factor of two."""

import numpy as np

from benchmarks.audit.claims.checks import REMARKS, checks, require
from benchmarks.audit.claims.unstable import limit_at
from benchmarks.audit.problems.surface import Undecided

MOST_STEPS = 40_000  # that are taken to check a forecast
QUICK_STEPS = 8_000  # that the forecast comes to at a larger rate


@checks(REMARKS, "forecast", "one-more-step")
def arrives(case):
    forecast = case.verdict.steps_to_go
    last = int(case.step + 2.1 * forecast + 2)
    if last <= MOST_STEPS:
        # A run that swings arrives much sooner with a little more slack. And among narrow basins,
        # it may have to come nearer than 1%.
        nearest = 0.1 if case.tolerance == 0.01 and not case.problem.convex else 0.5
        totals = [_by_walking(case, last, multiple) for multiple in (1, case.slack, nearest)]
    else:
        totals = [_by_theory(case, forecast)]
    needs = [total - case.step for total in totals if total is not None]
    require(needs, "it has not arrived after twice as many")
    require(min(needs) / 2 - 1 <= forecast <= 2 * max(needs) + 1, f"it needs {needs[0]:.3g}")


def _by_walking(case, last, multiple):
    """A run that only touches the minimum at the last step has not arrived."""
    arrival = case.arrival(last + 100, multiple)
    return arrival if arrival is not None and arrival <= last else None


def _by_theory(case, forecast):
    settings, best = case.settings, case.last_bottom.point
    require(case.last_bottom.kind == "minimum", "there is no minimum ahead")
    steady = not (settings.decay or settings.schedule == "cosine" or settings.line_search)
    if not steady or case.uses_batches or settings.method not in _DRIFT:
        raise Undecided("the forecast is too long to follow")
    faster = forecast / QUICK_STEPS
    limit = min(limit_at(case, point) for point in (best, case.w, case.path.start))
    if faster * settings.alpha < 0.5 * limit:
        # Far below its limit, a descent takes the same path at any rate, in proportion.
        quick = case.path.varied(alpha=faster * settings.alpha)
        found = case.arrival(int(case.step / faster + 2.5 * QUICK_STEPS), path=quick)
        return None if found is None else found * faster
    return _in_the_bowl(case, best)


# How each method's steady drift compares with α times the slope.
_DRIFT = {
    "gd": lambda beta: 1,
    "momentum": lambda beta: 1 / (1 - beta),
    "nesterov": lambda beta: 1 / (1 - beta),
    "newton": None,
    "coordinate": None,
}


def _in_the_bowl(case, best):
    """In a quadratic bowl, each step shrinks the error along each axis by a fixed ratio."""
    problem, drift = case.problem, _DRIFT[case.settings.method]
    axes, w = problem.axes(len(best)), case.path.points(case.horizon)[-1]
    hessian, error = problem.hessian(best), w - problem.nearest(best, w[None]).ravel()
    slope, hessian = problem.gradient(w), np.nan_to_num(hessian, posinf=0)
    misfit = np.linalg.norm(np.linalg.lstsq(hessian, slope)[0] - error) / np.linalg.norm(error)
    if drift is None or case.settings.l1 or not misfit < 0.2:
        raise Undecided("the forecast is too long to follow")
    curvatures, ways = np.linalg.eigh(axes.T @ hessian @ axes)
    rates = case.settings.alpha * drift(case.settings.beta) * curvatures
    counts = np.geomspace(1, 1e20, 2_000)
    logs = np.log(np.abs(1 - np.minimum(rates, 1 if drift(0.5) > 1 else 2).astype(np.longdouble)))
    left = np.linalg.solve(axes, error) @ ways * np.exp(counts[:, None] * logs).astype(float)
    outside = np.flatnonzero(case.errors(best + left @ ways.T @ axes.T, best) > 1)
    return case.horizon + (counts[outside[-1]] if len(outside) else 0)
