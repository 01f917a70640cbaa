"""The shapes of the matrices in a gradient. numpy multiplies real arrays to mark it."""

from collections.abc import Mapping
from functools import partial, reduce
from random import Random
from typing import NamedTuple

import numpy as np

from gdtui.course.items import read_item
from gdtui.course.practice.drill import Drill, Topic, Variant


class Story(NamedTuple):
    """Sizes are letters: m rows, n features, h hidden units, k classes, and 1."""

    text: str
    shapes: Mapping[str, str]
    # Each product, with its factors parted by spaces, and what it is.
    products: Mapping[str, str]


_TABLE = "X holds {m} rows of data with {n} features, one row for each example."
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
    "The output weights V have a row for each hidden unit and {k} columns. E has a row of {k} "
    "output errors for each example.",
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
    return Drill(read_item("question", question), sizes | {"product": product})


TOPIC: Topic = {
    "linear": Variant("many-features", partial(_draw, _LINEAR)),
    "softmax": Variant("softmax", partial(_draw, _SOFTMAX)),
    "network": Variant("network", partial(_draw, _NETWORK)),
}
