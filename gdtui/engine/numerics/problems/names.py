"""What a fit's units and parameters are called."""

from gdtui.engine.core.models.model import Model


def unit_names(model: Model, target_name: str) -> list[tuple[str, ...]]:
    """For each layer: h1, h2 … (or h1.1, h1.2 … if there are two), then the outputs."""
    deep = len(model.hidden) > 1
    hidden = [
        tuple(f"h{layer}.{unit}" if deep else f"h{unit}" for unit in range(1, units + 1))
        for layer, units in enumerate(model.hidden, 1)
    ]
    return [*hidden, model.labels if model.outputs > 1 else (target_name,)]


def parameter_names(
    model: Model, terms: tuple[str, ...], target_name: str, intercept: bool
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The names, which are keys in JSON and CSV, and the symbols, which are for reading."""
    bias = "intercept" if "b" in terms else "b"
    while bias in terms:
        bias += "_"
    if model.single_score:
        return (bias,) * intercept + terms, ("b",) * intercept + tuple(f"w[{x}]" for x in terms)
    names, symbols = [], []
    layers = unit_names(model, target_name)
    for inputs, units in zip([terms, *layers], layers, strict=False):
        for unit in units:
            names += [f"{source}[{unit}]" for source in (bias,) * intercept + inputs]
            symbols += [f"b[{unit}]"] * intercept + [f"w[{source}→{unit}]" for source in inputs]
    return tuple(names), tuple(symbols)
