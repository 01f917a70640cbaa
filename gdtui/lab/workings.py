"""The arithmetic of one step, as templates and numbers. `arithmetic` formats and colours it.

Any method's is made from its `rule`. Those that the course teaches have theirs in more detail.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from gdtui.engine import Plan, Update, Vector


class Sum:
    """Part of a line, such as "{alpha} × {g:factor}".

    {W}, {A} and {G} are the symbols for the parameters, the rate and the gradient. A value whose
    name begins with w, alpha or g gets their colour. `:factor` puts a negative number in
    brackets, and `:term` writes its sign as an operator.
    """

    def __init__(self, template: str, **values: float | str) -> None:
        self.template, self.values = template, values


@dataclass(frozen=True)
class Working:
    rule: list[Sum]
    amounts: dict[int, Sum | None]  # what each parameter loses; None if it is simply solved for
    details: list[Sum] = field(default_factory=list)  # shown if there is room for all of them


def working_of(plan: Plan, update: Update) -> Working:
    return _IN_DETAIL.get(plan.resolved.method, _from_the_rule)(plan, update)


def times_alpha(update: Update, values: Vector, name: str = "d") -> dict[int, Sum | None]:
    template = f"{{alpha}} × {{{name}:factor}}"
    return {i: Sum(template, alpha=update.alpha, **{name: values[i]}) for i in update.axes}


def _damped(update: Update, template: str, **values: float | str) -> Sum:
    """With α in front, unless the step is a full one."""
    if update.alpha == 1:
        return Sum(template, **values)
    return Sum("{alpha} × " + template, alpha=update.alpha, **values)


def _equations(matrix: Vector, unknowns: Sequence[str], right: Vector) -> list[Sum]:
    """A system of one or two linear equations."""
    template = "  {a0}·{x0}{a1:term}·{x1} = {value}" if len(right) > 1 else "  {a0}·{x0} = {value}"
    return [
        Sum(template, a0=row[0], a1=row[-1], x0=unknowns[0], x1=unknowns[-1], value=value)
        for row, value in zip(matrix, right, strict=True)
    ]


def _from_the_rule(plan: Plan, update: Update) -> Working:
    *before, last = (Sum(line.replace("{", "{{").replace("}", "}}")) for line in plan.method.rule)
    return Working([last], times_alpha(update, update.direction), before)


def _gradient_descent(plan: Plan, update: Update) -> Working:
    return Working([Sum("{W} ← {W} − {A}·{G}")], times_alpha(update, update.gradient, "g"))


def _newton(plan: Plan, update: Update) -> Working:
    g, rate = update.gradient, "" if update.alpha == 1 else "{A}·"
    hessian = plan.space.hessian(update.w) if len(update.w) <= 2 else None
    if hessian is not None and len(hessian) == 1:
        fitted = "J({W}+d) ≈ {loss}{g:term}d{half:term}d²"
        return Working(
            [Sum("{W} ← {W} − " + rate + "{G} / J″({W})")],
            {0: _damped(update, "{g:factor} / {h:factor}", g=g[0], h=hessian[0, 0])},
            [Sum(fitted, loss=update.loss, g=g[0], half=hessian[0, 0] / 2)],
        )
    amount = "{d:factor}" if update.taken else "d"
    return Working(
        [Sum("solve H·d = {G}, {W} ← {W} − " + rate + "d")],
        {i: _damped(update, amount, d=update.direction[i]) for i in update.axes},
        [] if hessian is None else _equations(hessian, ("d₁", "d₂"), g),
    )


def _least_squares(plan: Plan, update: Update) -> Working:
    space, size, details = plan.space, len(update.w), []
    normal = space.normal_equations()
    if size <= 2:
        zero = np.zeros(size)
        matrix, right = normal or (space.hessian(zero), -space.gradient(zero))
        details = _equations(matrix, space.symbols, right)
    rule = Sum("solve XᵀX·w = Xᵀy" if normal else "solve {G} = 0")
    return Working([rule], dict.fromkeys(range(min(2 * len(update.axes), size))), details)


def _coordinate_descent(plan: Plan, update: Update) -> Working:
    i, rate = update.step % len(update.w), "" if update.alpha == 1 else "{A}·"
    rule = "only {w} moves, by " + rate + "slope / curvature"
    g, curvature = update.gradient[i], plan.space.curvature(update.w, i)
    return Working(
        [Sum(rule, w=plan.space.symbols[i])],
        {i: _damped(update, "{g:factor} / {h:factor}", g=g, h=curvature)},
    )


def _momentum(plan: Plan, update: Update) -> Working:
    old, g, new = update.remembered[0], update.gradient, update.memory[0]
    beta, sums = plan.resolved.beta, "v{i:index} = {beta} × {old:factor}{g:term} = {new}"
    return Working(
        [Sum("v ← β·v + {G},  {W} ← {W} − {A}·v")],
        times_alpha(update, new),
        [Sum(sums, i=i, beta=beta, old=old[i], g=g[i], new=new[i]) for i in update.axes],
    )


def _nesterov(plan: Plan, update: Update) -> Working:
    g, v, beta = update.gradient, update.memory[0], plan.resolved.beta
    amount = "{alpha} × ({g} + {beta} × {v:factor})"
    return Working(
        [Sum("v ← β·v + {G},  {W} ← {W} − {A}·({G} + β·v)")],
        {i: Sum(amount, alpha=update.alpha, g=g[i], beta=beta, v=v[i]) for i in update.axes},
        _momentum(plan, update).details,
    )


def _over_the_root(update: Update, rule: str, sums: str, **constants: float) -> Working:
    old, g, s = update.remembered[0], update.gradient, update.memory[0]
    amount, sums = "{alpha} × {g:factor} / √{s}", f"s{{i:index}} = {sums} = {{s}}"
    return Working(
        [Sum(f"s ← {rule},  {{W}} ← {{W}} − {{A}}·{{G}}/√s")],
        {i: Sum(amount, alpha=update.alpha, g=g[i], s=s[i]) for i in update.axes},
        [Sum(sums, i=i, old=old[i], g=g[i], s=s[i], **constants) for i in update.axes],
    )


def _adagrad(plan: Plan, update: Update) -> Working:
    return _over_the_root(update, "s + {G}²", "{old} + {g:factor}²")


def _rmsprop(plan: Plan, update: Update) -> Working:
    rule, sums = "β₂·s + (1−β₂)·{G}²", "{kept} × {old} + {new} × {g:factor}²"
    beta2 = plan.resolved.beta2
    return _over_the_root(update, rule, sums, kept=beta2, new=1 - beta2)


def _adam(plan: Plan, update: Update) -> Working:
    from gdtui.engine.core.methods.adam import corrected

    mean, s = update.memory
    g_hat = corrected(mean, plan.resolved.beta, update.step)
    s_hat = corrected(s, plan.resolved.beta2, update.step)
    amount = "{alpha} × {g:factor} / √{s}"
    means = "ḡ{i:index} {mean} → ĝ{i:index} {g},  s{i:index} {s} → ŝ{i:index} {s_hat}"
    return Working(
        [Sum("{W} ← {W} − {A}·ĝ/√ŝ,  corrected averages")],
        {i: Sum(amount, alpha=update.alpha, g=g_hat[i], s=s_hat[i]) for i in update.axes},
        [Sum(means, i=i, mean=mean[i], g=g_hat[i], s=s[i], s_hat=s_hat[i]) for i in update.axes],
    )


def _bfgs(plan: Plan, update: Update) -> Working:
    g, d = update.gradient, update.direction
    return Working(
        [Sum("d = B·{G}, where B ≈ H⁻¹;  {W} ← {W} − {A}·d")],
        times_alpha(update, d),
        [Sum("{G}{i:index} {g} gives d{i:index} {d}", i=i, g=g[i], d=d[i]) for i in update.axes],
    )


_IN_DETAIL: dict[str, Callable[[Plan, Update], Working]] = {
    "gd": _gradient_descent,
    "sgd": _gradient_descent,
    "newton": _newton,
    "lstsq": _least_squares,
    "coordinate": _coordinate_descent,
    "momentum": _momentum,
    "nesterov": _nesterov,
    "adagrad": _adagrad,
    "rmsprop": _rmsprop,
    "adam": _adam,
    "bfgs": _bfgs,
}
