"""The shapes of the matrices in a gradient. numpy multiplies real arrays to mark it."""

from collections.abc import Mapping
from functools import partial, reduce
from random import Random
from typing import NamedTuple

import numpy as np

from gdtui.course.items import read_item
from gdtui.course.practice.drill import Drill, Topic, Variant
from gdtui.plots.picture import Picture, Space, text_picture
from gdtui.text import shown
from gdtui.text.lines import Line
from gdtui.text.palette import BLUE, OLIVE, PINK, TEAL


class Story(NamedTuple):
    """Sizes are letters: m rows, n features, h hidden units, k classes, and 1."""

    text: str
    shapes: Mapping[str, str]
    # Each product, with its factors parted by spaces, and what it is.
    products: Mapping[str, str]


_AXES = {"m": "examples", "n": "features", "h": "units", "k": "classes", "1": "1"}
_LONGEST_SIDE = 5
_TABLE = "X has a row for each of {m} examples, and a column for each of {n} features."
_LINEAR = Story(
    _TABLE + " w is a column with one weight for each feature. r is the column of residuals, "
    "one for each example.",
    {"X": "mn", "w": "n1", "r": "m1"},
    {
        "X w": "the predictions",
        "Xᵀ r": "the gradient, apart from a constant factor",
        "Xᵀ X": "the Hessian, apart from a constant factor",
        "rᵀ r": "the sum of squared residuals",
        "Xᵀ X w": "the left side of the normal equation",
    },
)
_SOFTMAX = Story(
    _TABLE + " There are {k} classes. W has a row of weights for each class. E has a row for "
    "each example, with its error for each class.",
    {"X": "mn", "W": "kn", "E": "mk"},
    {"X Wᵀ": "the scores", "Eᵀ X": "the gradient of W, apart from a constant factor"},
)
_NETWORK = Story(
    _TABLE + " A hidden layer has {h} units, and H has a row of their values for each example. "
    "The output weights V have a row for each hidden unit and a column for each of {k} classes. "
    "E has a row of {k} output errors for each example.",
    {"X": "mn", "H": "mh", "V": "hk", "E": "mk"},
    {
        "H V": "the outputs",
        "Hᵀ E": "the gradient of V, apart from a constant factor",
        "E Vᵀ": "the error that flows back to the hidden layer",
        "Xᵀ E Vᵀ": "the first layer's gradient, if the units are linear",
    },
)


def _draw(story: Story, random: Random) -> Drill:
    small = random.sample(range(2, 10), 3)
    sizes = {"m": random.randrange(20, 400, 5), "1": 1} | dict(zip("nhk", small, strict=True))
    product, meaning = random.choice(list(story.products.items()))
    arrays = {name: np.ones([sizes[s] for s in shape]) for name, shape in story.shapes.items()}
    factors = {f: arrays[f[0]].T if f[1:] else arrays[f] for f in product.split()}
    rows, columns = reduce(np.matmul, (factors[name] for name in product.split())).shape
    shapes = ", ".join(f"{name} is {a.shape[0]} × {a.shape[1]}" for name, a in factors.items())
    question = {
        "id": "shape",
        "ask": f"{story.text.format(**sizes)}\n\nThe product `{product.replace(' ', '')}` "
        f"gives {meaning}. How many rows and columns does it have?",
        "answer": [rows, columns],
        "names": ["rows", "columns"],
        "within": 0,
        "hints": ["An a × b matrix times a b × c matrix is a × c. ᵀ swaps rows and columns."],
        "why": f"{shapes}. A product has the rows of its first factor and the columns of its last.",
    }

    def picture(space: Space, given: str, done: bool) -> Picture:
        """At first the matrices with their axes in words, and then the product in numbers."""
        if not done:
            boxes = [
                (name, _AXES[story.shapes[name][0]], _AXES[story.shapes[name][1]]) for name in used
            ]
            return _diagram(space, "The matrices", boxes)
        named = {name: factors[name].shape for name in product.split()}
        named[f"= {product.replace(' ', '')}"] = rows, columns
        return _diagram(space, "The product", [(n, str(r), str(c)) for n, (r, c) in named.items()])

    used = dict.fromkeys(name[0] for name in factors)
    return Drill(read_item("question", question), sizes | {"product": product}, picture)


def _diagram(space: Space, title: str, boxes: list[tuple[str, str, str]]) -> Picture:
    """Each matrix as a block. It is not to scale, but a longer side is drawn longer."""
    tallest = max((space.height - len(boxes)) // len(boxes), 1)
    lines: list[Line] = []
    for (name, rows, columns), colour in zip(boxes, (BLUE, PINK, TEAL, OLIVE), strict=False):
        height, width = min(_side(rows), tallest), _side(columns)
        block: Line = [(" " + shown("█") * 2 * width + "  " * (_LONGEST_SIDE - width), colour)]
        label: Line = [(f" {name}  ", "bold"), (f"{rows} × {columns}", "")]
        lines += [[], block + label, *[block] * (height - 1)]
    return text_picture(space, [title], lines)


def _side(size: str) -> int:
    if size.isdecimal():
        return 1 if size == "1" else _LONGEST_SIDE if int(size) > 9 else 2 + int(size) // 4
    return _LONGEST_SIDE if size == _AXES["m"] else 3


TOPIC: Topic = {
    "linear": Variant("many-features", partial(_draw, _LINEAR)),
    "softmax": Variant("softmax", partial(_draw, _SOFTMAX)),
    "network": Variant("network", partial(_draw, _NETWORK)),
}
