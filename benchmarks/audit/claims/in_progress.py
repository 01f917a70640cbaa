"""Claims about the last step of a run that is still going."""

from benchmarks.audit.claims.checks import CAUSES, checks, require, require_number
from benchmarks.audit.claims.level import SECOND_ORDER


def _change(case):
    """Of the loss, in the last step. The two losses that are quoted must be right."""
    if case.problem.knows_minima:
        for name, point in (("previous", case.w - case.move), ("loss", case.w)):
            require_number(case.facts[name], case.problem.loss(point), "the loss", absolute=1e-7)
    return case.loss - case.previous_loss


@checks(CAUSES, "on-course")
def on_course(case):
    require(_change(case) < 0, "the loss did not fall")


@checks(CAUSES, "crawling")
def crawling(case):
    require_number(case.facts["fall"], -_change(case), "the fall", 0.05)
    gap = max((case.previous_loss - case.problem.loss(best) for best in case.minima()), default=0)
    require(case.facts["fall"] < 0.1 * gap, "that step closed over a tenth of the gap")


@checks(CAUSES, "creeping")
def creeping(case):
    require(case.move.any(), "the parameters did not move")
    require(abs(_change(case)) <= 1e-6 * max(abs(case.loss), 1e-6), "the loss changed")


@checks(CAUSES, "standing-still")
def standing_still(case):
    require(not case.moves_at(case.step - 1), "the parameters moved")


@checks(CAUSES, "dead-end")
def dead_end(case):
    standing_still(case)
    require(case.settings.line_search, "it has no line search")


@checks(CAUSES, "crossing", "crossing-slowly")
def crossing(case):
    require(case.problem.gradient(case.w) @ case.move > 0, "the step did not cross")
    require(_change(case) <= 1e-12 * abs(case.loss), "it landed higher")
    if case.verdict.finding == "crossing-slowly":
        gap = case.previous_loss - min(map(case.problem.loss, case.minima()), default=case.loss)
        require(-_change(case) <= 0.25 * gap + 1e-12, "it gained much")


def _set_off_downhill(case):
    return case.problem.gradient(case.w - case.move) @ case.move < 0


def _after_a_plain_step(case):
    """The loss, had the last step been α times the whole gradient."""
    before, axes = case.w - case.move, case.problem.axes(len(case.w))
    step = case.path.rate() * axes @ (case.problem.gradient(before) @ axes)
    return case.problem.loss(before - step)


@checks(CAUSES, "overshot")
def overshot(case):
    require(_change(case) > 0, "the loss did not rise")
    require(_set_off_downhill(case), "a shorter step would have gone uphill too")


@checks(CAUSES, "batch-misled")
def batch_misled(case):
    require(_change(case) > 0, "the loss did not rise")
    require(case.path.batch() < case.problem.rows, "the step used every row")
    if _set_off_downhill(case):
        helps = case.settings.method not in ("gd", "sgd") or _after_a_plain_step(case) < case.loss
        require(helps, "it pointed downhill, and all the rows would have overshot as far")


@checks(CAUSES, "rolling-uphill")
def rolling_uphill(case):
    require(_change(case) > 0, "the loss did not rise")
    require(case.step > 1, "it had no speed before its first step")
    earlier_move = case.points[-2] - case.points[-3]
    carried = earlier_move @ case.move > 0 or not _set_off_downhill(case)
    if not carried and case.settings.method in ("momentum", "nesterov"):
        carried = _after_a_plain_step(case) < case.previous_loss
    require(carried, "it turned back, so its speed did not carry it: the step was too long")


@checks(CAUSES, "went-up")
def went_up(case):
    require(_change(case) > 0, "the loss did not rise")


@checks(CAUSES, "poor-parabola")
def poor_parabola(case):
    require(_change(case) > 0, "the loss did not rise")
    require(case.settings.method in SECOND_ORDER, "this method fits no parabolas")
