"""The chain rule for one weight and one row, with the live numbers."""

import numpy as np

from gdtui.engine import DataFit, Layer, quiet
from gdtui.text import num
from gdtui.text.lines import Line, joined, width_of
from gdtui.text.palette import FAINT, SLOPE, WEIGHT


@quiet
def backpropagation(fit: DataFit, layers: list[Layer], width: int) -> list[Line]:
    """From the output back to the first weight of the first unit, for the first training row."""
    for digits, worded in ((3, True), (3, False), (2, False)):
        lines = _lines(fit, layers, digits, worded)
        if max(map(width_of, lines)) <= width:
            break
    return lines


def _lines(fit: DataFit, layers: list[Layer], digits: int, worded: bool) -> list[Line]:
    rows = layers[0].activations.shape[1]
    # A layer's slopes are those of the mean loss, so one row's own are larger by the rows.
    slopes = [np.asarray(layer.slopes)[:, 0] / (fit.weight * fit.rows / rows) for layer in layers]

    def number(value: float, style: str = "") -> tuple[str, str]:
        return num(value, digits).replace("-", "−"), style

    def product(name: str, words: str, factors: Line, result: float) -> Line:
        times = joined(([factor] for factor in factors), " × ")
        said = [(f"{words} = ", FAINT)] if worded else []
        return [(f"{name} = ", ""), *said, *times, (" = ", ""), number(result, SLOPE)]

    lines: list[Line] = [[("row 1: δ[out] = ", ""), number(slopes[-1][0], SLOPE)]]
    for index in reversed(range(len(layers) - 1)):
        layer, weights, after = layers[index], layers[index + 1].weights[:, 0], slopes[index + 1]
        if len(after) == 1:
            words, factors = "δ × w × f′", [number(after[0], SLOPE), number(weights[0], WEIGHT)]
        else:
            words, factors = "Σ(δ × w) × f′", [number(after @ weights, SLOPE)]
        factors.append(number(np.asarray(layer.steepness)[0, 0]))
        lines.append(product(f"δ[{layer.units[0]}]", words, factors, slopes[index][0]))
    first = layers[0]
    given = fit.design(fit.sample(rows).data.features[:1])[0, int(fit.intercept)]
    name = f"w[{first.inputs[0]}→{first.units[0]}]"
    factors = [number(slopes[0][0], SLOPE), number(given)]
    lines.append(product(f"slope of {name}", "δ × input", factors, slopes[0][0] * given))
    whole = np.asarray(first.weight_slopes)[0, 0]
    over = f"over all {rows:,} rows: " if rows == fit.rows else f"over {rows:,} rows: "
    return [*lines, [(over, ""), number(whole, SLOPE)]]
