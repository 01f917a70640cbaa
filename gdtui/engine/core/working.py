"""The arithmetic of one step, as templates and numbers. The panel formats and colours it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from gdtui.engine.core.arrays import Vector


class Sum:
    """Part of a line, such as "{alpha} × {g:factor}".

    {W}, {A} and {G} are the symbols for the parameters, the rate and the gradient. A value whose
    name begins with w, alpha or g gets their colour. `:factor` puts a negative number in
    brackets, and `:term` writes its sign as an operator.
    """

    def __init__(self, template: str, **values: float | str) -> None:
        self.template, self.values = template, values


class Update(NamedTuple):
    """The numbers of the move from `step` to `step + 1`."""

    step: int
    taken: bool  # if not, whatever would give the result away is left open
    axes: range  # the parameters that there is room to show
    w: Vector
    loss: float
    gradient: Vector  # on this step's batch, if there are batches
    alpha: float
    direction: Vector
    remembered: Sequence[Vector]  # the method's memory before the step
    memory: Sequence[Vector]  # and after it


@dataclass(frozen=True)
class Working:
    rule: list[Sum]
    amounts: dict[int, Sum | None]  # what each parameter loses; None if it is simply solved for
    details: list[Sum] = field(default_factory=list)  # shown if there is room for all of them


def times_alpha(update: Update, values: Vector, name: str = "d") -> dict[int, Sum | None]:
    template = f"{{alpha}} × {{{name}:factor}}"
    return {i: Sum(template, alpha=update.alpha, **{name: values[i]}) for i in update.axes}


def damped(update: Update, template: str, **values: float | str) -> Sum:
    """With α in front, unless the step is a full one."""
    if update.alpha == 1:
        return Sum(template, **values)
    return Sum("{alpha} × " + template, alpha=update.alpha, **values)


def equations(matrix: Vector, unknowns: Sequence[str], right: Vector) -> list[Sum]:
    """A system of one or two linear equations."""
    template = "  {a0}·{x0}{a1:term}·{x1} = {value}" if len(right) > 1 else "  {a0}·{x0} = {value}"
    return [
        Sum(template, a0=row[0], a1=row[-1], x0=unknowns[0], x1=unknowns[-1], value=value)
        for row, value in zip(matrix, right, strict=True)
    ]
