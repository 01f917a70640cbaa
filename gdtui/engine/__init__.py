"""The mathematics: problems, methods, the one loop and the verdict. It needs only numpy.

To read it, begin with methods/method.py and runs/iterates.py.
"""

from gdtui.engine.analysis.find_minimum import minimum
from gdtui.engine.analysis.held_out import HeldOutPoint, held_out_axes, held_out_curve
from gdtui.engine.analysis.sweep import steps_needed
from gdtui.engine.diagnose.finding import OUTCOMES
from gdtui.engine.diagnose.verdict import Verdict, judge, judge_trace
from gdtui.engine.linalg.arrays import EPSILON, Vector, quiet
from gdtui.engine.methods.working import Sum, Working, times_alpha
from gdtui.engine.models.model import Model
from gdtui.engine.objectives.build_fit import MAX_CLASSES, data_fit
from gdtui.engine.objectives.data import Data
from gdtui.engine.objectives.data_fit import MAX_FEATURE_VALUES, DataFit
from gdtui.engine.objectives.layers import Layer
from gdtui.engine.objectives.objective import Formula, Objective
from gdtui.engine.objectives.terms import term_count
from gdtui.engine.runs.batches import batches
from gdtui.engine.runs.descent import Descent, run
from gdtui.engine.runs.plan import Plan, plan
from gdtui.engine.runs.trace import Trace

__all__ = [
    "EPSILON",
    "MAX_CLASSES",
    "MAX_FEATURE_VALUES",
    "OUTCOMES",
    "Data",
    "DataFit",
    "Descent",
    "Formula",
    "HeldOutPoint",
    "Layer",
    "Model",
    "Objective",
    "Plan",
    "Sum",
    "Trace",
    "Vector",
    "Verdict",
    "Working",
    "batches",
    "data_fit",
    "held_out_axes",
    "held_out_curve",
    "judge",
    "judge_trace",
    "minimum",
    "plan",
    "quiet",
    "run",
    "steps_needed",
    "term_count",
    "times_alpha",
]
