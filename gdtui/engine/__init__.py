"""The mathematics: problems, methods, the one loop and the verdict. It needs only numpy.

To read it, begin with methods.py and trace.py.
"""

from gdtui.engine.arrays import Vector
from gdtui.engine.data import Data
from gdtui.engine.forecast import work_per_step
from gdtui.engine.landscape import minimum
from gdtui.engine.models import Regression, regression
from gdtui.engine.plan import Plan, plan
from gdtui.engine.problem import Formula, Problem
from gdtui.engine.sweep import steps_needed
from gdtui.engine.trace import Trace, run
from gdtui.engine.verdict import OUTCOMES, Verdict, judge

__all__ = [
    "OUTCOMES",
    "Data",
    "Formula",
    "Plan",
    "Problem",
    "Regression",
    "Trace",
    "Vector",
    "Verdict",
    "judge",
    "minimum",
    "plan",
    "regression",
    "run",
    "steps_needed",
    "work_per_step",
]
