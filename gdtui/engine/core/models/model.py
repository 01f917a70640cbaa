"""A model is a prediction and a loss. It knows nothing of methods, penalties or scaling.

`x` has one row for each example, and begins with a column of ones if there is an intercept.
`w` holds the layers' matrices one after another. A matrix has a row for each unit: its bias
first, then its weights.
"""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import ClassVar, NamedTuple

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.data import Data
from gdtui.engine.core.fitting import Backward, Forward, Targets
from gdtui.engine.core.losses.loss import Loss
from gdtui.engine.core.losses.squared import SquaredError
from gdtui.settings import Settings
from gdtui.settings.parts import LOSSES, Part, bound

Hessian = Callable[[Vector, Vector, Targets], Vector]  # from w, x and y, for the sum of the rows


def weighted_sums(w: Vector, x: Vector) -> tuple[Vector, Backward]:
    """The scores, and the function that turns the loss's slope against each into the gradient."""

    def backward(slopes: Vector) -> Vector:
        gradient: Vector = slopes.dot(x).ravel()
        return gradient

    return w.reshape(-1, x.shape[1]).dot(x.T), backward


def hessian_of_sums(w: Vector, x: Vector, y: Targets, *, hessians: Hessian) -> Vector:
    return hessians(weighted_sums(w, x)[0], y, x)


class HiddenLayer(NamedTuple):
    """Each array has a row for each unit, and a column for each example."""

    outputs: Vector
    steepness: Vector  # the slope of the activation function
    steepest: float  # the most that this can be
    bounded: bool  # the function levels off at both ends; if not, it is exactly level on one side


class Model(Part):
    """Unless a subclass says otherwise, its scores are weighted sums of the features."""

    # The first of these that suits the target is used. --loss can replace a squared error.
    losses: ClassVar[tuple[type[Loss], ...]] = (SquaredError,)
    predicted: ClassVar[str] = "a number"  # in words
    # (w, x) → (scores, backward). Keyword-only arguments are filled in from the model by name.
    scores_and_backward: ClassVar["staticmethod[..., tuple[Vector, Backward]]"] = staticmethod(
        weighted_sums
    )
    options: ClassVar[tuple[str, ...]] = ("degree", "cross", "intercept", "scale")
    usual_method: ClassVar[str | None] = None  # if gradient descent would do badly
    usual_rate = 1.0  # on standardised data: a first guess, where no curvature is known
    weight_size: float | None = None  # if its weights should stay about this size, on any target
    hidden: tuple[int, ...] = ()  # the number of units in each hidden layer
    shapes_problem = True

    def __init_subclass__(cls) -> None:
        of_losses = (own for loss in cls.losses for own in loss.declares)
        cls.declares = tuple(dict.fromkeys([*cls.declares, *of_losses]))
        super().__init_subclass__()

    def __init__(self, data: Data, terms: Sequence[str], settings: Settings) -> None:
        """`terms` names the columns of x, less the ones."""
        self.terms, self.target_name, self.settings = tuple(terms), data.target_name, settings
        self.labels = data.labels or ()
        self.classes = len(self.labels)
        self.intercept = self.uses("intercept") and settings.intercept is not False
        usual = next(loss for loss in self.losses if loss.suits(self.classes))
        chosen = LOSSES[settings.loss] if settings.loss and usual is SquaredError else usual
        self.loss = chosen(self.classes, settings)
        self.outputs = self.loss.outputs
        inputs = (self.intercept + len(terms), *(units + 1 for units in self.hidden))
        self.shapes = list(zip((*self.hidden, self.outputs), inputs, strict=True))

    @classmethod
    def uses(cls, name: str) -> bool:
        return SquaredError in cls.losses if name == "loss" else super().uses(name)

    @classmethod
    def predicts(cls, classes: int) -> bool:
        """Whether it can predict a target of so many classes. A number has 0."""
        return any(loss.suits(classes) for loss in cls.losses)

    @classmethod
    def reads_as_labels(cls, values: Vector) -> bool:
        """Whether a target column of these numbers holds classes, not amounts."""
        return not cls.predicts(0)

    @classmethod
    def columns(cls, settings: Settings, headings: Sequence[str]) -> Settings:
        """The settings, with any features and target that the model itself chooses."""
        return settings

    @property
    def size(self) -> int:
        return sum(units * inputs for units, inputs in self.shapes)

    @property
    def linear(self) -> bool:
        """Whether the scores are weighted sums of the features."""
        return self.scores_and_backward is weighted_sums

    @property
    def single_score(self) -> bool:
        return self.linear and self.outputs == 1

    def forward(self) -> Forward:
        return bound(self.scores_and_backward, self.settings, **vars(self))

    def scores_at(self, points: Vector, x: Vector) -> Vector | None:
        """A row of single scores for each of many points, if that can be done all at once."""
        return points @ x.T if self.single_score else None

    def hessian(self) -> Hessian | None:
        """None if there is no formula for it."""
        return partial(hessian_of_sums, hessians=self.loss.hessians) if self.linear else None

    def starts(self, seed: int) -> Vector | None:
        """If zeros will not do: a start on standardised features, or several to choose among."""
        return None

    def layers(self, w: Vector) -> list[Vector]:
        return layers_in(w, self.shapes)

    def inside(self, w: Vector, x: Vector) -> list[HiddenLayer]:
        """What happens in each hidden layer, for these rows."""
        return []

    def unit_names(self) -> list[tuple[str, ...]]:
        """For each layer: h1, h2 … (or h1.1, h1.2 … if there are two), then the outputs."""
        deep = len(self.hidden) > 1
        hidden = [
            tuple(f"h{layer}.{unit}" if deep else f"h{unit}" for unit in range(1, units + 1))
            for layer, units in enumerate(self.hidden, 1)
        ]
        return [*hidden, self.labels if self.outputs > 1 else (self.target_name,)]

    @cached_property
    def parameters(self) -> list[tuple[str, str]]:
        """Each one's name, which is a key in JSON and CSV, and its symbol, which is for reading."""
        bias = "intercept" if "b" in self.terms else "b"
        while bias in self.terms:
            bias += "_"
        layers, found = self.unit_names(), []
        for inputs, units in zip([self.terms, *layers], layers, strict=False):
            for unit in units:
                of, to = ("", "") if self.single_score else (f"[{unit}]", f"→{unit}")
                found += [(bias + of, "b" + of)] if self.intercept else []
                found += [(source + of, f"w[{source}{to}]") for source in inputs]
        return found

    def captions(self, params: Vector) -> list[str]:
        """The fit in a line, longest first. One weighted sum is written term by term instead."""
        sizes = " → ".join(map(str, (len(self.terms), *self.hidden, self.outputs)))
        return [] if self.single_score else [f"{sizes} units, {self.size:,} parameters"]


def layers_in(w: Vector, shapes: Sequence[tuple[int, int]]) -> list[Vector]:
    """Each layer's matrix, as a view of w."""
    layers, first = [], 0
    for units, inputs in shapes:
        layers.append(w[first : first + units * inputs].reshape(units, inputs))
        first += units * inputs
    return layers
