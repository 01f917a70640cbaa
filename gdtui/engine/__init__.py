"""The mathematics: problems, methods, the one loop and the verdict. It needs only numpy.

To read it, begin with methods.py and trace.py.
"""

from gdtui.engine.analysis.find_minimum import minimum
from gdtui.engine.analysis.forecast import work_per_step
from gdtui.engine.analysis.sweep import steps_needed
from gdtui.engine.diagnose import OUTCOMES, Verdict, judge
from gdtui.engine.linalg.arrays import EPSILON, Vector, quiet
from gdtui.engine.objectives.data import Data
from gdtui.engine.objectives.data_fit import DataFit, data_fit
from gdtui.engine.objectives.objective import Formula, Objective
from gdtui.engine.runs.descent import Descent, run
from gdtui.engine.runs.plan import Plan, plan

__all__ = [
    "EPSILON",
    "OUTCOMES",
    "Data",
    "DataFit",
    "Descent",
    "Formula",
    "Objective",
    "Plan",
    "Vector",
    "Verdict",
    "data_fit",
    "judge",
    "minimum",
    "plan",
    "quiet",
    "run",
    "steps_needed",
    "work_per_step",
]
