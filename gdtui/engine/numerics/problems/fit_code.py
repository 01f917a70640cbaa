"""A fit as a few numpy functions, for the script that --code prints."""

from textwrap import fill
from typing import TYPE_CHECKING

from gdtui.engine.core.arrays import Vector

if TYPE_CHECKING:
    from gdtui.engine.numerics.problems.data_fit import DataFit


def fit_code(fit: "DataFit") -> str:
    """Defines design, loss_and_gradient, to_units and, for a convex model, hessian."""
    parts = [_constants(fit), _design(fit), fit.model.code(), _loss(fit), _to_units(fit)]
    if fit.has_hessian:
        ridge = "" if fit.ridge is None else " + np.diag(2 * L2)"
        parts.append(
            _function("hessian(w, X, y)", [f"return {_factor(fit)}mean_hessian(w, X){ridge}"])
        )
    return "\n\n\n".join(part.strip() for part in parts if part) + "\n"


def _function(signature: str, lines: list[str]) -> str:
    return "\n".join([f"def {signature}:", *(f"    {line}".rstrip() for line in lines)])


def _array(name: str, values: Vector) -> str:
    return fill(f"{name} = np.array({values.tolist()})", 96, subsequent_indent="    ")


def _constants(fit: "DataFit") -> str:
    lines = []
    if fit.scaling:
        lines += [_array("CENTRES", fit.scaling.centres), _array("SPREADS", fit.scaling.spreads)]
    if target := fit.target_scaling:
        lines.append(f"Y_CENTRE, Y_SPREAD = {target.centre!r}, {target.spread!r}")
    if fit.penalties:
        lines.append(_array("PENALISED", fit.penalised.astype(int)))
    lines += [f"{each.name.upper()} = {each.strength!r} * PENALISED" for each in fit.penalties]
    return "\n".join(lines)


def _design(fit: "DataFit") -> str:
    columns = "[np.ones(len(features)), *columns]" if fit.intercept else "columns"
    x = f"np.column_stack({columns})"
    result = f"return ({x} - CENTRES) / SPREADS" if fit.scaling else f"return {x}"
    return _function("design(features)", [*fit.terms.code(), result])


def _factor(fit: "DataFit") -> str:
    """What turns the mean loss into this fit's loss."""
    factor = fit.weight * fit.rows
    return ("" if round(factor, 9) == 1 else f"{factor:.12g} * ") + (
        "Y_SPREAD**2 * " if fit.target_scaling else ""
    )


def _loss(fit: "DataFit") -> str:
    y = "(y - Y_CENTRE) / Y_SPREAD" if fit.target_scaling else "y"
    lines = [f"loss, gradient = mean_loss(w, X, {y})"]
    if factor := _factor(fit):
        lines.append(f"loss, gradient = {factor}loss, {factor}gradient")
    lines += [line for penalty in fit.penalties for line in penalty.code]
    return _function("loss_and_gradient(w, X, y)", [*lines, "return loss, gradient"])


def _to_units(fit: "DataFit") -> str:
    lines = []
    if fit.scaling:
        (units, width), (_, last) = fit.model.shapes[0], fit.model.shapes[-1]
        lines = [
            "w = w.copy()",
            f"first_layer = w[:{units * width}].reshape({units}, {width})",
            "first_layer /= SPREADS",
            "first_layer[:, 0] -= first_layer @ CENTRES",
        ]
        if fit.target_scaling:
            lines += [f"w[-{last}:] *= Y_SPREAD", f"w[-{last}] += Y_CENTRE"]
    return _function("to_units(w)", [*lines, "return w"])
