"""Claims that a fit has no minimum, because some or all of its rows can be cut off."""

from benchmarks.audit.claims.checks import CAUSES, REMARKS, checks, require, require_number


def _separates(case, said):
    require(case.bottom.kind != "minimum", "it has a minimum")
    require(case.problem.separation == said, f"{case.problem.separation} of the rows separate")
    require_number(case.facts["loss"], case.problem.loss(case.w), "the loss")


def _separating_values(case):
    """The targets of the rows that have each value, if those rows can be cut off."""
    table, numbers, rows = case.problem, case.problem.x, {}
    if table.towns is not None:
        numbers, rows = numbers[:, :-2], {f"town={t}": table.towns == t for t in set(table.towns)}
    for index, column in enumerate(numbers.T):
        if len(values := set(column)) == 2:
            rows |= {f"f{index}={value:g}": column == value for value in values}
    return {name: table.y[each] for name, each in rows.items() if table.can_cut_off(table.y[each])}


@checks(CAUSES, "separable")
def all_rows(case):
    _separates(case, "all")


@checks(CAUSES, "partly-separable", "some-rows-escape")
def some_rows(case):
    _separates(case, "some")
    values = list(_separating_values(case))
    require(not values, f"it does not name {values}")


def _targets_with_the_value(case):
    _separates(case, "some")
    targets = _separating_values(case).get(case.facts["value"], ())
    require(len(targets) == case.facts["rows"], f"that value cuts off {len(targets)} rows")
    return targets


@checks(CAUSES, "value-has-one-target")
def one_target(case):
    require((_targets_with_the_value(case) == float(case.facts["label"])).all(), "not all have")


@checks(CAUSES, "value-lacks-a-class")
def lacks_a_class(case):
    require((_targets_with_the_value(case) != float(case.facts["label"])).all(), "some have")


@checks(REMARKS, "other-values")
def other_values(case):
    others = len(_separating_values(case)) - 1
    require(case.facts["others"] == others, f"it holds for {others}")


@checks(REMARKS, "little-left")
def little_left(case):
    before, last = case.path.losses(case.path.step)[-2:]
    require_number(case.facts["fall"], before - last, "the last step's gain")
