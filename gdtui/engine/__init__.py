"""The mathematics: problems, methods, the one loop and the verdict. It needs only numpy."""

from gdtui.engine.arrays import Vector
from gdtui.engine.data import Data
from gdtui.engine.models import Regression, regression
from gdtui.engine.problem import Formula, Problem

__all__ = ["Data", "Formula", "Problem", "Regression", "Vector", "regression"]
