"""The training rows, for the script that --code prints."""

import warnings
from collections import Counter
from typing import Any

import numpy as np

from gdtui.engine import Data, DataFit, Vector
from gdtui.export.source import assigned
from gdtui.inputs.load import Loaded
from gdtui.inputs.tables.encoding import Variable

_FEW_ROWS = 16


def data_code(loaded: Loaded, data: Data) -> str:
    """Defines `features` and `y`. A plain file is read where it is; other rows are written out."""
    if len(data.target) > _FEW_ROWS and (code := _reading(loaded, data)):
        return code
    rows = [str(row) for row in np.column_stack([data.features, data.target]).tolist()]
    if len(rows) > _FEW_ROWS:
        rows = [", ".join(rows)]
    table = "".join(f"    {row},\n" for row in rows)
    return f"rows = np.array([\n{table}])\nfeatures, y = rows[:, :-1], rows[:, -1]"


def design_code(fit: DataFit) -> list[str]:
    """Defines `design`, which turns the features into X, and `to_units`, if X is scaled."""
    terms = ["np.ones(len(features))"] if fit.intercept else []
    if fit.degree == 1:
        terms.append("*x")
    else:
        for term in fit.terms.factors:
            powers = Counter(term).items()
            terms.append("*".join(f"x[{i}]**{n}" if n > 1 else f"x[{i}]" for i, n in powers))
    design = (
        "def design(features):\n    x = features.T\n"
        f"    {assigned('X', 'np.array([' + ', '.join(terms) + '], float).T')}\n"
    )
    if not fit.scaling:
        return [design + "    return X"]
    (units, width), (_, last) = fit.model.shapes[0], fit.model.shapes[-1]
    back = [
        "def to_units(w):",
        "w = w.copy()",
        f"first_layer = w[:{units * width}].reshape({units}, {width})",
        "first_layer /= SPREADS",
        "first_layer[:, 0] -= first_layer @ CENTRES",
    ]
    if target := fit.target_scaling:
        back += [f"w[-{last}:] *= {target.spread!r}", f"w[-{last}] += {target.centre!r}"]
    constants = {"CENTRES": fit.scaling.centres, "SPREADS": fit.scaling.spreads}
    return [
        "\n".join(assigned(name, f"np.array({each.tolist()})") for name, each in constants.items()),
        design + "    return (X - CENTRES) / SPREADS",
        "\n    ".join([*back, "return w"]),
    ]


def _reading(loaded: Loaded, data: Data) -> str | None:
    """Code that reads the file, if numpy alone gets the very same numbers from it."""
    path, origin, encoding = loaded.path, loaded.origin, loaded.encoding
    if not (path and origin and encoding and path.is_file()):
        return None
    options: dict[str, Any] = {
        "delimiter": origin.separator.strip(" ") or None,
        "skiprows": origin.first_line - 1,
        "usecols": origin.positions,
        "encoding": origin.encoding,
        "comments": None,
        "quotechar": '"',
    }
    unused = np.flatnonzero(~origin.training).tolist()
    try:
        with warnings.catch_warnings(action="ignore"):
            cells = np.delete(np.loadtxt(path, dtype=object, **options), unused, axis=0)
        columns = [
            column
            for at, feature in enumerate(encoding.features)
            for column in _features(feature, cells, at)
        ]
        target, y = _target(encoding.target, cells)
        features = np.column_stack([values for _, values in columns])
    except (ValueError, IndexError, OSError):
        return None
    if not (np.array_equal(features, data.features) and np.array_equal(y, data.target)):
        return None
    spelled = ", ".join(f"{name}={value!a}" for name, value in options.items())
    dropping = f"cells = np.delete(cells, {unused}, axis=0)  # incomplete or held out\n"
    stacked = "".join(f"    {code},\n" for code, _ in columns)
    return (
        f"cells = np.loadtxt(\n    {str(path.resolve())!a},\n    dtype=object, {spelled},\n)\n"
        f"{dropping if unused else ''}"
        f"features = np.column_stack([\n{stacked}])\n"
        f"y = {target}"
    )


def _features(feature: Variable, cells: Any, at: int) -> list[tuple[str, Vector]]:
    """Each as code, and as what that code gives."""
    if feature.labels is None:
        return [(f"cells[:, {at}].astype(float)", cells[:, at].astype(float))]
    return [(f"cells[:, {at}] == {label!a}", cells[:, at] == label) for label in feature.labels[1:]]


def _target(target: Variable, cells: Any) -> tuple[str, Vector]:
    if target.labels is None:
        return _features(target, cells, -1)[0]
    labels = list(target.labels)
    code = f"np.array([{labels!a}.index(label) for label in cells[:, -1]], float)"
    return code, np.array([labels.index(label) for label in cells[:, -1]], float)
