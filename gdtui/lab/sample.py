"""A few of a big table's rows, so that drawing it costs the same as drawing a small one."""

from gdtui.engine import DataFit, Plan, Vector

_MOST_VALUES = 20_000
_MOST_ROWS = 1_000


def sample(problem: DataFit) -> DataFit:
    """The problem itself, if it is small."""
    rows = max(50, min(_MOST_ROWS, _MOST_VALUES // len(problem.names)))
    return problem.sample(rows)


def surface(plan: Plan, points: Vector) -> Vector:
    """The loss at many points, for drawing. Only a logistic loss costs more with more rows."""
    if isinstance(plan.problem, DataFit) and not plan.problem.quadratic:
        return sample(plan.problem).losses(plan.to_units(points))
    return plan.space.losses(points)


def surface_work(plan: Plan) -> int:
    """Roughly what one point of the `surface` costs, in multiply-adds."""
    if isinstance(plan.problem, DataFit) and not plan.problem.quadratic:
        return 6 * sample(plan.problem).rows
    return plan.space.work
