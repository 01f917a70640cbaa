"""A few of a big table's rows, so that drawing it costs the same as drawing a small one."""

from gdtui.engine import DataFit, Plan, Problem, Vector

_MOST_VALUES = 20_000
_MOST_ROWS = 1_000


def sample(problem: DataFit) -> DataFit:
    """The problem itself, if it is small."""
    rows = max(50, min(_MOST_ROWS, _MOST_VALUES // (len(problem.term_names) + 1)))
    return problem.sample(rows)


def _drawn_loss(plan: Plan) -> Problem:
    """A squared error costs the same for any number of rows. Other losses are sampled."""
    space = plan.space
    return sample(space) if isinstance(space, DataFit) and not space.squared else space


def surface(plan: Plan, points: Vector) -> Vector:
    """The loss at many points, for drawing."""
    return _drawn_loss(plan).losses(points)


def surface_work(plan: Plan) -> int:
    """Roughly what one point of the `surface` costs, in multiply-adds."""
    return 2 * _drawn_loss(plan).work
