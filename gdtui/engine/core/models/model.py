"""What every model offers. A model knows nothing of optimisers, penalties or scaling.

`x` has one row for each example, and begins with a column of ones if there is an intercept.
`scores` has one row for each output and one column for each example.
`w` holds the layers' matrices one after another. A matrix has a row for each unit: its bias
first, then its weights.
"""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from gdtui.engine.core.arrays import Vector
from gdtui.settings import Settings

if TYPE_CHECKING:
    from gdtui.engine.core.models.activations import Activation

Targets = NDArray[Any]  # in the form that Model.targets gives


class Model(ABC):
    name: ClassVar[str]
    predicted: ClassVar[str]  # what it can predict, in words
    options: ClassVar[tuple[str, ...]] = ()  # its own settings, which other models refuse
    convex: ClassVar[bool] = False
    quadratic: ClassVar[bool] = False
    usual_rate = 1.0  # on standardised data: a first guess, where no curvature is known
    hidden: tuple[int, ...] = ()  # the number of units in each hidden layer
    activation: "Activation"  # only with hidden layers

    def __init__(self, columns: int, labels: tuple[str, ...], settings: Settings) -> None:
        """`columns` is the width of x. `labels` is empty if the target is a number."""
        self.labels, self.classes = labels, len(labels)
        self.outputs = self.classes if self.classes > 2 else 1
        inputs = (columns, *(units + 1 for units in self.hidden))
        self.shapes = list(zip((*self.hidden, self.outputs), inputs, strict=True))
        ends = np.cumsum([units * inputs for units, inputs in self.shapes]).tolist()
        self.size: int = ends[-1]
        self._parts = list(zip(map(slice, [0, *ends], ends), self.shapes, strict=False))

    @staticmethod
    @abstractmethod
    def reads_as_labels(values: Vector) -> bool:
        """Whether a target column of these numbers holds classes, not amounts."""

    @staticmethod
    @abstractmethod
    def predicts(classes: int) -> bool:
        """Whether it can predict a target of so many classes. A number has 0."""

    @property
    def single_score(self) -> bool:
        return not self.hidden and self.outputs == 1

    def layers(self, w: Vector) -> list[Vector]:
        """Each layer's matrix, as a view of w."""
        return [w[part].reshape(shape) for part, shape in self._parts]

    def start(self, seed: int) -> Vector | None:
        """Where to start on standardised features, if zeros will not do."""
        return None

    @abstractmethod
    def targets(self, y: Vector) -> Targets:
        """Numbers or class codes, in the form that the loss is quickest with."""

    @abstractmethod
    def scores(self, w: Vector, x: Vector) -> Vector: ...

    @abstractmethod
    def chances(self, scores: Vector) -> Vector:
        """The chance of each class: one row for each class."""

    @abstractmethod
    def loss_and_gradient(
        self, w: Vector, x: Vector, targets: Targets, weight: float
    ) -> tuple[float, Vector]:
        """`weight` times the sum of the rows' losses, and the gradient of that."""

    @abstractmethod
    def total_losses(self, points: Vector, x: Vector, targets: Targets) -> Vector:
        """The sum of the rows' losses, at each row of `points`."""

    @abstractmethod
    def activations(self, w: Vector, x: Vector) -> list[Vector]:
        """What each hidden layer gives out, and then the scores."""

    @abstractmethod
    def slopes(self, w: Vector, x: Vector, targets: Targets) -> list[Vector]:
        """For each layer, the slope of each row's loss against each unit's weighted sum."""

    @abstractmethod
    def code(self) -> str:
        """Python for `mean_loss(w, X, y)`, which returns the mean loss and its gradient.

        A convex model also defines `mean_hessian(w, X)`.
        """
