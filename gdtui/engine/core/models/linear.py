"""Linear regression: the score is the prediction, and the loss is its squared error."""

from gdtui.engine.core.losses.squared import SquaredError
from gdtui.engine.core.models.model import Model


class Linear(Model):
    losses = (SquaredError,)
